// What a person does to the grid's rows. Each function gives new entries, or says why there can be none. No I/O.

import { newLine, newRegion } from "../layout/layout.js";
import { cut } from "../layout/lines.js";
import { Axes, centreOf } from "../layout/shapes.js";
import { toUnits } from "../layout/tags.js";
import { typed } from "../layout/typing.js";
import { cellOf, isRow, neighbour } from "./entries.js";
import { areLevel, columnAt, heightOf } from "./frames.js";
import { closedUp, trimmed } from "./sorting.js";

/** @import { Selected } from "../host.js" */
/** @import { Layout, Line, Region } from "../layout/layout.js" */
/** @import { Edit } from "../layout/typing.js" */
/** @import { Entry, Place } from "./entries.js" */
/** @typedef {{ entries: Entry[], place: Place } | string} Outcome */

const NOT_A_ROW = "This line is outside the table. Make it a row first.";

/** A cell is edited as a small page of its own, with a line of text for each written line. @param {Line[]} cell @returns {Layout} */
export const asPage = (cell) => ({
  lines: cell.map((line) => ({ ...line, region: "cell" })),
  regions: [newRegion({ id: "cell" })],
});

/** @param {Entry[]} entries @param {Place} place @param {Edit} edit @returns {Entry[]} */
export function typedIn(entries, { entry, column }, edit) {
  const row = entries[entry];
  const cell = cellOf(row, column);
  const text = isRow(row) ? edit.text.replaceAll("\t", " ") : edit.text;
  const lines = typed(asPage(cell.length ? cell : [newLine({})]), { ...edit, text }).lines;
  if (!isRow(row)) return entries.toSpliced(entry, 1, ...lines.map((line) => ({ region: row.region, lines: [line] })));
  const others = row.lines.filter((line) => !cell.includes(line));
  return entries.with(entry, { ...row, lines: [...others, ...lines.map((line) => ({ ...line, column }))] });
}

/** @param {Entry[]} entries @param {Place} place @returns {Outcome} */
export function joinedToAbove(entries, { entry, column }) {
  const above = neighbour(entries, entry, -1);
  if (!isRow(entries[entry])) return NOT_A_ROW;
  if (above < 0 || !isRow(entries[above])) return "There is no row just above this one.";
  const lines = [...entries[above].lines, ...entries[entry].lines];
  const written = lines.filter((line) => line.text || line.polygon.length);
  const joined = { region: entries[above].region, lines: written.length ? written : lines };
  return { entries: entries.with(above, joined).toSpliced(entry, 1), place: { entry: above, column } };
}

/**
 * A new entry begins with this written line, and takes from the other cells what stands as low.
 * @param {Entry[]} entries @param {Place} place @param {Line | undefined} first @returns {Outcome}
 */
export function splitAt(entries, { entry, column }, first) {
  const row = entries[entry];
  const { region } = row;
  if (!isRow(row)) return NOT_A_ROW;
  const cell = cellOf(row, column);
  const at = first ? cell.indexOf(first) : 0;
  /** @param {Line} line */
  const isLower = (line) => {
    if (line.column === column) return cell.indexOf(line) >= at;
    if (!first?.polygon.length || !line.polygon.length) return false;
    const [top, above] = [heightOf(first, region), cell[at - 1]];
    const step = above?.polygon.length ? top - heightOf(above, region) : new Axes(first).height;
    return step > 1 && heightOf(line, region) > top - step / 2;
  };
  const [upper, lower] = [row.lines.filter((line) => !isLower(line)), row.lines.filter(isLower)];
  if (!upper.length || !lower.length || !(at || first?.polygon.length))
    return "Put the caret in the written line that begins the new entry. Alt+Enter begins a line.";
  const parts = [upper, lower].map((lines) => ({ region, lines }));
  return { entries: entries.toSpliced(entry, 1, ...parts), place: { entry: entry + 1, column } };
}

