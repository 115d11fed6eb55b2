// The editorial marks that keys put into the text.

import { spanAt } from "../layout/spans.js";

/**
 * The text, or a cell of the grid.
 * @typedef {Pick<import("./editor.js").Editor, "layout" | "selection" | "wordRange" | "edit" | "type" | "setEditing">
 *   & { element: Element, field: { value: string } }} Editor
 */

/** @param {Editor} editor */
export function markActions(editor) {
  /** The same key takes the mark away again. @param {string} open @param {string} close */
  function toggle(open, close) {
    const around = markAround(editor, open, close);
    if (around) {
      const [start, end] = around;
      const closing = { start: end - close.length, end, text: "" };
      return editor.edit([closing, { start, end: start + open.length, text: "" }], end - open.length - close.length);
    }
    const [from, to] = editor.wordRange();
    // A double click may select the space after a word too.
    const selected = editor.field.value.slice(from, to);
    const end = from + selected.trimEnd().length;
    const start = Math.min(end, to - selected.trimStart().length);
    const closing = { start: end, end, text: close };
    editor.edit([closing, { start, end: start, text: open }], end + open.length + (start < end ? close.length : 0));
    if (start === end && editor.element.checkVisibility()) editor.setEditing(true);
  }
  return {
    unclear: () => toggle("[", "?]"),
    deleted: () => toggle("[del: ", "]"),
    inserted: () => toggle("[ins: ", "]"),
    illegible: () => editor.type("[illegible]"),
    lost: () => editor.type("[lost]"),
  };
}

/** The innermost mark of a kind that the selection is in, or the caret at. @param {Editor} editor @param {string} open @param {string} close */
function markAround(editor, open, close) {
  const [start, end] = editor.selection;
  const { line, start: offset } = spanAt(editor.layout, start);
  /** @type {number[]} */
  const opened = [];
  for (const { index, 0: bracket } of line.text.matchAll(/[[\]]/g)) {
    if (bracket === "[") opened.push(index);
    const from = bracket === "]" ? opened.pop() : undefined;
    if (from === undefined || offset + from > start || offset + index + 1 < end) continue;
    const mark = line.text.slice(from, index + 1);
    if (mark.startsWith(open) && mark.endsWith(close)) return [offset + from, offset + index + 1];
  }
  return undefined;
}
