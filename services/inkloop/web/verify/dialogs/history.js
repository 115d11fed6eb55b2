// A page's readings and revisions, each against the text that it was made from.

import { get } from "../../api.js";
import { h } from "../../dom.js";
import { openDialog } from "./dialog.js";
import { asRead, plainLayout } from "../layout/readings.js";
import { tidied } from "../layout/layout.js";
import { changes, drawChanges } from "../text/diff.js";

/** @import { Reading, Revision } from "../../types.js" */
/** @import { OpenPage } from "../state/open-page.js" */
/** @import { Content } from "../state/draft.js" */

/**
 * @typedef {object} Version
 * @property {string} title
 * @property {string} time
 * @property {string} [text]
 * @property {string} [before] The text that it was made from.
 * @property {string} [lines] Those that were confirmed singly.
 * @property {() => Partial<Content>} content
 */

/** @type {Record<string, string>} */
const ACTIONS = {
  confirmed: "Confirmed",
  corrected: "Corrected",
  skipped: "Skipped",
  lines: "Lines confirmed",
  proposed: "Proposed",
  reopened: "Reopened",
  imported: "Imported",
  set_aside: "Set aside",
  undone: "Undone",
};

/** @param {OpenPage} openPage @param {(content: Partial<Content>) => void} onRestore */
export async function showHistory(openPage, onRestore) {
  const { id, number } = openPage.page;
  /** @type {{ readings: Reading[], revisions: Revision[] }} */
  const { readings, revisions } = await get(`${openPage.path}/revisions`, { with_lines: true });
  if (openPage.page.id !== id) return;
  const versions = [...readings.map(ofReading), ...ofRevisions(revisions, readings)];
  versions.sort((a, b) => Date.parse(a.time) - Date.parse(b.time));

  const entries = versions.map(({ title, time, text, before, lines, content }) => {
    const restore = () => {
      dialog.close();
      onRestore(content());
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

/** @param {Reading} reading @param {number} index @param {Reading[]} readings @returns {Version} */
function ofReading({ id, engine, create_time: time, text, lines, regions }, index, readings) {
  const layout = () => (lines.length ? tidied({ lines: lines.map(asRead), regions }) : plainLayout(text));
  const content = () => ({ layout: layout(), readingId: id });
  return { title: `Read by ${engine}`, time, text, before: readings[index - 1]?.text, content };
}

/** @param {Revision[]} revisions @param {Reading[]} readings @returns {Version[]} */
function ofRevisions(revisions, readings) {
  /** @type {Revision[]} Those that stand or can come to stand again, the newest last. */
  const standing = [];
  return revisions.flatMap((revision, index) => {
    const { action, author, create_time: time, text, layout, records, reading_id: readingId } = revision;
    const written = standing.findLast((earlier) => earlier.text && earlier.action !== "lines");
    const before = (written ?? readings.find(({ id }) => id === readingId))?.text;
    const onlyPasses = action === "skipped" && ["proposed", "reopened"].includes(standing.at(-1)?.action ?? "");
    if (action === "undone") standing.pop();
    else if (action !== "set_aside" && !onlyPasses) standing.push(revision);
    // Each revision of single lines repeats those before it.
    if (action === "lines" && revisions[index + 1]?.action === "lines") return [];
    const content = () => ({
      layout: layout ? tidied(layout) : plainLayout(text),
      ...(records && { records, recordsEdited: true }),
    });
    const title = `${ACTIONS[action]} by ${author}`;
    return { title, time, before, content, [action === "lines" ? "lines" : "text"]: text || undefined };
  });
}
