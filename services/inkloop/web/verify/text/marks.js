// The editorial marks that keys put into the text.

/** @import { Editor } from "./editor.js" */

/** @param {Editor} editor */
export function markActions(editor) {
  /** @param {string} open @param {string} close */
  function wrap(open, close) {
    const [start, end] = editor.wordRange();
    editor.type(open + editor.field.value.slice(start, end) + close, start, end);
    if (start < end) return;
    editor.select(start + open.length);
    editor.setEditing(true);
  }
  return {
    unclear: () => wrap("[", "?]"),
    deleted: () => wrap("[del: ", "]"),
    inserted: () => wrap("[ins: ", "]"),
    illegible: () => editor.type("[illegible]"),
    lost: () => editor.type("[lost]"),
  };
}
