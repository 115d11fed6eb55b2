// The text. A transparent textarea takes the typing, so the caret, input methods and paste are the browser's own.
// Under it lies a copy with the marks. The enlarged line opens a gap in the copy before the selected line, and
// the textarea is pushed down by as much, so the two agree from that line on. Above it, the copy takes the clicks.

import { h } from "../../dom.js";
import { Copy } from "./copy.js";
import { doubtsOf, editedText, rowAt, rowsOf, spanAt, spansIn, spansOf, wordIn } from "../layout/spans.js";
import { editBetween, linesWithin, typed } from "../layout/typing.js";

/** @import { Layout, Line } from "../layout/layout.js" */
/** @import { Verified } from "../layout/readings.js" */
/** @import { Edit } from "../layout/typing.js" */
/** @typedef {[start: number, end: number]} Selection */

/**
 * @typedef {object} Listeners
 * @property {(layout: Layout, before: Selection, after: Selection, typingIn?: string) => void} onEdit It calls `show`.
 * @property {(direction: "undo" | "redo") => void} onUndo From the browser's own menu.
 * @property {() => void} onMove
 * @property {() => void} onMode Typing has begun or ended.
 */

export class Editor {
  editing = false;
  field = h("textarea", {
    dir: "auto",
    "aria-label": "Text of the page",
    autocapitalize: "off",
    autocomplete: "off",
    readOnly: true,
    onbeforeinput: (/** @type {InputEvent} */ event) => this.#prepareInput(event),
    oninput: (/** @type {InputEvent} */ event) => this.#followInput(event),
    onpointerdown: () => this.setEditing(true),
  });
  /** @type {Layout} */
  layout = { lines: [], regions: [] };
  /** @type {Verified} */
  #verified = {};
  #locked = false;
  /** @type {Selection} As it was last drawn. */
  #selection = [0, 0];
  /** @type {Line[]} What Ctrl+X took, for as long as nothing else can have come to use its places. */
  #clipboard = [];
  /** Counts the runs of typing, each of which is undone as one. */
  #run = 0;
  #typedLast = "";

  /** @param {HTMLElement} loupe @param {Listeners} listeners @param {AbortSignal} signal */
  constructor(loupe, listeners, signal) {
    this.listeners = listeners;
    this.copy = new Copy(loupe, (range, isDouble) => {
      if (range) this.select(...range);
      // The first click of a double one has moved the line from under the pointer.
      if (isDouble) this.select(...this.wordRange());
      this.setEditing(true);
    });
    this.sheet = h("div", { class: "sheet" }, this.copy.element, this.field);
    this.element = h("div", { class: "editor" }, this.sheet);
    this.field.setAttribute("spellcheck", "false");
    this.field.setAttribute("autocorrect", "off");
    const follow = () => document.activeElement === this.field && this.#followSelection();
    document.addEventListener("selectionchange", follow, { signal });
  }

  /** @returns {Selection} */
  get selection() {
    return [this.field.selectionStart, this.field.selectionEnd];
  }

  /** The number of the text's line that has the caret, from 0. */
  get line() {
    return rowAt(this.layout, this.field.selectionStart);
  }

  get row() {
    return rowsOf(this.layout)[this.line];
  }

  /** The written lines that are selected, or the one that has the caret. */
  get spans() {
    return spansIn(this.layout, ...this.selection);
  }

  get doubts() {
    return doubtsOf(this.layout, this.isVerified);
  }

  /** The doubt that is selected. */
  get doubt() {
    const [start, end] = this.selection;
    return start === end ? undefined : this.doubts.find((it) => it.start === start && it.word.length === end - start);
  }

  /** @param {Line} line */
  isVerified = (line) => this.#verified[line.id] === line.text;

  /** Another page. @param {{ layout: Layout, verified: Verified }} draft @param {boolean} locked */
  open(draft, locked) {
    this.#locked = locked;
    this.#setMode(false);
    this.show(draft, [0, 0]);
    this.element.scrollTop = 0;
  }

  /** @param {{ layout: Layout, verified: Verified }} draft @param {Selection} [selection] Default: in the same lines. */
  show({ layout, verified }, selection = this.#selectionIn(layout)) {
    if (layout !== this.layout) this.#clipboard = [];
    this.layout = layout;
    this.#verified = verified;
    const text = editedText(layout);
    // Setting either would end an input method's composition.
    if (this.field.value !== text) this.field.value = text;
    if (this.selection.join() !== selection.join()) this.field.setSelectionRange(...selection);
    const isPlaced = layout.lines.some((line) => line.polygon.length);
    this.sheet.classList.toggle("placed", isPlaced);
    this.#draw();
  }

  /** @param {boolean} editing */
  setEditing(editing) {
    this.#setMode(editing && !this.#locked);
    this.focus();
    this.listeners.onMode();
  }

  /** It leaves the focus where it is. */
  stopTyping() {
    this.#setMode(false);
    this.listeners.onMode();
  }

  focus() {
    this.field.focus({ preventScroll: true });
  }

