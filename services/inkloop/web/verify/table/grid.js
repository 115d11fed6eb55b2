// The caret in the grid, and what is typed there. Offsets are UTF-16 units of the current cell.

import { newLine, newRegion } from "../layout/layout.js";
import { doubtsOf, editedText, spanAt, spansIn, spansOf } from "../layout/spans.js";
import { toPoints, toUnits } from "../layout/tags.js";
import { editBetween } from "../layout/typing.js";
import { unnamed } from "./columns.js";
import { cellOf, entriesOf, isRow, isShown, layoutOf } from "./entries.js";
import { columnCount } from "./frames.js";
import { asPage, typedIn } from "./rows.js";
import { placeOf, Sheet } from "./sheet.js";

/** @import { Host, Selected } from "../host.js" */
/** @import { Layout, Region } from "../layout/layout.js" */
/** @import { Edit } from "../layout/typing.js" */
/** @import { Entry, Place } from "./entries.js" */
/** @import { DocumentColumns } from "./naming.js" */
/** @typedef {[start: number, end: number]} Range */
/** @typedef {{ place: Place, range: Range }} Caret */

export class Grid {
  sheet = new Sheet();
  element = this.sheet.element;
  /** @type {Entry[]} */
  entries = [];
  /** @type {Place} */
  place = { entry: 0, column: 0 };
  /** The keys go to the cell, and not to `element`, where they are commands. */
  typing = false;
  /** Where the caret was in each state of the page, for when an edit is undone. @type {WeakMap<Layout, Caret>} */
  #carets = new WeakMap();
  /** @type {Caret | undefined} For the edit that is being made. */
  #next;
  /** @type {Range} As it was last seen. */
  #range = [0, 0];
  /** @type {Map<Region, string[]>} */
  #names = new Map();
  /** @type {Layout | undefined} */
  #drawn;
  /** Counts the runs of typing, each of which is undone as one. */
  #run = 0;