/** @param {Entry[]} entries @param {number} at @param {Region} table @returns {Outcome} */
export function withRowAt(entries, at, table) {
  const row = { region: table, lines: [newLine({})] };
  return { entries: entries.toSpliced(at, 0, row), place: { entry: at, column: 0 } };
}

/** The only row is emptied instead, so that the table stays. @param {Entry[]} entries @param {Place} place @returns {Outcome} */
export function withoutRow(entries, { entry, column }) {
  const [below, above] = [neighbour(entries, entry, 1), neighbour(entries, entry, -1)];
  if (below < 0 && above < 0) return withRowAt(entries.toSpliced(entry, 1), entry, entries[entry].region);
  return { entries: entries.toSpliced(entry, 1), place: { entry: below < 0 ? above : below - 1, column } };
}

/**
 * Moves what is selected, or else all of the cell. It joins what the other cell has, on the side that it comes from.
 * @param {Entry[]} entries @param {Place} place @param {Selected[]} selection
 * @param {number} to A column. @param {number} count Of columns.
 * @returns {Outcome}
 */
export function movedTo(entries, { entry, column }, selection, to, count) {
  const row = entries[entry];
  if (!isRow(row)) return NOT_A_ROW;
  if (to < 0 || to >= count) return `This is the ${to < 0 ? "first" : "last"} column.`;
  const selected = selection.filter(({ start, end }) => start < end);
  const lines = row.lines.flatMap((line) => {
    if (line.column !== column) return line;
    const part = selected.find(({ id }) => id === line.id);
    return part ? withPartIn(line, part, to) : { ...line, column: selected.length ? column : to };
  });
  const arrived = lines.filter((line) => line.column === to);
  if (!arrived.some((line) => line.text && !row.lines.includes(line))) return "There is no text to move.";
  const concerned = [column, to].flatMap((own) =>
    closedUp(
      lines.filter((line) => line.column === own),
      row.region,
    ),
  );
  // A later reading must not put the words back.
  const placed = concerned.map((line) => ({ ...line, given: undefined }));
  const others = lines.filter((line) => line.column !== column && line.column !== to);
  return { entries: entries.with(entry, { ...row, lines: [...others, ...placed] }), place: { entry, column: to } };
}

/** @param {Line} line @param {Selected} part @param {number} column @returns {Line[]} */
function withPartIn(line, { start, end }, column) {
  const [upTo, after] = cut(line, toUnits(line.text, end), []);
  const [before, part] = cut(upTo, toUnits(line.text, start), []);
  return [before, { ...part, column }, after].filter(({ text }) => text.trim()).map(trimmed);
}

/** Each written line keeps its place, so a row of several becomes several. @param {Entry[]} entries @param {Place} place @returns {Outcome} */
export function asHeading(entries, { entry, column }) {
  const region = newRegion({ kind: "heading" });
  const lines = entries[entry].lines.map((line) => ({ region, lines: [line] }));
  return { entries: entries.toSpliced(entry, 1, ...lines), place: { entry, column } };
}

/**
 * The lines of a heading that stand side by side make one row, each in the column where it stands.
 * @param {Entry[]} entries @param {Place} place @param {Region} table @returns {Outcome}
 */
export function asRow(entries, { entry }, table) {
  const { region, lines: own } = entries[entry];
  /** @param {Entry | undefined} other */
  const isBeside = (other) => other?.region.id === region.id && areLevel(own[0], other.lines[0], table);
  let [first, end] = [entry, entry + 1];
  while (isBeside(entries[first - 1])) first--;
  while (isBeside(entries[end])) end++;
  const borders = table.columns.map((column) => column.border);
  const lines = entries.slice(first, end).map(({ lines: [line] }) => ({
    ...line,
    text: line.text.replaceAll("\t", " "),
    column: line.polygon.length ? columnAt(borders, centreOf(line.polygon)) : 0,
  }));
  const place = { entry: first, column: lines[entry - first].column };
  return { entries: entries.toSpliced(first, end - first, { region: table, lines }), place };
}
