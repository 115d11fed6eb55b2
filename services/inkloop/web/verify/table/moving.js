// Where the keys take the caret in the grid.

import { nameOf } from "../keys.js";
import { cellOf, isShown, neighbour } from "./entries.js";

/** @import { Place } from "./entries.js" */
/** @import { Grid } from "./grid.js" */

/** Every cell, in reading order. @param {Grid} grid @returns {Place[]} */
function placesOf({ entries, widthOf }) {
  return entries.flatMap((own, entry) =>
    Array.from({ length: isShown(own) ? widthOf(own) : 0 }, (_, column) => ({ entry, column })),
  );
}

/** @param {Grid} grid @param {Place[]} places */
function indexIn({ place, entry: own, widthOf }, places) {
  return places.findIndex(
    ({ entry, column }) => entry === place.entry && column === Math.min(place.column, widthOf(own) - 1),
  );
}

/**
 * Typing replaces what is selected, as in a spreadsheet. Of several written lines only the first is, so that the
 * others keep their places.
 * @param {Grid} grid @param {Place} place @param {"over" | "start" | "end"} how
 */
function arrive(grid, place, how) {
  const texts = cellOf(grid.entries[place.entry], place.column).map((line) => line.text);
  const end = { over: texts[0]?.length ?? 0, start: 0, end: texts.join("\n").length }[how];
  grid.goTo(place, [how === "end" ? end : 0, end]);
}

/** Says whether there was one. @param {Grid} grid @param {1 | -1} direction @param {"over" | "start" | "end"} how */
function toNextCell(grid, direction, how) {
  const places = placesOf(grid);
  const next = places[indexIn(grid, places) + direction];
  if (next) arrive(grid, next, how);
  return Boolean(next);
}

/** Likewise. @param {Grid} grid @param {1 | -1} direction @param {"over" | "start" | "end"} how */
export function toNextRow(grid, direction, how) {
  const entry = neighbour(grid.entries, grid.place.entry, direction);
  if (entry >= 0) arrive(grid, { entry, column: grid.place.column }, how);
  return entry >= 0;
}

/** After the last comes the first. Says whether there is any. @param {Grid} grid */
export function toNextDoubt(grid) {
  const places = placesOf(grid);
  const here = indexIn(grid, places);
  const doubts = places.flatMap((place, index) => grid.doubtsAt(place).map((doubt) => ({ place, index, doubt })));
  const next = doubts.find(({ index, doubt }) => (index - here || doubt.start - grid.range[1]) >= 0) ?? doubts.at(0);
  if (!next) return false;
  grid.typing = true;
  grid.goTo(next.place, [next.doubt.start, next.doubt.start + next.doubt.word.length]);
  grid.focus();
  return true;
}

/** Says whether it took the key. The caret never leaves the cells, or the next letters would be commands. @param {Grid} grid @param {KeyboardEvent} event */
export function followKey(grid, event) {
  const { field, host } = grid;
  const name = event.isComposing ? "" : nameOf(event);
  if (event.target === grid.element) return name === "Tab" && toNextDoubt(grid);
  if (!field || event.target !== field) return false;
  const [start, end] = grid.range;
  const { value } = field;
  const [back, on] = field.matches(":dir(rtl)") ? ["ArrowRight", "ArrowLeft"] : ["ArrowLeft", "ArrowRight"];
  const isWrapped = [...(grid.sheet.cellAt(grid.place)?.copy.children ?? [])].some(
    (line) => line.clientHeight > 1.5 * parseFloat(getComputedStyle(line).lineHeight),
  );
  if (event.altKey && event.key === "Enter") {
    grid.breakLine(); // as in a spreadsheet
  } else if (name === "Tab" || name === "Enter") {
    const hasMoved = name === "Tab" ? toNextCell(grid, 1, "over") : toNextRow(grid, 1, "over");
    host.say(hasMoved ? "" : "This is the last row.");
  } else if (name === "Shift+Tab") toNextCell(grid, -1, "over");
  else if (name === back && end === 0) toNextCell(grid, -1, "end");
  else if (name === on && start === value.length) toNextCell(grid, 1, "start");
  else if (name === "ArrowUp" && (isWrapped ? start === 0 : !value.slice(0, start).includes("\n")))
    toNextRow(grid, -1, "start");
  else if (name === "ArrowDown" && (isWrapped ? end === value.length : !value.includes("\n", end)))
    toNextRow(grid, 1, "end");
  else return false;
  return true;
}
