// Making a table, and adding, removing and naming its columns. No I/O.

import { newRegion } from "../layout/layout.js";
import { cut, retyped } from "../layout/lines.js";
import { boxOf, centreOf, contains, cornersOf } from "../layout/shapes.js";
import { entriesOf, isRow, isShown, layoutOf } from "./entries.js";
import { cornersRound, edgeBetween, framesOf, outlineBetween } from "./frames.js";
import { closedUp, withEdges } from "./sorting.js";

/** @import { Layout, Line } from "../layout/layout.js" */
/** @import { Frame, Size } from "./frames.js" */

/** As the server calls a column that nobody has named. @param {number} index */
export const unnamed = (index) => `column ${index + 1}`;

/** @param {string} name */
export const isUnnamed = (name) => /^column \d+$/.test(name);

/**
 * Changes each table that has these columns, so that the halves of a spread stay alike.
 * @param {Layout} layout @param {Size} page @param {number} count
 * @param {(layout: Layout, frame: Frame) => Layout} change
 */
function eachAlike(layout, page, count, change) {
  const alike = framesOf(layout, page).filter((frame) => frame.edges.length === count + 1);
  return alike.reduce(change, layout);
}

/** @param {Layout} layout @param {Size} page @param {string[]} names @returns {Layout} */
export function withNames(layout, page, names) {
  return eachAlike(layout, page, names.length, (now, { tables }) => ({
    ...now,
    regions: now.regions.map((region) => {
      const columns = names.map((name, index) => ({ name, border: region.columns[index]?.border ?? [] }));
      return tables.some(({ id }) => id === region.id) ? { ...region, columns } : region;
    }),
  }));
}

/**
 * Parts a column in two.
 * @param {Layout} layout @param {Size} page @param {number} column @param {number} share Of its width, for the left part.
 * @param {string[]} names With the new one's.
 */
export function withColumnAdded(layout, page, column, share, names) {
  return eachAlike(layout, page, names.length - 1, (now, frame) => {
    // It begins with no width at the column's right edge, from where its line is moved like any other.
    const [left, right] = frame.edges.slice(column);
    const edges = frame.edges.toSpliced(column + 1, 0, right);
    const shifted = withColumns(now, frame, (own) => (own > column ? own + 1 : own));
    return withEdges(shifted, { ...frame, edges }, edges.with(column + 1, edgeBetween(left, right, share)), names);
  });
}

/** The columns on either side of an edge become one. @param {Layout} layout @param {Size} page @param {number} edge @param {string[]} names Those that are left. */
export function withEdgeRemoved(layout, page, edge, names) {
  return eachAlike(layout, page, names.length + 1, (now, frame) => {
    const edges = frame.edges.toSpliced(edge, 1);
    const shifted = withColumns(now, frame, (own) => (own >= edge ? own - 1 : own));
    const entries = entriesOf(shifted).map((entry) => {
      if (!frame.tables.some(({ id }) => id === entry.region.id)) return entry;
      const merged = entry.lines.filter((line) => line.column === edge - 1);
      const others = entry.lines.filter((line) => !merged.includes(line));
      return { ...entry, lines: [...others, ...closedUp(merged, entry.region)] };
    });
    return withEdges(layoutOf(entries, now), { ...frame, edges }, edges, names);
  });
}

/** @param {Layout} layout @param {Frame} frame @param {(column: number) => number} columnFor @returns {Layout} */
function withColumns(layout, { tables }, columnFor) {
  const isOwn = (/** @type {Line} */ line) => tables.some(({ id }) => id === line.region);
  return {
    ...layout,
    lines: layout.lines.map((line) => (isOwn(line) ? { ...line, column: columnFor(line.column) } : line)),
  };
}

/** A first table over all the writing, with columns of one width. @param {Layout} layout @param {Size} page @param {string[]} names */
export function withTable(layout, page, names) {
  const entries = entriesOf(layout);
  const lines = entries.filter(isShown).flatMap((entry) => entry.lines);
  const table = newRegion({ kind: "table", columns: names.map((name) => ({ name, border: [] })) });
  if (lines.some((line) => line.polygon.length)) return withTableAt(layout, cornersRound(lines, page), names);
  // Text with no place on the image has only its tabs to go by.
  const rows = entries.map((entry) =>
    isShown(entry) ? { region: table, lines: cutAtTabs(entry.lines[0], 0) } : entry,
  );
  return rows.some(isRow) ? layoutOf(rows, layout) : withTableAt(layout, cornersRound([], page), names);
}

/** @param {Line} line @param {number} column @returns {Line[]} */
function cutAtTabs(line, column) {
  const at = line.text.indexOf("\t");
  if (at < 0) return [{ ...line, column }];
  const [first, rest] = cut(retyped(line, at, at + 1, ""), at, []);
  return [{ ...first, column }, ...cutAtTabs(rest, column + 1)];
}

/** @param {Layout} layout @param {import("../../types.js").Point[]} corners @param {string[]} names @param {number[]} [shares] Where its columns begin. */
function withTableAt(layout, [topLeft, topRight, bottomRight, bottomLeft], names, shares) {
  const starts = shares ?? names.map((_, index) => index / names.length);
  const edges = [...starts, 1].map((share) => edgeBetween([topLeft, bottomLeft], [topRight, bottomRight], share));
  return withEdges(layout, { tables: [newRegion({ kind: "table" })], edges: [], isGuessed: false }, edges, names);
}

/**
 * The other half of a spread, with columns like the first. A table that covers both halves is parted in the middle.
 * @param {Layout} layout @param {Size} page @param {Frame} frame @param {string[]} names
 */
export function withSecondTable(layout, page, frame, names) {
  const box = boxOf(outlineBetween(frame.edges));
  const { left, right } = box;
  const shares = frame.edges.slice(0, -1).map((edge) => (centreOf(edge).x - left) / (right - left));
  if (Math.max(left, page.width - right) > (right - left) / 2) {
    const side = left < page.width - right ? { left: right, right: page.width } : { left: 0, right: left };
    const room = cornersOf({ ...side, top: box.top, bottom: page.height });
    const beside = layout.lines.filter(({ polygon }) => polygon.length && contains(room, centreOf(polygon)));
    const written = beside.length > 1 ? boxOf(beside.flatMap(({ polygon }) => polygon)) : { ...box, ...side };
    const ends = { left: Math.max(side.left, written.left), right: Math.min(side.right, written.right) };
    return withTableAt(layout, cornersOf({ ...written, ...ends }), names, shares);
  }
  const middle = Math.round((left + right) / 2);
  const halves = [cornersOf({ ...box, right: middle }), cornersOf({ ...box, left: middle })];
  return halves.reduce((now, corners) => withTableAt(now, corners, names, shares), withoutTable(layout, frame));
}

/** Its lines become plain text again. @param {Layout} layout @param {Frame} frame */
export function withoutTable(layout, { tables }) {
  const isOwn = (/** @type {{ id: string }} */ region) => tables.some(({ id }) => id === region.id);
  const region = newRegion({});
  const entries = entriesOf(layout).flatMap((entry) => {
    if (!isOwn(entry.region)) return entry;
    const written = entry.lines.filter((line) => line.text || line.polygon.length);
    return written.map((line) => ({ region, lines: [line] }));
  });
  return layoutOf(entries, { ...layout, regions: layout.regions.filter((other) => !isOwn(other)) });
}
