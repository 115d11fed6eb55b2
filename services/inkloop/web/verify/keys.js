// Which key does what. The help is drawn from the same table.

const MAC = /Mac|iPhone|iPad/.test(navigator.userAgent);
/** On a Mac, Option types accents. */
export const CHORD = MAC ? "Control" : "Alt";
export const CONTROL = MAC ? "⌘" : "Ctrl";

/**
 * `checking` keys work outside typing, and `typing` keys everywhere in the text. "Chord" stands for CHORD, and
 * spaces part several keys.
 * @typedef {{ group: string, keys: [action: string, checking: string, typing: string, meaning: string][] }} KeyGroup
 */

/** @type {KeyGroup[]} */
export const KEYS = [
  {
    group: "Decide",
    keys: [
      ["confirm", "Enter", "Ctrl+Enter", "Confirm the page, and go to the next"],
      ["confirmLine", "Space", "Shift+Enter", "Confirm one line"],
      ["refresh", "R", "Chord+R", "Read the untouched lines afresh"],
      ["skip", "S", "", "Skip the page"],
      ["undo", "", "Ctrl+Z", "Undo an edit, or else the last decision"],
      ["redo", "", "Ctrl+Y Ctrl+Shift+Z", "Redo an edit"],
      ["flag", "F", "", "Flag, folio label and link to cite"],
      ["history", "H", "", "History"],
      ["steps", "W", "", "The page’s steps, and what they made"],
      ["compare", "C", "", "Compare two people’s texts"],
    ],
  },
  {
    group: "Correct",
    keys: [
      ["edit", "E", "", "Edit"],
      ["stopEditing", "", "Escape", "Stop editing"],
      ["nextDoubt", "", "Tab", "Next doubt, or a tab in a table"],
      ["previousDoubt", "", "Shift+Tab", "Previous doubt"],
      ["choose", "1–9", "Chord+1–9", "Take a reading or completion"],
      ["drop", "0", "Chord+0", "Drop a suggestion"],
      ["palette", "P", "Chord+P", "Special characters"],
      ["table", "T", "Chord+T", "Go to the table, or back"],
      ["columns", "", "Chord+C", "Move and name a table’s columns, or make one"],
      ["layout", "L", "", "Mend the layout"],
      ["draw", "D", "", "Draw a missed line"],
      ["moveUp", "", "Chord+ArrowUp", "Move lines up"],
      ["moveDown", "", "Chord+ArrowDown", "Move lines down"],
    ],
  },
  {
    group: "Move and look",
    keys: [
      ["lineUp", "ArrowUp", "", "Previous line"],
      ["lineDown", "ArrowDown", "", "Next line"],
      ["pageBack", "ArrowLeft", "Chord+PageUp", "Previous page"],
      ["pageOn", "ArrowRight", "Chord+PageDown", "Next page"],
      ["zoomIn", "+", "", "Zoom in"],
      ["zoomOut", "-", "", "Zoom out"],
      ["fit", "Z", "", "Fit the width, or the whole page"],
      ["rotate", "O", "", "Rotate"],
      ["contrast", "K", "", "More contrast"],
    ],
  },
  {
    group: "Mark",
    keys: [
      ["unclear", "", "Chord+U", "Unclear: [word?]"],
      ["illegible", "", "Chord+I", "Illegible: [illegible]"],
      ["lost", "", "Chord+L", "Lost: [lost]"],
      ["deleted", "", "Chord+X", "Deleted: [del: word]"],
      ["inserted", "", "Chord+A", "Inserted: [ins: word]"],
      ["guide", "G", "Chord+G", "Guidelines"],
      ["help", "?", "", "This help"],
    ],
  },
];

