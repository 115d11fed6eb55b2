// Writes documents out, and downloads each file when it is ready.

import { get, post } from "../api.js";
import { fill, h } from "../dom.js";
import { form, labelled, messageOf, submit } from "../forms.js";
import { verifiedPages } from "./document-parts.js";
import { sleep } from "../screens/live.js";
import { openDialog, panel, row, tick } from "../screens/parts.js";
import { counted, number } from "../screens/wording.js";

/** @import { Document, Export } from "../types.js" */

/** @type {Record<string, [name: string, ending: string, purpose: string]>} */
const FORMATS = {
  txt: ["Plain text", "txt", "The text alone, page by page."],
  md: ["Markdown", "md", "Text with headings, for notes and websites."],
  docx: ["Word", "docx", "For editing and printing in a word processor."],
  pdf: ["Searchable PDF", "pdf", "The scans, with text behind them to search and copy."],
  xlsx: ["Excel", "xlsx", "A workbook with a row for each record, or else for each page."],
  csv: ["Table", "csv", "A row for each record or page, for databases and spreadsheets."],
  json: ["Data", "json", "For programs: text, records, line outlines, and who verified what."],
  tei: ["TEI", "tei.xml", "For scholarly editions, with zones, names, tables, doubts and gaps."],
  page: ["PAGE XML", "page.zip", "Images, layout and tags, as the PAGE standard has them."],
  transkribus: ["Transkribus", "transkribus.zip", "PAGE XML with tables as Transkribus reads them."],
  alto: ["ALTO", "alto.zip", "Images and layout, for digital libraries and eScriptorium."],
};
const POLL_MS = 400;

/**
 * @param {() => Document} current
 * @param {AbortSignal} signal
 */
export function exportPanel(current, signal) {
  const status = h("span", { role: "status", class: "muted" });
  const write = (/** @type {Record<string, string>} */ values) => download(current(), values, status, signal);
  return panel("Export", form(write, choices(), row(h("button", null, "Export"), status)));
}

/** @param {Document[]} documents */
export function askToExport(documents) {
  const closed = new AbortController();
  const entries = documents.map((doc) => ({ doc, status: h("span", { class: "muted" }) }));
  const summary = h("span", { role: "status", class: "muted" });
  const list = h(
    "ul",
    { class: "export-list", "aria-label": "Documents" },
    entries.map(({ doc, status }) => h("li", null, tick(h("bdi", null, doc.title), { name: doc.id }), status)),
  );

  /** @param {{ target: HTMLInputElement }} event */
  function tickAll({ target }) {
    for (const box of list.querySelectorAll("input")) box.checked = target.checked;
  }

  /** @param {Record<string, string>} values */
  async function writeAll(values) {
    const chosen = entries.filter(({ doc }) => doc.id in values);
    if (!chosen.length) throw new Error("Tick the documents to export.");
    let written = 0;
    for (const { doc, status } of chosen) {
      if (closed.signal.aborted) return;
      await download(doc, values, status, closed.signal).then(
        () => written++,
        (error) => fill(status, h("span", { class: "problem" }, messageOf(error))),
      );
      fill(summary, `${number(written)} of ${counted(chosen.length, "document")} exported`);
    }
  }

  const close = h("button", { type: "button", onclick: () => dialog.close() }, "Close");
  const all = tick(h("strong", null, "All"), { onchange: tickAll });
  const hint = h("small", null, "Each document is a file of its own. The browser may ask to allow several downloads.");
  const buttons = h("div", { class: "row at-end" }, summary, close, submit("Export"));
  const dialog = openDialog("Export several documents", form(writeAll, all, list, choices(), hint, buttons));
  dialog.addEventListener("close", () => closed.abort());
}

function choices() {
  const options = Object.entries(FORMATS).map(([value, [name, ending]]) =>
    h("option", { value }, `${name} (.${ending.split(".").at(-1)})`),
  );
  const choice = h("select", { name: "format", onchange: describe }, options);
  const purpose = h("span");
  function describe() {
    purpose.textContent = FORMATS[choice.value][2];
  }
  describe();
  const only = h("span", null, "Verified pages only", h("small", null, "Otherwise the file says which are not."));
  return [labelled("Format", choice, purpose), tick(only, { name: "verified" })];
}

/**
 * @param {Document} doc
 * @param {Record<string, string>} values
 * @param {HTMLElement} status
 * @param {AbortSignal} signal
 */
async function download(doc, { format, verified }, status, signal) {
  const path = `/documents/${doc.id}/exports`;
  fill(status);
  /** @type {Export} */
  let made = await post(path, { format, verified_only: Boolean(verified) });
  try {
    while (made.state === "running" && !signal.aborted) {
      const total = Math.max(made.pages_written, verified ? verifiedPages(doc) : doc.pages);
      fill(status, `${number(made.pages_written)} of ${counted(total, "page")} written`);
      await sleep(POLL_MS);
      made = await get(`${path}/${made.id}`);
    }
  } finally {
    fill(status);
  }
  if (made.state === "failed") throw new Error(made.failure);
  if (signal.aborted) return;
  // The browser replaces the characters that a file's name cannot have, but does not shorten it.
  const name = `${[...doc.title].slice(0, 70).join("").trim()}${verified ? " (verified)" : ""}.${FORMATS[format][1]}`;
  const link = h("a", { href: `${path}/${made.id}`, download: name }, "Download again");
  fill(status, link, made.warning ? h("span", { class: "problem" }, ` ${made.warning}`) : null);
  link.click();
}
