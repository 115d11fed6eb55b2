// Where a page's tables and their column lines are on the image. No I/O.

import { Axes, between, boxOf, centreOf, cornersOf, rounded } from "../layout/shapes.js";

/** @import { Point } from "../../types.js" */
/** @import { Layout, Line, Region } from "../layout/layout.js" */
/** @typedef {Point[]} Edge From top to bottom. */
/** @typedef {{ width: number, height: number }} Size */
/**
 * @typedef {object} Frame One table as the eye sees it.
 * @property {Region[]} tables Its parts, between which headings stand.
 * @property {Edge[]} edges Each column's left one, and then the table's right one.
 * @property {boolean} isGuessed The page does not say where its columns are.
 */

const IN_LINE = 0.01; // of the page's width: how far apart the column lines of one table's parts may be
const NARROWEST = 0.004; // likewise, of a column

/** @param {Layout} layout @param {Region} table */
export function columnCount(layout, table) {
  const own = layout.lines.filter((line) => line.region === table.id);
  return own.reduce((count, line) => Math.max(count, line.column + 1), Math.max(1, table.columns.length));
}

/** @param {Edge} edge @param {number} y */
export function xAt(edge, y) {
  const below = edge.findIndex((point, index) => index && (point.y >= y || index === edge.length - 1));
  const [a, b] = [edge[Math.max(0, below - 1)], edge[Math.max(0, below)]];
  return between(a, b, (y - a.y) / (b.y - a.y || 1)).x;
}

/** @param {Edge[]} borders Each column's left edge, where known. @param {Point} point */
export const columnAt = (borders, { x, y }) =>
  Math.max(
    0,
    borders.findLastIndex((border) => border.length && xAt(border, y) <= x),
  );

/** @param {Edge[]} edges */
export const outlineBetween = (edges) => [edges[0][0], ...edges[edges.length - 1], ...edges[0].slice(1).reverse()];

/** How far down a line stands, were the table upright. @param {Line} line @param {Region} table */
export function heightOf(line, table) {
  const border = table.columns.findLast((column) => column.border.length > 1)?.border;
  const lean = border ? xAt(border, border[0].y + 1) - border[0].x : 0;
  const { x, y } = centreOf(line.baseline.length ? line.baseline : line.polygon);
  return y + lean * x;
}

/** Whether two lines stand side by side. @param {Line} a @param {Line} b @param {Region} table */
export function areLevel(a, b, table) {
  if (!a.polygon.length || !b.polygon.length) return false;
  return Math.abs(heightOf(a, table) - heightOf(b, table)) < Math.min(new Axes(a).height, new Axes(b).height) * 0.4;
}

/** @param {Layout} layout @param {Size} page @returns {Frame[]} */
export function framesOf(layout, page) {
  /** @type {Region[][]} */
  const groups = [];
  for (const table of layout.regions.filter((region) => region.kind === "table")) {
    const group = groups.find(([first]) => areInLine(first, table, page));
    if (group) group.push(table);
    else groups.push([table]);
  }
  return groups.map((tables) => frameOf(tables, layout, page));
}

/** @param {Region} first @param {Region} next @param {Size} page */
function areInLine(first, next, page) {
  if (JSON.stringify(first.columns) === JSON.stringify(next.columns) && !next.polygon.length) return true;
  if (first.columns.length !== next.columns.length || first.columns.length < 2) return false;
  return next.columns.slice(1).every(({ border: [top] }, index) => {
    const { border } = first.columns[index + 1];
    return top && border.length && Math.abs(xAt(border, top.y) - top.x) < IN_LINE * page.width;
  });
}

