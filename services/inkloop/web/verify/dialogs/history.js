// A page's readings and revisions, each against the one before.

import { get } from "../../api.js";
import { h } from "../../dom.js";
import { openDialog } from "./dialog.js";
import { changes, drawChanges } from "../text/diff.js";

/** @import { Reading, Revision } from "../../types.js" */
/** @import { OpenPage } from "../state/open-page.js" */
/** @typedef {{ title: string, time: string, text?: string, lines?: string, records?: Revision["records"] }} Version */

/** @type {Record<string, string>} */
const ACTIONS = {
  confirmed: "Confirmed",
  corrected: "Corrected",
  skipped: "Skipped",
  lines: "Lines confirmed",
  proposed: "Proposed",
  reopened: "Reopened",
  imported: "Imported",
  undone: "Undone",
};

/** @param {OpenPage} openPage @param {(text: string, records: Revision["records"]) => void} onRestore */
export async function showHistory(openPage, onRestore) {
  const { id, number } = openPage.page;
  /** @type {{ readings: Reading[], revisions: Revision[] }} */
  const { readings, revisions } = await get(`${openPage.path}/revisions`);
  if (openPage.page.id !== id) return;
  // Each revision of single lines repeats those before it.
  const wholeOrLast = revisions.filter(
    (it, index) => it.action !== "lines" || revisions[index + 1]?.action !== "lines",
  );
  /** @type {Version[]} */
  const versions = [
    ...readings.map((it) => ({ title: `Read by ${it.engine}`, time: it.create_time, text: it.text })),
    ...wholeOrLast.map((it) => ({
      title: `${ACTIONS[it.action]} by ${it.author}`,
      time: it.create_time,
      [it.action === "lines" ? "lines" : "text"]: it.text || undefined,
      records: it.records,
    })),
  ].sort((a, b) => Date.parse(a.time) - Date.parse(b.time));

  const entries = versions.map(({ title, time, text, lines, records }, index) => {
    const before = versions.slice(0, index).findLast((it) => it.text !== undefined)?.text;
    const restore = () => {
      dialog.close();
      onRestore(text ?? "", records);
    };
    const when = new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const button = text !== undefined && !openPage.readOnly && h("button", { onclick: restore }, "Restore");
    const heading = h("div", { class: "row" }, h("h3", null, title), h("small", null, when), button);
    if (text === undefined) return h("article", null, heading, lines && h("div", { class: "changes" }, lines));
    return h(
      "article",
      null,
      heading,
      text === before ? h("small", null, "The same text.") : drawChanges(changes(before ?? text, text)),
    );
  });
  const dialog = openDialog(
    `History of page ${number}`,
    "wide",
    entries.length ? entries.reverse() : h("p", null, "Nothing yet."),
  );
}
