// A document's catalogue fields, its link to cite, and what only owners change.

import { get, post, remove } from "../api.js";
import { h } from "../dom.js";
import { field } from "../forms.js";
import { checkNames } from "../presets/draft.js";
import { columnList } from "../presets/forms.js";
import { navigate } from "../router.js";
import { action, ask, copyable, note, notify, notifyFailure, panel, row } from "../screens/parts.js";
import { isOwner } from "../screens/roles.js";
import { dollars } from "../screens/wording.js";

/** @import { Child } from "../dom.js" */
/** @import { Caller, Catalogue, Document, Guide } from "../types.js" */
/** @typedef {() => Promise<unknown>} Refresh */

/** @type {[keyof Catalogue, string][]} */
const CATALOGUE = [
  ["repository", "Repository"],
  ["shelfmark", "Shelfmark"],
  ["dates", "Dates"],
  ["rights", "Rights"],
];

/**
 * @param {Document} doc
 * @param {Caller} me
 * @param {Refresh} refresh
 */
export function cataloguePanel(doc, me, refresh) {
  const given = CATALOGUE.filter(([key]) => doc.catalogue?.[key]);
  const link = `${location.origin}/documents/${doc.id}/overview`;
  return panel(
    "Catalogue",
    given.length
      ? facts(given.map(([key, name]) => [name, doc.catalogue[key]]))
      : note("No repository, shelfmark, dates or rights are recorded."),
    isOwner(me) && row(action("Edit title and catalogue", () => editCatalogue(doc, refresh))),
    copyable("Link to cite", link, "It never changes, and opens for the workspace’s members."),
  );
}

/**
 * @param {Document} doc
 * @param {Refresh} refresh
 */
function editCatalogue(doc, refresh) {
  const body = [
    field("Title", { name: "title", value: doc.title, required: true, dir: "auto" }),
    ...CATALOGUE.map(([name, label]) => field(label, { name, value: doc.catalogue?.[name], dir: "auto" })),
  ];
  ask({ title: "Title and catalogue", body, verb: "Save" }, ({ title, ...catalogue }) =>
    post(`/documents/${doc.id}`, { title, catalogue }).then(refresh),
  );
}

/**
 * @param {Document} doc
 * @param {number} newest version of its preset
 * @param {Refresh} refresh
 */
export function settingsPanel(doc, newest, refresh) {
  const approval = h("input", { type: "checkbox", checked: doc.require_approval });
  approval.addEventListener("change", async () => {
    const required = approval.checked;
    try {
      await post(`/documents/${doc.id}`, { require_approval: required });
      notify(required ? "Pages now need a second person’s approval." : "One person’s word now verifies a page.");
      await refresh();
    } catch (error) {
      approval.checked = !required;
      notifyFailure(error);
    }
  });
  const meaning = h(
    "small",
    null,
    "Text teaches, and counts as verified, only once someone else confirms it unchanged.",
  );
  const href = `/presets/${doc.preset}?version=${doc.preset_version}`;
  return panel(
    "Settings",
    facts([
      ["Preset", h("a", { href }, `${doc.preset}, version ${doc.preset_version}`)],
      ["Engine", doc.engine],
      ["Budget", dollars(doc.budget_usd)],
    ]),
    newest > doc.preset_version &&
      h(
        "div",
        { class: "reason row" },
        "Its preset has a newer version.",
        action(`Move to version ${newest}`, () => askToMove(doc, newest, refresh)),
      ),
    renamedFields(doc, refresh),
    h("label", { class: "tick" }, approval, h("span", null, "Require a second person’s approval", meaning)),
    row(
      action("Change the budget", () => askBudget(doc, refresh)),
      action("Columns", () => askColumns(doc, refresh)),
      action("Delete", () => askToDelete(doc, "/"), { class: "danger" }),
    ),
  );
}

/**
 * @param {Document} doc
 * @param {number} version
 * @param {Refresh} refresh
 */
function askToMove(doc, version, refresh) {
  const body = "Pages are read with it from now on. Runs under way end as they began, and no verified text changes.";
  ask({ title: `Move to version ${version} of ${doc.preset}?`, body, verb: "Move" }, async () => {
    await post(`/documents/${doc.id}/preset`, { version });
    await refresh();
    notify(`The document now follows version ${version}.`);
  });
}

/**
 * @param {Document} doc
 * @param {Refresh} refresh
 */
async function askColumns(doc, refresh) {
  const path = `/documents/${doc.id}`;
  /** @type {Guide} */
  const guide = await get(`${path}/guide`);
  /** @type {{ name: string, was?: string }[]} */
  const columns = guide.columns.length ? guide.columns.map((name) => ({ name, was: name })) : [{ name: "" }];
  const body = h(
    "div",
    { class: "stack" },
    note("From the left. Open pages are read again as tables. Without any, the document has its preset’s columns."),
    ...columnList({ readOnly: false, onEdit() {} }, columns),
    note("Verified values follow a new name, and stay in the exports if their column is removed."),
  );
  ask({ title: "Columns", body, verb: "Save" }, async () => {
    const named = columns.map(({ name, was }) => ({ name: name.trim(), was })).filter(({ name }) => name);
    const names = named.map(({ name }) => name);
    checkNames("column", names);
    const renames = Object.fromEntries(named.flatMap(({ name, was }) => (was && !names.includes(was) ? [[was, name]] : [])));
    const now = await post(`${path}/columns`, { names, renames });
    await refresh();
    notify(now.names.length ? `The columns are ${now.names.join(", ")}.` : "The document has no named columns.");
  });
}

/**
 * A rename is a guess, so it is shown and can be taken back.
 * @param {Document} doc
 * @param {Refresh} refresh
 */
function renamedFields(doc, refresh) {
  return Object.entries(doc.renamed_fields).map(([old, now]) => {
    const apart = { version: doc.preset_version, renamed_fields: { [old]: "" } };
    const keepApart = () => post(`/documents/${doc.id}/preset`, apart).then(refresh);
    return row(`Values of “${old}” show under “${now}”.`, action(`Keep “${old}” apart`, keepApart));
  });
}

/** @param {number} usd */
export function budgetField(usd) {
  const props = { name: "budget", type: "number", min: 0, step: "any", required: true, value: usd };
  return field("Budget in US dollars", props, "Reading stops before a paid engine would spend more.");
}

/**
 * @param {Document} doc
 * @param {Refresh} refresh
 */
export function askBudget(doc, refresh) {
  ask({ title: "Budget", body: budgetField(doc.budget_usd), verb: "Save" }, ({ budget }) =>
    post(`/documents/${doc.id}/budget`, { budget_usd: Number(budget) }).then(refresh),
  );
}

/**
 * @param {Document} doc
 * @param {string} next where to go afterwards
 */
export function askToDelete(doc, next) {
  const body = doc.pages
    ? "It leaves the lists and search, and stops teaching. You can restore it from the trash for 30 days."
    : "It has no pages, so it does not go to the trash.";
  ask({ title: `Delete “${doc.title}”?`, body, verb: doc.pages ? "Move to the trash" : "Delete", danger: true }, async () => {
    const { in_trash } = await remove(`/documents/${doc.id}`);
    navigate(next, { replace: true });
    notify(`“${doc.title}” is ${in_trash ? "in the trash" : "deleted"}.`);
  });
}

/** @param {[name: string, value: Child][]} pairs */
function facts(pairs) {
  return h(
    "dl",
    { class: "facts" },
    pairs.map(([name, value]) => [h("dt", null, name), h("dd", null, value)]),
  );
}
