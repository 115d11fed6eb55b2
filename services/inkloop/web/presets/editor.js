// One preset. An owner's edits are kept in the browser until they are published or discarded.

import { get, post } from "../api.js";
import { h } from "../dom.js";
import { navigate } from "../router.js";
import { action, ask, note, notify, row } from "../screens/parts.js";
import { isOwner } from "../screens/roles.js";
import { Shelf } from "../verify/state/storage.js";
import { draftOf, resumed, yamlOf } from "./draft.js";
import { aboutPanel, columnsPanel, fieldsPanel, glossaryPanel } from "./forms.js";
import { Steps } from "./steps.js";
import { oldVersion, versionsPanel } from "./versions.js";

/** @import { Caller, PresetVersion } from "../types.js" */
/** @import { Draft } from "./draft.js" */

/** Unpublished edits, by the address of their editor. @param {Caller} me @returns {Shelf<Draft>} */
export const draftsOf = (me) => new Shelf(me, "presets", "draft");

/** @param {import("../screens/index.js").Visit} visit */
export async function presetEditor({ me }) {
  const [, , name, copy] = location.pathname.split("/");
  const asked = Number(new URLSearchParams(location.search).get("version"));
  /** @type {[PresetVersion, { presets: PresetVersion[] }]} */
  const [newest, { presets: versions }] = await Promise.all([get(`/presets/${name}`), get("/presets", { name })]);
  if (asked && asked !== newest.version)
    return oldVersion(await get(`/presets/${name}`, { version: asked }), newest, versions, me);

  const isNew = Boolean(copy) && isOwner(me);
  const readOnly = !isOwner(me) || (newest.declared && !isNew);
  const [drafts, address] = [draftsOf(me), location.pathname];
  const begun = { ...draftOf(newest), ...(isNew && { name: `${name}-copy` }) };
  const untouched = JSON.stringify(begun);
  const kept = readOnly ? undefined : drafts.get(address);
  const draft = kept ? resumed(kept) : begun;

  const unpublished = h("small", { hidden: !kept }, "Unpublished edits, kept in this browser");
  const discard = action("Discard", askToDiscard, { hidden: !kept });
  const editing = { draft, readOnly, onEdit };
  const steps = new Steps(editing, newest.steps);
  if (kept) void steps.check();

  function onEdit() {
    const changed = JSON.stringify(draft) !== untouched;
    if (changed) drafts.set(address, draft);
    else drafts.delete(address);
    unpublished.hidden = discard.hidden = !changed;
    steps.checkSoon();
  }

  function askToDiscard() {
    const body = `The forms go back to version ${newest.version} of ${name}.`;
    ask({ title: "Discard your edits?", body, verb: "Discard them", danger: true }, async () => {
      drafts.delete(address);
      navigate(address, { replace: true });
    });
  }

  async function publish() {
    if (!(await steps.check())) return notify("It is not published. Mend its faults first.", { failed: true });
    /** @type {{ presets: PresetVersion[] }} */
    const { presets } = await get("/presets");
    const latest = presets.find((preset) => preset.name === draft.name)?.version;
    if (isNew && latest) throw new Error(`There is already a preset named ${draft.name}. Choose another name.`);
    if (isNew || latest === draft.base) return send(latest);
    const body = `You began with version ${draft.base}. Yours will lack what has changed since, which stays in version ${latest}.`;
    ask({ title: `Version ${latest} was published meanwhile`, body, verb: "Publish mine" }, () => send(latest));
  }

  /** @param {number | undefined} latest */
  async function send(latest) {
    const sent = JSON.stringify(draft);
    /** @type {PresetVersion} */
    const { name, version } = await post("/presets", { yaml: yamlOf(draft) });
    const next = `/presets/${name}`;
    drafts.delete(address);
    // What was typed while the server answered is still unpublished.
    if (JSON.stringify(draft) !== sent) drafts.set(next, { ...draft, name, base: version });
    if (steps.element.isConnected) navigate(next, { replace: true });
    notify(version === latest ? `Version ${version} is already the same.` : `Version ${version} is published.`);
  }

  const title = isNew ? "New preset" : name;
  const about = isNew ? `A copy of ${name}` : `Version ${newest.version}. ${whoMayChange(newest, me)}`;
  const heading = h(
    "div",
    { class: "heading" },
    h("div", null, h("h1", null, title), note(about)),
    isOwner(me) && !isNew && h("a", { class: "button", href: `/presets/${name}/copy` }, "Copy as new"),
  );
  const panels = [aboutPanel(editing, isNew), glossaryPanel(editing), columnsPanel(editing), fieldsPanel(editing)];
  const forms = h("div", { class: "column" }, panels);
  const buttons = row(unpublished, discard, action("Publish", publish, { class: "primary" }));
  return {
    title,
    content: [
      heading,
      isNew ? forms : h("div", { class: "columns" }, forms, versionsPanel(versions, newest)),
      steps.element,
      !readOnly && h("div", { class: "publishing" }, steps.verdict, buttons),
    ],
  };
}

/** @param {PresetVersion} preset @param {Caller} me */
function whoMayChange(preset, me) {
  if (preset.declared) return "The server’s configuration declares it, so it cannot be changed here.";
  return isOwner(me) ? "Documents keep their version until you move them." : "Only an owner can change it.";
}