/** @param {Region[]} tables @param {Layout} layout @param {Size} page @returns {Frame} */
function frameOf(tables, layout, page) {
  const lines = layout.lines.filter((line) => line.polygon.length && tables.some(({ id }) => id === line.region));
  const count = Math.max(...tables.map((table) => columnCount(layout, table)));
  const drawn = tables.flatMap((table) => table.polygon);
  const [topLeft, topRight, bottomRight, bottomLeft] = drawn.length ? cornersAmong(drawn) : cornersRound(lines, page);
  const borders = Array.from({ length: count }, (_, index) =>
    tables.flatMap((table) => table.columns[index]?.border ?? []),
  );

  /** @type {(Edge | undefined)[]} */
  const known = borders.map((border, index) => {
    if (border.length) return border;
    if (!index) return [topLeft, bottomLeft];
    const lefts = lines.filter((line) => line.column === index).map((line) => boxOf(line.polygon).left);
    return lefts.length ? [topLeft, bottomLeft].map(({ y }) => ({ x: Math.min(...lefts), y })) : undefined;
  });
  known.push([topRight, bottomRight]);
  const edges = known.map((edge, index) => {
    if (edge) return edge;
    const left = known.findLastIndex((other, at) => other && at < index);
    const right = known.findIndex((other, at) => other && at > index);
    const at = (/** @type {number} */ side, /** @type {number} */ y) => ({ x: xAt(known[side] ?? [], y), y });
    return [topLeft, bottomLeft].map(({ y }) => between(at(left, y), at(right, y), (index - left) / (right - left)));
  });
  const outer = edges.with(0, stretched(edges[0], topLeft.y, bottomLeft.y));
  return { tables, edges: fitted(outer), isGuessed: borders.slice(1).some((border) => !border.length) };
}

/** Clockwise from the top left. @param {Point[]} points */
function cornersAmong(points) {
  const furthest = (/** @type {number} */ right, /** @type {number} */ down) =>
    points.reduce((a, b) => ((b.x - a.x) * right + (b.y - a.y) * down > 0 ? b : a));
  return [furthest(-1, -1), furthest(1, -1), furthest(1, 1), furthest(-1, 1)];
}

/** Of the box round some lines, or else of the page. @param {Line[]} lines @param {Size} page */
export function cornersRound(lines, { width, height }) {
  const points = lines.flatMap((line) => line.polygon);
  return cornersOf(points.length ? boxOf(points) : { left: 0, top: 0, right: width, bottom: height });
}

/** @param {Edge} edge @param {number} top @param {number} bottom @returns {Edge} */
function stretched(edge, top, bottom) {
  const inner = edge.slice(1, -1).filter(({ y }) => y > top && y < bottom);
  const ordered = edge.toSorted((a, b) => a.y - b.y);
  return [
    { x: xAt(ordered, top), y: top },
    ...inner.sort((a, b) => a.y - b.y),
    { x: xAt(ordered, bottom), y: bottom },
  ].map(rounded);
}

/** The column lines run from the table's top to its bottom, which its outer edges give. @param {Edge[]} edges */
export function fitted(edges) {
  const [left, right] = [edges[0], edges[edges.length - 1]];
  return edges.map((edge) => {
    if (edge === left || edge === right) return edge.map(rounded);
    const [top, bottom] = [0, -1].map((end) => {
      const [a, b, own] = [left, right, edge].map((points) => points.at(end) ?? points[0]);
      return between(a, b, (own.x - a.x) / (b.x - a.x || 1)).y;
    });
    return stretched(edge, top, bottom);
  });
}

/** An edge that lies a share of the way from one to another. @param {Edge} left @param {Edge} right @param {number} share */
export const edgeBetween = (left, right, share) =>
  [0, -1].map((end) => rounded(between(left.at(end) ?? left[0], right.at(end) ?? right[0], share)));

/**
 * Moves an edge, or one of its ends, as far as its neighbours and the page let it. Only a corner goes up or down.
 * @param {Edge[]} edges @param {number} index @param {"top" | "whole" | "bottom"} part @param {Point} by @param {Size} page
 */
export function withEdgeMoved(edges, index, part, by, page) {
  const edge = edges[index];
  const [top, bottom] = [edge[0].y, edge[edge.length - 1].y];
  const gap = Math.max(1, NARROWEST * page.width);
  const isCorner = part !== "whole" && (index === 0 || index === edges.length - 1);
  const [highest, lowest] = part === "top" ? [-top, bottom - top - gap] : [top - bottom + gap, page.height - bottom];
  const down = isCorner ? Math.max(highest, Math.min(by.y, lowest)) : 0;
  const moved = edge.map(({ x, y }) => {
    const depth = (y - top) / (bottom - top || 1);
    const share = { top: 1 - depth, whole: 1, bottom: depth }[part];
    const least = index ? xAt(edges[index - 1], y) + gap : 0;
    const most = edges[index + 1] ? xAt(edges[index + 1], y) - gap : page.width;
    return { x: Math.max(least, Math.min(x + by.x * share, most)), y: y + down * share };
  });
  return fitted(edges.with(index, moved));
}
