// Decides for each key whether it is typed or is a command.

import { actionOf, KEYS, LAYOUT_KEYS, PEN_KEYS, REPEATING } from "./keys.js";

/** @import { Workbench } from "./workbench.js" */

const IN_ANY_FIELD = ["confirm", "stopEditing"];
const IN_A_CELL = [...IN_ANY_FIELD, "undo", "redo", "table", "pageBack", "pageOn", "guide", "refresh", "columns"];

/** @param {Workbench} bench */
export function followKeys(bench) {
  const { editor, tools, table, records, tagging, signal } = bench;
  /** The key whose press ran the last action. */
  let pressed = "";
  /** Whether the focus was last in a field other than the text. That field may be gone. */
  let wasInField = false;

  /** @param {EventTarget | null} target */
  const isField = (target) =>
    target !== editor.field && target instanceof Element && target.matches("input, select, textarea");

  /** @param {KeyboardEvent} event */
  function press(event) {
    // A held key must not go on to type into the text, or press a button, that its first press brought up.
    if (event.repeat && event.code === pressed) return event.preventDefault();
    pressed = "";
    if (event.defaultPrevented || document.querySelector("dialog[open]")) return;
    if (!(event.target instanceof Element) || event.target.closest("dialog, .sign-in-offer")) return;
    // Someone who is typing goes on typing, wherever a click has left the focus.
    if (editor.editing && event.target.matches("body, .editor")) editor.focus();
    const action = actionAt(event, document.activeElement ?? event.target);
    if (!action || !bench.actionOf(action)) return;
    const repeats = REPEATING.includes(action) || (action === "undo" && editor.editing);
    if (!repeats) pressed = event.code;
    if ((event.repeat && !repeats) || bench.run(action, event) !== false) event.preventDefault();
    else pressed = "";
  }

  /** @param {KeyboardEvent} event @param {Element} target */
  function actionAt(event, target) {
    const inText = target === editor.field;
    const always = [...KEYS, tagging.keys, ...(bench.showsTable ? [table.keys] : [])];
    if (inText && editor.editing) return actionOf(event, always, true);
    if (isField(target)) {
      const action = actionOf(event, always, true) ?? "";
      const inCell = table.element.contains(target) || records.element.contains(target);
      const isTables = (action in tagging.actions || action in table.actions) && table.element.contains(target);
      return isTables || (inCell ? IN_A_CELL : IN_ANY_FIELD).includes(action) ? action : undefined;
    }
    if (tools.pen) return actionOf(event, [PEN_KEYS], false);
    if (!inText && event.key === "Tab") return undefined;
    const isControl = target.matches("a, button, summary");
    if (isControl && ["Enter", " "].includes(event.key) && !event.ctrlKey && !event.metaKey) return undefined;
    // Letters that were meant for a field are no commands.
    const isAstray = (isControl && event.key.length === 1) || (wasInField && target === document.body);
    return actionOf(event, tools.isOn ? [LAYOUT_KEYS, ...always] : always, isAstray);
  }

  /** @param {FocusEvent} event */
  function followFocus({ target }) {
    if (!(target instanceof Element) || target.closest("dialog")) return;
    wasInField = isField(target);
    if (editor.editing && records.element.contains(target)) editor.stopTyping();
  }

  document.addEventListener("keydown", press, { signal });
  document.addEventListener("focusin", followFocus, { signal });
}
