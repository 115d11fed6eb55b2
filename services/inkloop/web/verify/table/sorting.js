// Puts a table's lines in their cells when its column lines or its outline move. No I/O.

import { joinedLines } from "../layout/arranging.js";
import { newLine, newRegion } from "../layout/layout.js";
import { cut, retyped } from "../layout/lines.js";
import { isRightToLeft, offsetAt } from "../layout/words.js";
import { isUntouched } from "../layout/readings.js";
import { baselineOf, centreOf, contains } from "../layout/shapes.js";
import { entriesOf, isRow, isShown, layoutOf } from "./entries.js";
import { areLevel, columnAt, heightOf, outlineBetween, xAt } from "./frames.js";

/** @import { Layout, Line, Region } from "../layout/layout.js" */
/** @import { Entry } from "./entries.js" */
/** @import { Edge, Frame } from "./frames.js" */

/**
 * Only what the move concerns changes its cell, so text that a person put in another column stays there.
 * @param {Layout} layout
 * @param {Frame} frame As it is. A new table has no edges yet.
 * @param {Edge[]} edges As they are to be.
 * @param {string[]} names
 * @returns {Layout}
 */
export function withEdges(layout, frame, edges, names) {
  const [before, outline] = [frame.edges.length ? outlineBetween(frame.edges) : [], outlineBetween(edges)];
  const columns = names.map((name, index) => ({ name, border: edges[index] }));
  /** @type {Region[]} */
  const parts = frame.tables.map((table, index) => ({ ...table, columns, polygon: index ? [] : outline, cells: [] }));
  const [table] = parts;
  const moving = { table, from: frame.edges.slice(0, -1), to: edges.slice(0, -1) };
  /** 1 if it has come into the table, and -1 if it has left. @param {Line} line */
  const crossing = (line) => {
    if (!line.polygon.length) return 0;
    return Number(contains(outline, centreOf(line.polygon))) - Number(contains(before, centreOf(line.polygon)));
  };

  /** @type {[Line[], Line[]]} */
  const [come, gone] = [[], []];
  const entries = entriesOf(layout).flatMap((entry) => {
    const region = parts.find(({ id }) => id === entry.region.id);
    if (region) {
      gone.push(...entry.lines.filter((line) => crossing(line) < 0));
      const lines = sortedRow(
        entry.lines.filter((line) => crossing(line) >= 0),
        moving,
      );
      return lines.length ? { region, lines } : [];
    }
    if (isRow(entry) || !isShown(entry) || crossing(entry.lines[0]) <= 0) return entry;
    come.push(...entry.lines);
    return [];
  });
  for (const lines of levels(come, table)) {
    const untabbed = lines.map((line) => ({ ...line, text: line.text.replaceAll("\t", " ") }));
    addRow(entries, sortedRow(untabbed, { ...moving, from: [] }), parts, outline);
  }
  if (!entries.some(({ region }) => parts.includes(region))) addRow(entries, [newLine({})], parts, outline);
  putOutside(entries, gone, parts, outline);
  return layoutOf(entries, {
    ...layout,
    regions: layout.regions.filter(({ id }) => !parts.some((part) => part.id === id)),
  });
}

/** The lines that stand side by side, from the top down. @param {Line[]} lines @param {Region} table */
function levels(lines, table) {
  /** @type {Line[][]} */
  const found = [];
  for (const line of lines.toSorted((a, b) => heightOf(a, table) - heightOf(b, table))) {
    const last = found.at(-1);
    if (last && areLevel(last[0], line, table)) last.push(line);
    else found.push([line]);
  }
  return found.map((level) => level.sort((a, b) => centreOf(a.polygon).x - centreOf(b.polygon).x));
}

/** @param {Entry[]} entries @param {Line[]} lines @param {Region[]} parts @param {Edge} outline */
function addRow(entries, lines, parts, outline) {
  const [table] = parts;
  /** @param {Entry} entry */
  const isHigher = ({ lines: own }) =>
    own.some(
      (line) => line.polygon.length && lines[0].polygon.length && heightOf(line, table) < heightOf(lines[0], table),
    );
  const above = entries.findLastIndex((entry) => parts.includes(entry.region) && isHigher(entry));
  const first = entries.findIndex((entry) => parts.includes(entry.region));
  // A new table follows what stands above it, and the tables on its left.
  const earlier = entries.findLastIndex((entry) => {
    const { x, y } = centreOf(entry.lines.flatMap((line) => line.polygon));
    return isRow(entry) ? x < outline[0].x : y < outline[0].y;
  });
  const at = above >= 0 ? above + 1 : first >= 0 ? first : earlier + 1;
  entries.splice(at, 0, { region: above >= 0 ? entries[above].region : table, lines });
}

