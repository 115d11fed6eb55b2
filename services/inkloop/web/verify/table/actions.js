// What the keys and buttons do while the grid is shown. An action with a name of the text's takes that one's place.

import { showPalette } from "../dialogs/help.js";
import { digitOf } from "../keys.js";
import { textOf } from "../layout/layout.js";
import { wordIn } from "../layout/spans.js";
import { markActions } from "../text/marks.js";
import { isConfirmed, isRow } from "./entries.js";
import { toNextDoubt, toNextRow } from "./moving.js";
import { asHeading, asRow, joinedToAbove, movedTo, splitAt, withoutRow, withRowAt } from "./rows.js";

/** @import { Actions } from "../actions/index.js" */
/** @import { KeyGroup } from "../keys.js" */
/** @import { CellChoices } from "./choices.js" */
/** @import { Grid } from "./grid.js" */
/** @import { Outcome } from "./rows.js" */

/** @type {KeyGroup} */
export const TABLE_KEYS = {
  group: "In a register’s grid",
  keys: [
    ["nextDoubt", "", "Chord+Q", "Next doubt"],
    ["breakLine", "", "Alt+Enter", "Begin another written line in the cell"],
    ["joinRow", "", "Chord+J", "Join to the row above"],
    ["splitRow", "", "Chord+S", "Split the entry at this written line"],
    ["rowBelow", "", "Chord+O", "New row below"],
    ["rowAbove", "", "Chord+F", "New row above"],
    ["deleteRow", "", "Chord+D", "Delete the row"],
    ["toLeft", "", "Chord+Comma", "Move the selection, or the cell’s text, left"],
    ["toRight", "", "Chord+Period", "Move it right"],
    ["heading", "", "Chord+H", "Make a row a heading, or back"],
  ],
};

/** @param {Grid} grid @returns {Actions} */
export function looking(grid) {
  return {
    lineUp: () => void toNextRow(grid, -1, "start"),
    lineDown: () => void toNextRow(grid, 1, "start"),
    nextDoubt: () => toNextDoubt(grid) || grid.host.say("No more doubts."),
    stopEditing() {
      grid.typing = false;
      grid.focus();
    },
  };
}

/** @param {Grid} grid @param {CellChoices} choices @returns {Actions} */
export function editing(grid, choices) {
  const { host } = grid;

  function startTyping() {
    grid.typing = true;
    grid.focus();
  }

  /** @param {Outcome} outcome @param {string} [done] With it, the caret stays in its written line, wherever that goes. */
  function apply(outcome, done = "") {
    if (typeof outcome === "string") return host.say(outcome);
    const [caret] = grid.selection;
    grid.change(outcome.entries, { place: outcome.place, range: [0, 0] });
    if (caret && done) grid.selectLine(caret.id, caret.start, caret.end);
    host.say(done);
  }

  /** @param {number} at */
  function insert(at) {
    apply(withRowAt(grid.entries, at, grid.table));
    startTyping();
  }

  /** @param {1 | -1} direction */
  function move(direction) {
    const { entries, place, selection, entry } = grid;
    apply(movedTo(entries, place, selection, place.column + direction, grid.widthOf(entry)));
  }

  /** @param {string} text */
  const type = (text) => grid.edit([{ start: grid.range[0], end: grid.range[1], text }], grid.range[0] + text.length);

  /** The cell, as the marks' keys see the text. */
  const cell = {
    element: grid.element,
    get field() {
      return { value: grid.field?.value ?? "" };
    },
    get layout() {
      return grid.cell;
    },
    get selection() {
      return grid.range;
    },
    wordRange: () => (grid.range[0] < grid.range[1] ? grid.range : wordIn(grid.field?.value ?? "", grid.range[0])),
    edit: grid.edit.bind(grid),
    type,
    setEditing: startTyping,
  };

  return {
    ...markActions(cell),
    edit: startTyping,
    confirmLine() {
      const { place, range, entry } = grid;
      const wasVerified = isConfirmed(entry, host.isVerified);
      if (!(wasVerified && grid.typing)) host.confirmLine(entry.lines[0].id);
      grid.goTo(place, range);
      if (isConfirmed(grid.entry, host.isVerified)) toNextRow(grid, 1, "over");
    },
    choose: (event) => event && choices.take(digitOf(event)),
    drop: () => choices.drop(),
    palette: () => showPalette(host.guide, textOf(host.layout), (character) => (startTyping(), type(character))),
    breakLine: () => (startTyping(), grid.breakLine()),
    joinRow: () => apply(joinedToAbove(grid.entries, grid.place), "The rows are joined."),
    splitRow: () => apply(splitAt(grid.entries, grid.place, grid.line), "The entry is split."),
    rowBelow: () => insert(grid.place.entry + 1),
    rowAbove: () => insert(grid.place.entry),
    deleteRow: () => apply(withoutRow(grid.entries, grid.place), "The row is deleted."),
    toLeft: () => move(-1),
    toRight: () => move(1),
    heading() {
      if (isRow(grid.entry))
        apply(asHeading(grid.entries, grid.place), "It is a heading now, and no row of the spreadsheet.");
      else apply(asRow(grid.entries, grid.place, grid.table), "It is a row now.");
    },
  };
}
