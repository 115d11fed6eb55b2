// Takes the engine's reading of a table whose column lines a person moved. No I/O.

import { newId, tidied } from "../layout/layout.js";
import { asRead, isUntouched } from "../layout/readings.js";
import { Axes, boxOf, overlap } from "../layout/shapes.js";
import { cellOf, entriesOf, isRow, layoutOf } from "./entries.js";
import { areLevel, heightOf } from "./frames.js";

/** @import { Layout, Line, Region } from "../layout/layout.js" */
/** @import { Entry } from "./entries.js" */
/** @import { Frame } from "./frames.js" */

const SAME_INK = 0.2; // of two lines' extent

/** With ids that the page has not. @param {Layout} reply @returns {Entry[]} */
function freshEntries(reply) {
  const lines = reply.lines.map((line) => ({ ...asRead(line), id: newId("line"), drawn: true }));
  return entriesOf(tidied({ lines, regions: reply.regions }));
}

/**
 * The engine's rows and headings as well, where nobody has worked on any of it.
 * @param {Layout} layout @param {Frame} frame @param {Layout} reply Of this one table.
 * @returns {Layout}
 */
export function withTableRead(layout, frame, reply) {
  const old = entriesOf(layout);
  const isOwn = (/** @type {Entry} */ entry) => frame.tables.some(({ id }) => id === entry.region.id);
  const others = old.filter((entry) => !isOwn(entry)).flatMap((entry) => entry.lines);
  const own = old.filter(isOwn).flatMap((entry) => entry.lines);
  const ids = new Map(reply.regions.map(({ id }) => [id, newId("region")]));
  const fresh = freshEntries(reply).flatMap((entry) => {
    // What the page has outside the table stays as it is, and does not come a second time.
    const lines = entry.lines.filter((line) => !isAmong(line, others) && (isRow(entry) || isAmong(line, own)));
    const region = isRow(entry)
      ? frame.tables[0]
      : { ...entry.region, id: ids.get(entry.region.id) ?? newId("region") };
    return lines.length ? { region, lines } : [];
  });
  if (!fresh.some(isRow)) return layout;
  const [first, last] = [old.findIndex(isOwn), old.findLastIndex(isOwn)];
  const [table] = frame.tables;
  for (const heading of old.slice(first, last + 1).filter((entry) => !isOwn(entry))) {
    const [line] = heading.lines;
    const below = fresh.findIndex(
      ({ lines }) => line.polygon.length && heightOf(lines[0], table) > heightOf(line, table),
    );
    fresh.splice(below < 0 ? fresh.length : below, 0, heading);
  }
  return layoutOf(first < 0 ? [...old, ...fresh] : old.toSpliced(first, last + 1 - first, ...fresh), layout);
}

/**
 * Only the text of the cells that nobody touched. The rows stay as they are.
 * @param {Layout} layout @param {Frame} frame @param {Layout} reply Of this one table.
 * @param {(line: Line) => boolean} isHeld Even if its text is the engine's.
 * @returns {Layout}
 */
export function withCellsRead(layout, frame, reply, isHeld) {
  const unused = new Set(freshEntries(reply).flatMap((entry) => (isRow(entry) ? entry.lines : [])));
  const entries = entriesOf(layout).map((entry) => {
    if (!frame.tables.some(({ id }) => id === entry.region.id)) return entry;
    const columns = [...new Set(entry.lines.map((line) => line.column))];
    const lines = columns.flatMap((column) => cellRead(entry, column, [...unused], isHeld));
    lines.forEach((line) => unused.delete(line));
    return { ...entry, lines };
  });
  return layoutOf(entries, layout);
}

/**
 * Beside a cell that a person wrote, the new lines must be of the very ink of the old, or a word would be lost or
 * stand twice.
 * @param {Entry} row @param {number} column @param {Line[]} fresh @param {(line: Line) => boolean} isHeld
 */
function cellRead(row, column, fresh, isHeld) {
  const cell = cellOf(row, column);
  const touched = row.lines.filter((line) => isHeld(line) || !isUntouched(line, {}));
  const isSameInk = (/** @type {Line} */ old, /** @type {Line} */ line) =>
    areLevel(old, line, row.region) && overlap(old, line) > 0;
  const lines = fresh.filter((line) => line.column === column && cell.some((old) => isSameInk(old, line)));
  if (cell.some((old) => touched.includes(old) || !isAmong(old, lines))) return cell;
  const [before, after] = [cell, lines].map((own) => boxOf(own.flatMap((line) => line.polygon)));
  const slack = new Axes(cell[0]).height;
  const isKept = (/** @type {number} */ side, /** @type {"left" | "right"} */ end) =>
    !touched.some((line) => line.column === column + side) || Math.abs(before[end] - after[end]) < slack;
  return isKept(-1, "left") && isKept(1, "right") ? lines : cell;
}

/** @param {Line} line @param {Line[]} lines */
const isAmong = (line, lines) => lines.some((other) => overlap(line, other) > SAME_INK);