/** @param {Entry[]} entries @param {Line[]} lines @param {Region[]} parts @param {Edge} outline */
function putOutside(entries, lines, parts, outline) {
  const bottomOfTop = Math.max(outline[0].y, outline[1].y);
  const [over, under] = [newRegion({ kind: "heading" }), newRegion({ kind: "text" })];
  const isOver = (/** @type {Line} */ line) => centreOf(line.polygon).y < bottomOfTop;
  const isOwn = (/** @type {Entry} */ entry) => parts.includes(entry.region);
  const later = lines.filter((line) => !isOver(line)).map((line) => ({ region: under, lines: [line] }));
  entries.splice(entries.findLastIndex(isOwn) + 1, 0, ...later);
  entries.splice(entries.findIndex(isOwn), 0, ...lines.filter(isOver).map((line) => ({ region: over, lines: [line] })));
}

/** @typedef {{ table: Region, from: Edge[], to: Edge[] }} Moving The columns' left edges. */

/** @param {Line[]} lines @param {Moving} moving */
function sortedRow(lines, moving) {
  const { from, to } = moving;
  const moved = to.filter((edge, index) => index && !isSameLine(edge, from[index]));
  const pieces = lines.flatMap((line) => {
    if (!line.polygon.length) return line;
    const parts = moved.reduce((own, edge) => own.flatMap((part) => cutBy(part, edge)), [line]);
    const centre = centreOf(line.polygon);
    if (parts.length === 1 && from.length && columnAt(from, centre) === columnAt(to, centre)) return line;
    return parts.map((part) => ({
      ...part,
      column: columnAt(to, centreOf(part.polygon.length ? part.polygon : line.polygon)),
    }));
  });
  const changed = new Set(pieces.flatMap((piece) => (lines.includes(piece) ? [] : piece.column)));
  return [...new Set(pieces.map((piece) => piece.column))].flatMap((column) => {
    const cell = pieces.filter((piece) => piece.column === column);
    return changed.has(column) ? closedUp(cell, moving.table) : cell;
  });
}

/** To within rounding, however long each is. @param {Edge} edge @param {Edge | undefined} other */
const isSameLine = (edge, other) => other !== undefined && edge.every(({ x, y }) => Math.abs(xAt(other, y) - x) < 1);

/** At the gap between words that is nearest to the edge. @param {Line} line @param {Edge} edge @returns {Line[]} */
function cutBy(line, edge) {
  if (!line.polygon.length) return [line];
  const baseline = baselineOf(line);
  const [start, end] = [baseline[0], baseline[baseline.length - 1]];
  const share = (xAt(edge, (start.y + end.y) / 2) - start.x) / (end.x - start.x);
  const at = share > 0 && share < 1 ? offsetAt(line, share) : 0;
  if (!line.text.slice(0, at).trim() || !line.text.slice(at).trim()) return [line];
  return cut(line, at, []).map((part) => madeOf(trimmed(part), [line]));
}

/** @param {Line} line */
export function trimmed(line) {
  const { text } = line;
  const front = text.length - text.trimStart().length;
  return retyped(retyped(line, Math.max(front, text.trimEnd().length), text.length, ""), 0, front, "");
}

/** A cell's lines in reading order, with those that stand side by side made one. @param {Line[]} cell @param {Region} table */
export function closedUp(cell, table) {
  if (!cell.every((line) => line.polygon.length)) return cell;
  return levels(cell, table).flatMap((level) => {
    if (level.length === 1) return level;
    const ordered = level.some((line) => isRightToLeft(line.text)) ? level.toReversed() : level;
    const { line } = joinedLines({ lines: ordered, regions: [] }, ordered);
    return line.polygon.length ? madeOf(line, level) : ordered;
  });
}

/**
 * Text that nobody touched is still the engine's. But its outline is now a person's, which a reading with other column
 * lines must not replace.
 * @param {Line} line @param {Line[]} sources @returns {Line}
 */
const madeOf = (line, sources) => ({
  ...line,
  drawn: true,
  given: sources.every((source) => isUntouched(source, {})) ? line.text : undefined,
});