  /** It leaves the focus where it is. @param {number} start @param {number} [end] */
  select(start, end = start) {
    this.field.setSelectionRange(start, end);
    this.#followSelection();
  }

  /** Says whether the line is in the text. @param {string} id @param {number} [start] @param {number} [end] */
  selectLine(id, start = 0, end = start) {
    const span = spansOf(this.layout).find(({ line }) => line.id === id);
    if (span) this.select(Math.min(span.start + start, span.end), Math.min(span.start + end, span.end));
    return Boolean(span);
  }

  /** @param {number} index */
  goToLine(index) {
    const rows = rowsOf(this.layout);
    this.select(rows[Math.max(0, Math.min(index, rows.length - 1))].start);
  }

  /** Says whether there was one. @param {1 | -1} direction @param {boolean} [goRound] */
  goToDoubt(direction, goRound = false) {
    const { doubts } = this;
    const [start, end] = this.selection;
    const ahead = direction > 0 ? doubts.find((it) => it.start >= end) : doubts.findLast((it) => it.start < start);
    const next = ahead ?? (goRound ? doubts.at(direction > 0 ? 0 : -1) : undefined);
    if (next) this.select(next.start, next.start + next.word.length);
    return Boolean(next);
  }

  /** Types over a part of the text, by default the selection. @param {string} text */
  type(text, start = this.field.selectionStart, end = this.field.selectionEnd) {
    this.edit([{ start, end, text }], start + text.length);
  }

  /** Several edits, one after another, that are undone as one. @param {Edit[]} edits @param {number} caret */
  edit(edits, caret) {
    if (this.#locked) return;
    const layout = edits.reduce((edited, edit) => typed(edited, edit), this.layout);
    this.listeners.onEdit(layout, this.selection, [caret, caret]);
    this.reveal();
  }

  /** The selection, or else the word at the caret, without the punctuation round it. @returns {Selection} */
  wordRange() {
    const [start, end] = this.selection;
    if (start < end) return [start, end];
    const { line, start: offset } = spanAt(this.layout, start);
    const [from, to] = wordIn(line.text, start - offset);
    return [offset + from, offset + to];
  }

  reveal() {
    this.field.scrollTop = 0;
    if (this.field.selectionEnd - this.field.selectionStart <= this.row.text.length) this.copy.reveal(this.line);
  }

  /** @param {boolean} editing */
  #setMode(editing) {
    this.editing = editing;
    this.field.readOnly = !editing;
    this.element.classList.toggle("editing", editing);
  }

  #draw() {
    this.#selection = this.selection;
    this.copy.draw(this.layout, this.isVerified, this.line);
  }

  /** @param {Layout} layout @returns {Selection} */
  #selectionIn(layout) {
    const rows = rowsOf(layout);
    const [start, end] = this.selection.map((offset) => {
      const then = spanAt(this.layout, offset);
      const now = spansOf(layout).find(({ line }) => line.id === then.line.id);
      return now
        ? Math.min(now.start + offset - then.start, now.end)
        : rows[Math.min(this.line, rows.length - 1)].start;
    });
    return [start, Math.max(start, end)];
  }

  /** @param {InputEvent} event */
  #prepareInput(event) {
    this.#selection = this.selection; // the event that says so may still be on its way
    if (!event.inputType.startsWith("history")) return;
    event.preventDefault();
    this.listeners.onUndo(event.inputType === "historyUndo" ? "undo" : "redo");
  }

  /** @param {InputEvent} event */
  #followInput({ inputType = "", isComposing }) {
    const { layout, selection } = this;
    const from = inputType === "insertFromDrop" ? selection[0] : Math.min(selection[0], this.#selection[0]);
    const edit = editBetween(editedText(layout), this.field.value, from, selection[1]);
    if (edit.start === edit.end && !edit.text) return;
    const isPaste = /^insertFrom(Paste|Drop)/.test(inputType);
    const stillCut = isPaste || edit.text.trim() ? [] : this.#clipboard;
    const cutOut = /^deleteBy(Cut|Drag)/.test(inputType) ? linesWithin(layout, edit) : stillCut;

    // A word that is typed, or a run of Backspace, is undone as one.
    const isKey = /^(insertText|deleteContent)/.test(inputType) && this.#selection[0] === this.#selection[1];
    const isSimple = isKey && !/[\n\t]/.test(edit.text + editedText(layout).slice(edit.start, edit.end));
    const goesOn = isSimple && this.#typedLast === [inputType, this.#selection[1]].join() && edit.text !== " ";
    if (!goesOn && !(isComposing && this.#typedLast.startsWith(inputType))) this.#run++;
    this.#typedLast = isSimple || edit.text.trim() ? [inputType, selection[1]].join() : "";

    const edited = typed(layout, edit, isPaste ? this.#clipboard : []);
    this.listeners.onEdit(edited, this.#selection, selection, `text ${this.#run}`);
    this.#clipboard = cutOut;
    this.reveal();
  }

  #followSelection() {
    if (this.#selection.join() === this.selection.join()) return;
    this.#draw();
    this.listeners.onMove();
    this.reveal();
  }
}
