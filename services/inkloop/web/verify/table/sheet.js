// Draws the grid. Each cell is a transparent textarea over a copy that has the marks, as the text is. Elements are
// reused by position, so the one that is being typed in never leaves the page.

import { fill, h } from "../../dom.js";
import { rowsOf } from "../layout/spans.js";
import { drawRow, underlinesOf } from "../text/copy.js";
import { meanings } from "./dittos.js";
import { cellOf, isConfirmed, isRow, isShown, valueOf } from "./entries.js";
import { asPage } from "./rows.js";

/** @import { Host } from "../host.js" */
/** @import { Line, Region } from "../layout/layout.js" */
/** @import { Entry, Place } from "./entries.js" */
/** @typedef {{ element: HTMLElement, field: HTMLTextAreaElement, copy: HTMLElement, hint: HTMLElement, lines?: Line[] }} Cell */
/** @typedef {{ element: HTMLElement, number: HTMLElement, cells: Cell[] }} Row */

/** @type {Record<string, string>} */
const KIND_NAMES = { heading: "Heading", margin: "Margin", text: "Text" };
const LETTERS = { least: 6, most: 60 }; // of the width that a column asks for

export class Sheet {
  head = h("div", { class: "grid-row head", role: "row" });
  table = h("div", { class: "grid-table", role: "table" }, this.head);
  element = h("div", { class: "grid", role: "group", "aria-label": "Grid of the page", tabIndex: 0 }, this.table);
  /** @type {Row[]} */
  #rows = [];
  /** By a table's columns. They stay as they are while a person types. @type {Map<string, string>} */
  #widths = new Map();
  /** @type {HTMLElement | undefined} */
  #current;

  /** On another page, or after the columns have moved. */
  measureAgain() {
    this.#widths.clear();
  }

  /** @param {Entry[]} entries @param {(table: Region) => string[]} namesOf @param {Host} host */
  draw(entries, namesOf, { readOnly, isVerified }) {
    const columns = Math.max(0, ...entries.map((entry) => (isRow(entry) ? namesOf(entry.region).length : 0)));
    const dittos = Array.from({ length: columns }, (_, column) =>
      meanings(entries.map((entry) => (isRow(entry) ? valueOf(cellOf(entry, column)) : ""))),
    );
    let number = 0;
    entries.forEach((entry, index) => {
      const row = (this.#rows[index] ??= this.#newRow());
      const names = isRow(entry) ? namesOf(entry.region) : [KIND_NAMES[entry.region.kind] ?? ""];
      number += Number(isRow(entry));
      row.element.hidden = !isShown(entry);
      row.element.dataset.kind = entry.region.kind;
      row.element.style.gridTemplateColumns = isRow(entry) ? this.#widthsOf(names, entries) : "";
      put(row.number, isRow(entry) ? String(number) : names[0]);
      row.element.classList.toggle("verified", isConfirmed(entry, isVerified));
      for (const cell of row.cells.splice(names.length)) cell.element.remove();
      names.forEach((name, column) => {
        const cell = (row.cells[column] ??= newCell(row.element, { entry: index, column }));
        drawCell(cell, cellOf(entry, column));
        put(cell.hint, (isRow(entry) && dittos[column][index]) || "");
        const label = isRow(entry)
          ? `${name}, row ${number}`
          : `${name} ${number ? `after row ${number}` : "above the rows"}`;
        if (cell.field.ariaLabel !== label) cell.field.ariaLabel = label;
        if (cell.field.readOnly !== readOnly) cell.field.readOnly = readOnly;
      });
    });
    for (const row of this.#rows.splice(entries.length)) row.element.remove();
  }

  /** @param {string[]} names @param {Entry[]} entries */
  drawHead(names, entries) {
    this.head.hidden = !names.length;
    this.head.style.gridTemplateColumns = this.#widthsOf(names, entries);
    const shown = ["Row", ...names];
    if (shown.join("\t") === [...this.head.children].map((cell) => cell.textContent).join("\t")) return;
    fill(
      this.head,
      shown.map((name) => h("div", { role: "columnheader", dir: "auto", title: name }, name)),
    );
  }

  /** A line outside the tables has only one. @param {Place} place @returns {Cell | undefined} */
  cellAt({ entry, column }) {
    const cells = this.#rows[entry]?.cells ?? [];
    return cells[Math.min(column, cells.length - 1)];
  }

  /** @param {Place} place */
  markCurrent(place) {
    const element = this.cellAt(place)?.element;
    if (element === this.#current) return;
    this.#current?.classList.remove("current");
    element?.classList.add("current");
    this.#current = element;
  }

  #newRow() {
    const number = h("div", { role: "rowheader" });
    const element = this.table.appendChild(h("div", { class: "grid-row", role: "row" }, number));
    return { element, number, cells: [] };
  }

  /** @param {string[]} names @param {Entry[]} entries */
  #widthsOf(names, entries) {
    const key = names.join("\t");
    const known = this.#widths.get(key);
    if (known) return known;
    const lines = entries.filter(isRow).flatMap((entry) => entry.lines);
    const shares = names.map((name, column) => {
      const lengths = lines.flatMap((line) => (line.column === column ? line.text.length : []));
      return Math.min(LETTERS.most, Math.max(LETTERS.least, name.length, ...lengths) + 3);
    });
    const widths = ["var(--numbers)", ...shares.map((share) => `minmax(4.5rem, ${share}fr)`)].join(" ");
    this.#widths.set(key, widths);
    return widths;
  }
}

/** The cell that an event happened in. @param {EventTarget | null} target @returns {Place | undefined} */
export function placeOf(target) {
  if (!(target instanceof HTMLTextAreaElement)) return undefined;
  return { entry: Number(target.dataset.entry), column: Number(target.dataset.column) };
}

/** @param {HTMLElement} row @param {Place} place @returns {Cell} */
function newCell(row, { entry, column }) {
  const plain = { autocapitalize: "off", autocomplete: "off", spellcheck: false };
  const field = h("textarea", {
    dir: "auto",
    rows: 1,
    tabIndex: -1,
    "data-entry": entry,
    "data-column": column,
    ...plain,
  });
  field.setAttribute("autocorrect", "off");
  const copy = h("div", { class: "cell-copy", "aria-hidden": "true" });
  const hint = h("div", { class: "ditto", dir: "auto", title: "What the ditto stands for" });
  return { element: row.appendChild(h("div", { class: "cell", role: "cell" }, copy, hint, field)), field, copy, hint };
}

/** @param {Cell} cell @param {Line[]} lines */
function drawCell(cell, lines) {
  const before = cell.lines;
  const isDrawn = before?.length === lines.length && lines.every((line, index) => line === before[index]);
  const text = lines.map((line) => line.text).join("\n");
  // Setting the same value would end an input method's composition.
  if (cell.field.value !== text) cell.field.value = text;
  if (isDrawn) return;
  cell.lines = lines;
  const rows = rowsOf(asPage(lines)).map((row) =>
    h(
      "div",
      null,
      ...drawRow(
        row,
        underlinesOf(row, () => false),
        false,
      ).childNodes,
    ),
  );
  fill(cell.copy, rows);
}

/** @param {Element} element @param {string} text */
function put(element, text) {
  if (element.textContent !== text) element.textContent = text;
}
