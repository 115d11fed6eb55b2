// The text. A transparent textarea takes the typing, so the caret, input methods, paste and undo are the browser's
// own. Under it lies a copy with the marks. The enlarged line opens a gap in the copy before the selected line, and
// the textarea is pushed down by as much, so the two agree from that line on. Above it, the copy takes the clicks.

import { fill, h } from "../../dom.js";
import { doubtsOf, edited, isVerified, marksOf, startOf, textOf } from "./rows.js";

/** @import { Row } from "./rows.js" */

export class Editor {
  editing = false;
  field = h("textarea");
  copy = h("div", {
    class: "copy",
    "aria-hidden": "true",
    onclick: (/** @type {MouseEvent} */ event) => this.#followClick(event),
  });
  sheet = h("div", { class: "sheet" });
  element = h("div", { class: "editor" }, this.sheet);
  /** @type {Row[]} */
  rows = [];
  /** @type {Row[]} */
  #first = [];
  /** @type {WeakMap<Row, HTMLElement>} */
  #drawn = new WeakMap();
  #locked = false;
  #selection = "";

  /**
   * @param {HTMLElement} loupe
   * @param {{ onEdit: () => void, onMove: () => void }} listeners
   * @param {AbortSignal} signal
   */
  constructor(loupe, listeners, signal) {
    this.loupe = loupe;
    this.listeners = listeners;
    document.addEventListener("selectionchange", () => this.#followSelection(), { signal });
  }

  get line() {
    return this.field.value.slice(0, this.field.selectionStart).split("\n").length - 1;
  }

  /** The doubt that is selected. */
  get doubt() {
    const { selectionStart: start, selectionEnd: end } = this.field;
    return start === end
      ? undefined
      : doubtsOf(this.rows).find((it) => it.start === start && it.word.length === end - start);
  }

  /** @param {Row[]} rows @param {boolean} locked */
  open(rows, locked) {
    [this.rows, this.#first, this.#locked] = [rows, [...rows], locked];
    // A new textarea has nothing of the last page to undo.
    this.field = h("textarea", {
      value: textOf(rows),
      dir: "auto",
      "aria-label": "Text of the page",
      autocapitalize: "off",
      autocomplete: "off",
      oninput: () => this.#followInput(),
      onpointerdown: () => this.setEditing(true),
    });
    this.field.setAttribute("spellcheck", "false");
    this.field.setAttribute("autocorrect", "off");
    this.field.setSelectionRange(0, 0);
    this.sheet.classList.toggle(
      "placed",
      rows.some((row) => row.polygon.length > 0),
    );
    fill(this.sheet, this.copy, this.field);
    this.editing = false;
    this.draw();
    this.element.scrollTop = 0;
  }

  /** @param {boolean} editing */
  setEditing(editing) {
    this.editing = editing && !this.#locked;
    this.draw();
    this.focus();
  }

  focus() {
    this.field.focus({ preventScroll: true });
  }

  /** @param {number} start @param {number} [end] */
  select(start, end = start) {
    this.field.setSelectionRange(start, end);
    this.focus();
    this.#followSelection();
  }

  /** @param {number} index */
  goToLine(index) {
    this.select(startOf(this.rows, Math.max(0, Math.min(index, this.rows.length - 1))));
  }

  /** Says whether there was one. @param {1 | -1} direction */
  goToDoubt(direction) {
    const { selectionStart: start, selectionEnd: end } = this.field;
    const doubts = doubtsOf(this.rows);
    const next = direction > 0 ? doubts.find((it) => it.start >= end) : doubts.findLast((it) => it.start < start);
    if (next) this.select(next.start, next.start + next.word.length);
    return Boolean(next);
  }

  /** Types over a part of the text, by default the selection. @param {string} text */
  type(text, start = this.field.selectionStart, end = this.field.selectionEnd) {
    this.field.setSelectionRange(start, end);
    if (text || start < end) this.#command(text ? "insertText" : "delete", text);
  }

  /** Replaces all rows, as one edit that can be undone. @param {Row[]} rows */
  replace(rows) {
    const [line, text] = [this.line, textOf(rows)];
    const { selectionStart: start, selectionEnd: end } = this.field;
    const shift = startOf(rows, line) - startOf(this.rows, line);
    const keepsCaret = rows[line]?.text === this.rows[line].text;
    if (text !== this.field.value) this.type(text, 0, this.field.value.length);
    if (text !== this.field.value) this.field.value = text; // a dialog has the focus
    this.rows = rows;
    this.sheet.classList.toggle(
      "placed",
      rows.some((row) => row.polygon.length > 0),
    );
    this.listeners.onEdit();
    this.draw();
    if (keepsCaret) this.select(start + shift, end + shift);
    else this.goToLine(line);
  }

  /** Says whether there was an edit to take back. */
  undo() {
    const before = this.field.value;
    this.#command("undo", "");
    return this.field.value !== before;
  }

  /** The selection, or else the word at the caret. @returns {[number, number]} */
  wordRange() {
    const { value, selectionStart: start, selectionEnd: end } = this.field;
    if (start < end) return [start, end];
    const [before, after] = [value.slice(0, start).split(/\s/).at(-1) ?? "", value.slice(end).split(/\s/)[0]];
    return [start - before.length, end + after.length];
  }

  /** Where a place in the text is on the screen. @param {number} offset */
  boxAt(offset) {
    const before = this.field.value.slice(0, offset).split("\n");
    const row = this.#elementOf(this.rows[before.length - 1]);
    const texts = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
    for (
      let left = before[before.length - 1].length;
      texts.nextNode();
      left -= texts.currentNode.textContent?.length ?? 0
    ) {
      if (left >= (texts.currentNode.textContent?.length ?? 0)) continue;
      const range = new Range();
      range.setStart(texts.currentNode, left);
      range.setEnd(texts.currentNode, left + 1);
      return range.getBoundingClientRect();
    }
    return row.getBoundingClientRect();
  }

  draw() {
    const line = this.line;
    /** @type {HTMLElement[]} */
    const elements = this.rows.map((row) => this.#elementOf(row));
    elements.forEach((element, index) => {
      element.classList.toggle("current", index === line);
      element.classList.toggle("above", index < line);
    });
    elements.splice(line, 0, this.loupe);
    if (
      elements.length !== this.copy.children.length ||
      elements.some((it, index) => it !== this.copy.children[index])
    ) {
      fill(this.copy, elements);
    }
    this.field.readOnly = !this.editing;
    this.element.classList.toggle("editing", this.editing);
    this.#selection = [this.field.selectionStart, this.field.selectionEnd].join();
    this.listeners.onMove();
  }

  /** Unlike setting the value, execCommand keeps the browser's undo history. @param {string} name @param {string} text */
  #command(name, text) {
    if (this.#locked) return;
    this.field.readOnly = false;
    this.focus();
    if (document.activeElement === this.field) document.execCommand(name, false, text);
    this.field.readOnly = !this.editing;
  }

  #followInput() {
    this.rows = edited(this.rows, this.field.value, this.#first);
    this.listeners.onEdit();
    this.draw();
    this.#reveal();
  }

  #followSelection() {
    if (this.#selection === [this.field.selectionStart, this.field.selectionEnd].join()) return;
    this.draw();
    this.#reveal();
  }

  #reveal() {
    this.field.scrollTop = 0;
    if (this.field.selectionEnd - this.field.selectionStart > this.rows[this.line].text.length) return;
    this.loupe.scrollIntoView({ block: "nearest" });
    this.#elementOf(this.rows[this.line]).scrollIntoView({ block: "nearest" });
  }

  /** @param {MouseEvent} event */
  #followClick(event) {
    const selection = getSelection();
    const range = selection?.rangeCount ? selection.getRangeAt(0) : undefined;
    const start = range && this.#offsetOf(range.startContainer, range.startOffset);
    if (range && start !== undefined) this.select(start, this.#offsetOf(range.endContainer, range.endOffset) ?? start);
    // The first click of a double one has moved the line from under the pointer.
    if (event.detail === 2) this.select(...this.wordRange());
    this.setEditing(true);
  }

  /** @param {Node} node @param {number} offset */
  #offsetOf(node, offset) {
    const index = this.rows.findIndex((row) => this.#elementOf(row).contains(node));
    if (index < 0) return undefined;
    const before = new Range();
    before.setStart(this.#elementOf(this.rows[index]), 0);
    before.setEnd(node, offset);
    return startOf(this.rows, index) + before.toString().length;
  }

  /** Rows never change, so each is drawn once. @param {Row} row */
  #elementOf(row) {
    const element = this.#drawn.get(row) ?? drawRow(row);
    this.#drawn.set(row, element);
    return element;
  }
}

/** @param {Row} row */
function drawRow(row) {
  const element = h("div", { class: isVerified(row) ? "text-line verified" : "text-line" });
  let end = 0;
  for (const { kind, word, start } of marksOf(row)) {
    if (start < end) continue;
    element.append(row.text.slice(end, start), h("mark", { class: kind }, word));
    end = start + word.length;
  }
  element.append(row.text.slice(end));
  return element;
}