/** @type {KeyGroup} */
export const LAYOUT_KEYS = {
  group: "Layout, after L",
  keys: [
    ["pickUp", "ArrowUp Shift+ArrowUp", "", "Pick the line before, or add it"],
    ["pickDown", "ArrowDown Shift+ArrowDown", "", "Pick the next line, or add it"],
    ["pickRegion", "A", "", "Pick all of the region"],
    ["deleteLines", "Delete Backspace", "", "Delete"],
    ["cutLine", "X", "", "Cut the line"],
    ["cutRegion", "B", "", "Begin a new region here"],
    ["join", "J", "", "Join with the next"],
    ["reshape", "R", "", "Reshape"],
    ["place", "P", "", "Draw the line’s place"],
    ["asText", "T", "", "Mark as text"],
    ["asHeading", "H", "", "Mark as a heading"],
    ["asMargin", "M", "", "Mark as margin"],
    ["asIgnored", "I", "", "Ignore"],
    ["layout", "Escape", "", "Leave the layout"],
  ],
};

const ARROWS = ["Left", "Right", "Up", "Down"].map((side) => `Arrow${side} Shift+Arrow${side}`).join(" ");

/** While the arrows move a cross on the scan. @type {KeyGroup} */
export const PEN_KEYS = {
  group: "Pen",
  keys: [
    ["movePen", ARROWS, "", "Move the cross, with Shift faster"],
    ["nextHandle", "Tab Shift+Tab", "", "Next handle"],
    ["pressPen", "Enter Space", "", "Set the point"],
    ["putDown", "Escape Ctrl+Z", "", "Give up"],
    ["zoomIn", "+", "", "Zoom in"],
    ["zoomOut", "-", "", "Zoom out"],
  ],
};

/** A held key repeats only these, so it can never decide on a page that nobody saw. */
export const REPEATING = [
  "lineUp",
  "lineDown",
  "pageBack",
  "pageOn",
  "zoomIn",
  "zoomOut",
  "nextDoubt",
  "previousDoubt",
  "pickUp",
  "pickDown",
  "movePen",
  "moveUp",
  "moveDown",
  "redo",
];

/** @param {KeyboardEvent} event @param {KeyGroup[]} groups The first that has the key counts. @param {boolean} typing */
export function actionOf(event, groups, typing) {
  if (event.isComposing || event.getModifierState("AltGraph")) return undefined;
  const name = nameOf(event);
  const isIn = (/** @type {string} */ names) => Boolean(name) && names.split(" ").includes(name ?? "");
  return groups.flatMap((group) => group.keys).find((key) => isIn(key[2]) || (!typing && isIn(key[1])))?.[0];
}

/** The digit of a key, on layouts that need Shift for digits too. @param {KeyboardEvent} event */
export const digitOf = (event) => Number(/^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1] ?? NaN);

/** @param {KeyboardEvent} event */
export function nameOf(event) {
  const [control, chord] = MAC ? [event.metaKey, event.ctrlKey] : [event.ctrlKey, event.altKey];
  if (MAC ? event.altKey : event.metaKey) return undefined;
  const key = keyOf(event);
  const shift = event.shiftKey && (event.key.length > 1 || control);
  if (chord && key === "Enter") return "Ctrl+Enter";
  return [control && "Ctrl", chord && "Chord", shift && "Shift", key].filter(Boolean).join("+");
}

/** @param {KeyboardEvent} event */
function keyOf(event) {
  const { key, code } = event;
  if (key === " ") return "Space";
  if (key === "=") return "+";
  if (key.length > 1 || "?+-".includes(key)) return key;
  if (digitOf(event) >= 0) return digitOf(event) ? "1–9" : "0";
  // With a Hebrew or Cyrillic layout, the key's position stands for its Latin letter.
  return /[a-z]/i.test(key) ? key.toUpperCase() : code.replace("Key", "");
}

/** A key as people write it. @param {string} name */
export function keyLabel(name) {
  const signs = {
    ArrowUp: "↑",
    ArrowDown: "↓",
    ArrowLeft: "←",
    ArrowRight: "→",
    Escape: "Esc",
    Comma: ",",
    Period: ".",
    Ctrl: CONTROL,
    Chord: CHORD,
  };
  return name.replace(/\w+/g, (part) => Reflect.get(signs, part) ?? part);
}