  /** @param {Host} host @param {DocumentColumns} columns @param {(hasTyped: boolean) => void} onMove */
  constructor(host, columns, onMove) {
    this.host = host;
    this.columns = columns;
    this.onMove = onMove;
    this.element.addEventListener("beforeinput", () => (this.#range = this.range));
    this.element.addEventListener("input", (event) => this.#followInput(/** @type {InputEvent} */ (event)));
    this.element.addEventListener("focusin", ({ target }) => {
      const place = placeOf(target);
      this.typing = Boolean(place);
      if (place && target !== this.field) this.place = place;
      this.#moved();
    });
    // A notice that comes up must not cover the cell.
    const resizing = new ResizeObserver(() => this.typing && this.#reveal());
    resizing.observe(this.element);
    host.signal.addEventListener("abort", () => resizing.disconnect());
    const follow = () =>
      document.activeElement === this.field && this.range.join() !== this.#range.join() && this.#moved();
    document.addEventListener("selectionchange", follow, { signal: host.signal });
  }

  get entry() {
    return this.entries[this.place.entry];
  }

  get field() {
    return this.sheet.cellAt(this.place)?.field;
  }

  /** @returns {Range} */
  get range() {
    return [this.field?.selectionStart ?? 0, this.field?.selectionEnd ?? 0];
  }

  /** The current cell, as a page of its own. */
  get cell() {
    return asPage(this.entry ? cellOf(this.entry, this.place.column) : []);
  }

  /** The written line that has the caret. */
  get line() {
    const { id } = spanAt(this.cell, this.range[0]).line;
    return this.entry?.lines.find((line) => line.id === id);
  }

  /** @returns {Selected[]} */
  get selection() {
    const [from, to] = this.range;
    const written = spansIn(this.cell, from, to).filter(({ line }) => line.text);
    return written.map(({ line: { id, text }, start }) => {
      return { id, start: toPoints(text, Math.max(0, from - start)), end: toPoints(text, to - start) };
    });
  }

  /** The table of the current row, or else the nearest above or below, or else a new one. */
  get table() {
    const near = this.entries.slice(0, this.place.entry + 1).findLast(isRow) ?? this.entries.find(isRow);
    const { layout, guide } = this.host;
    const names = guide.columns.length ? guide.columns : [unnamed(0), unnamed(1)];
    const empty = layout.regions.find((region) => region.kind === "table");
    return near?.region ?? empty ?? newRegion({ kind: "table", columns: names.map((name) => ({ name, border: [] })) });
  }

  /** @param {Region} table */
  namesOf = (table) => {
    const names = this.#names.get(table) ?? this.columns.namesOf(table, columnCount(this.host.layout, table));
    this.#names.set(table, names);
    return names;
  };

  /** @param {Entry} entry */
  widthOf = (entry) => (isRow(entry) ? this.namesOf(entry.region).length : 1);

  /** @param {Place} place */
  doubtsAt = ({ entry, column }) => doubtsOf(asPage(cellOf(this.entries[entry], column)), this.host.isVerified);

  /** On another page. */
  reset() {
    this.entries = [];
    this.place = { entry: 0, column: 0 };
    this.typing = false;
    this.#drawn = undefined;
    this.sheet.measureAgain();
    this.element.scrollTo(0, 0);
  }

  draw() {
    const { layout } = this.host;
    const hadFocus = this.element.contains(document.activeElement);
    const { typing, line, range, place, entry } = this;
    const undone = layout === this.#drawn ? undefined : this.#carets.get(layout);
    const known = this.#next ?? undone;
    this.#names.clear();
    this.#drawn = layout;
    this.entries = entriesOf(layout);
    // A page with no text has a row to type in.
    if (!this.entries.some(isShown)) this.entries.push({ region: this.table, lines: [newLine({})] });
    const { id } = line ?? entry?.lines[0] ?? {};
    const found = this.entries.findIndex(({ lines }) => lines.some((own) => own.id === id));
    const column =
      (line && this.entries[found]?.lines.find((own) => own.id === id && isRow(this.entries[found]))?.column) ??
      place.column;
    this.sheet.draw(this.entries, this.namesOf, this.host);
    this.#put(
      known?.place ?? { entry: found < 0 ? place.entry : found, column },
      known?.range ?? (entry ? range : [0, 0]),
    );
    this.typing = typing;
    if (hadFocus) this.focus();
    this.#moved(Boolean(known));
  }

  focus() {
    const target = (this.typing && this.field) || this.element;
    if (document.activeElement !== target) target.focus({ preventScroll: true });
  }

  /** It takes the focus along, if the grid has it. @param {Place} place @param {Range} range */
  goTo(place, range) {
    const hadFocus = this.element.contains(document.activeElement);
    this.#run++;
    this.#put(place, range);
    if (hadFocus) this.focus();
    this.#moved();
  }

  /** @param {string} id @param {number} start In code points. @param {number} end */
  selectLine(id, start, end) {
    const entry = this.entries.findIndex(({ lines }) => lines.some((line) => line.id === id));
    const line = this.entries[entry]?.lines.find((own) => own.id === id);
    if (!line) return;
    const offset =
      spansOf(asPage(cellOf(this.entries[entry], line.column))).find((span) => span.line.id === id)?.start ?? 0;
    const { column } = isRow(this.entries[entry]) ? line : this.place;
    this.goTo({ entry, column }, [offset + toUnits(line.text, start), offset + toUnits(line.text, end)]);
  }

  /** One edit. @param {Entry[]} entries @param {Caret} caret Where it leaves the caret. @param {string} [typingIn] @param {Range} [from] */
  change(entries, caret, typingIn, from = this.range) {
    const { host } = this;
    if (host.readOnly) return;
    this.#carets.set(host.layout, { place: this.place, range: from });
    this.#next = caret;
    host.change(layoutOf(entries, host.layout), typingIn);
    this.#next = undefined;
    this.#carets.set(host.layout, caret);
  }

  /** Several edits of the cell, one after another. @param {Edit[]} edits @param {number} caret */
  edit(edits, caret) {
    const entries = edits.reduce((edited, edit) => typedIn(edited, this.place, edit), this.entries);
    this.#run++;
    this.change(entries, { place: this.place, range: [caret, caret] });
  }

  breakLine() {
    const [start, end] = this.range;
    const caret = this.#caretIn(`${this.field?.value.slice(0, start)}\n`, [start + 1, start + 1]);
    this.change(typedIn(this.entries, this.place, { start, end, text: "\n" }), caret);
  }

  /** Outside a table each written line is a row of the grid. @param {string} text The cell's. @param {Range} range @returns {Caret} */
  #caretIn(text, range) {
    const { place } = this;
    const lines = isRow(this.entry) ? [] : text.slice(0, range[1]).split("\n");
    const offset = lines.at(-1)?.length ?? 0;
    return lines.length > 1
      ? { place: { ...place, entry: place.entry + lines.length - 1 }, range: [offset, offset] }
      : { place, range };
  }

  /** @param {Place} place @param {Range} range */
  #put({ entry, column }, range) {
    const before = this.entries.findLastIndex((own, index) => index <= entry && isShown(own));
    const shown = before < 0 ? this.entries.findIndex(isShown) : before;
    // A heading has one cell, and the column is kept for the row below it.
    const last = isRow(this.entries[shown]) ? this.widthOf(this.entries[shown]) - 1 : column;
    this.place = { entry: shown, column: Math.min(column, last) };
    if (this.range.join() !== range.join()) this.field?.setSelectionRange(...range);
  }

  #reveal() {
    this.field?.parentElement?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  #moved(reveals = true) {
    if (!this.entry) return;
    this.#range = this.range;
    this.sheet.markCurrent(this.place);
    this.sheet.drawHead(this.entries.some(isRow) ? this.namesOf(this.table) : [], this.entries);
    if (reveals) this.#reveal();
    this.onMove(Boolean(this.#next));
  }

  /** @param {InputEvent} event */
  #followInput({ target, inputType }) {
    const { field, place, range } = this;
    if (!field || target !== field) return this.draw(); // text was dragged out of another cell, which keeps it
    const before = editedText(this.cell);
    const edit = editBetween(before, field.value, Math.min(range[0], this.#range[0]), range[1]);
    if (edit.start === edit.end && !edit.text) return;
    if (/\s/.test(edit.text) || inputType?.startsWith("insertFrom")) this.#run++;
    const caret = this.#caretIn(field.value, range);
    const typingIn = `cell ${place.entry} ${place.column} ${this.#run}`;
    this.change(typedIn(this.entries, place, edit), caret, typingIn, this.#range);
  }
}
