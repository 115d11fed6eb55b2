// The workspace's presets.

import { get } from "../api.js";
import { h } from "../dom.js";
import { note, table } from "../screens/parts.js";
import { isOwner } from "../screens/roles.js";
import { draftsOf } from "./editor.js";

/** @import { PresetVersion } from "../types.js" */

/** @param {import("../screens/index.js").Visit} visit */
export async function presetList({ me }) {
  /** @type {{ presets: PresetVersion[] }} */
  const { presets } = await get("/presets");
  const drafts = draftsOf(me);
  /** @type {(href: string, text: string) => HTMLElement | undefined} */
  const unpublished = (href, text) => drafts.get(href) && h("a", { class: "pill tone-warn", href }, text);
  const rows = presets.map(({ name, description, version, declared }) => [
    h("a", { href: `/presets/${name}` }, name),
    h(
      "div",
      { class: "row" },
      h("bdi", null, description),
      declared && h("span", { class: "pill muted" }, "Declared"),
      unpublished(`/presets/${name}`, "Unpublished edits"),
      unpublished(`/presets/${name}/copy`, "Unpublished copy"),
    ),
    version,
  ]);
  const about = note("A preset says how a document’s pages are read, and what is made of them.");
  const heading = h(
    "div",
    { class: "heading" },
    h("div", null, h("h1", null, "Presets"), about),
    isOwner(me) && h("a", { class: "button primary", href: "/presets/plain-text/copy" }, "New preset"),
  );
  const listing = h("div", { class: "panel presets" }, table(["Name", "Description", "Version"], rows));
  return { title: "Presets", content: [heading, listing] };
}
