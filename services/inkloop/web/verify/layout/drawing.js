// Lines that a person draws or reshapes, and their place in the reading order.

import { byRegion, inRegion, newRegion, regionOf, tidied } from "./layout.js";
import { isRightToLeft } from "./words.js";
import {
  Axes,
  band,
  baselineOf,
  boxOf,
  centreOf,
  contains,
  cornersOf,
  distance,
  lineNear,
  outlineOf,
} from "./shapes.js";

/** @import { Point } from "../../types.js" */
/** @import { Group, Layout, Line } from "./layout.js" */
/** @import { Shape } from "./shapes.js" */
/** @typedef {{ width: number, height: number }} Size */

const LINES_ON_A_PAGE = 40; // where there are none to go by
const LEAST_HEIGHT = 2;

/** @param {Layout} layout @param {Size} page */
export function usualHeight(layout, page) {
  const heights = layout.lines.flatMap((line) => (line.polygon.length ? new Axes(line).height : []));
  return heights.sort((a, b) => a - b)[heights.length >> 1] ?? page.height / LINES_ON_A_PAGE;
}

/** The outline of a stroke that nothing has read. @param {Point[]} stroke @param {number} height */
export function bandRound(stroke, height) {
  const isBackwards = Math.cos(new Axes({ baseline: stroke, polygon: [] }).angle) < -0.2;
  return band(isBackwards ? stroke.toReversed() : stroke, height * 0.65, height * 0.45);
}

/** @param {Point} point @param {Size} page */
export const onPage = ({ x, y }, { width, height }) => ({
  x: Math.max(0, Math.min(x, width)),
  y: Math.max(0, Math.min(y, height)),
});

/** @param {Shape} shape @param {Size} page @returns {Shape} */
export function shapeOnPage({ polygon, baseline }, page) {
  const outline = outlineOf(polygon.map((point) => onPage(point, page)));
  return { polygon: outline, baseline: outline.length ? baseline.map((point) => onPage(point, page)) : [] };
}

/** The start and end of its baseline, and the middle of its top and bottom. @param {Shape} shape */
export function handlesOf(shape) {
  const baseline = baselineOf(shape);
  const { onImage, length, box } = new Axes(shape);
  const middles = [box.top, box.bottom].map((y) => onImage({ x: length / 2, y }));
  return [baseline[0], baseline[baseline.length - 1], ...middles];
}

/** @param {Shape} shape @param {number} handle As in `handlesOf`. @param {Point} to @returns {Shape} */
export function dragged(shape, handle, to) {
  const { of, box } = new Axes(shape);
  const baseline = baselineOf(shape);
  const depths = baseline.map((point) => of(point).y);
  // A band follows the baseline's curve, so the curve is no part of its height.
  const above = Math.max(LEAST_HEIGHT, Math.min(...depths) - box.top + (handle === 2 ? box.top - of(to).y : 0));
  const below = Math.max(0, box.bottom - Math.max(...depths) + (handle === 3 ? of(to).y - box.bottom : 0));
  if (handle > 1) return band(baseline, above, below);
  const inner = baseline.slice(1, -1).filter((point) => (of(point).x - of(to).x) * (handle ? -1 : 1) > above);
  const path = handle ? [baseline[0], ...inner, to] : [to, ...inner, baseline[baseline.length - 1]];
  return distance(path[0], path[path.length - 1]) < LEAST_HEIGHT ? shape : band(path, above, below);
}

/** Its own outline, or else the box round its lines. @param {Group} group */
export function outlineOfRegion({ region, lines }) {
  const points = lines.flatMap((line) => line.polygon);
  return region.polygon.length || !points.length ? region.polygon : cornersOf(boxOf(points));
}

/** Moves a corner. An upright box stays one. @param {Point[]} polygon @param {number} corner @param {Point} to */
export function cornerDragged(polygon, corner, to) {
  const from = polygon[corner];
  const isBox = polygon.length === 4 && new Set(polygon.flatMap(({ x, y }) => [`x${x}`, `y${y}`])).size === 4;
  if (!isBox) return polygon.with(corner, to);
  return polygon.map(({ x, y }) => ({ x: x === from.x ? to.x : x, y: y === from.y ? to.y : y }));
}

/**
 * Among the lines that run its way, it goes beside the nearest. Writing that stands apart becomes a region of its own.
 * @param {Layout} layout @param {Line} line
 * @returns {Layout}
 */
export function inserted(layout, line) {
  const groups = byRegion(layout).filter(({ region }) => region.kind !== "ignored");
  const placed = groups.flatMap(({ lines }) => lines.filter(({ polygon }) => polygon.length));
  const [axes, centre] = [new Axes(line), centreOf(line.polygon)];
  const table = groups.find((group) => group.region.kind === "table" && contains(outlineOfRegion(group), centre));
  const inCell = table && insertedInTable(layout, table, line);
  if (inCell) return inCell;

  const neighbours = groups.flatMap(({ region, lines }) => {
    const parallel = lines.filter((own) => own.polygon.length && axes.isParallelTo(new Axes(own)));
    const { left, right } = boxOf(parallel.flatMap((own) => own.polygon.map(axes.of)));
    const reach = region.kind === "text" ? axes.height / 2 : 0;
    return region.kind !== "table" && left - reach < axes.length && right + reach > 0 ? parallel : [];
  });
  const neighbour = lineNear(neighbours, centre);
  if (neighbour) {
    const row = layout.lines.filter((own) => own.region === neighbour.region && levelOf(own, neighbour) === 0);
    const at = levelOf(line, neighbour) ? row : [neighbour];
    const index = comesAfter(line, neighbour)
      ? layout.lines.indexOf(at[at.length - 1]) + 1
      : layout.lines.indexOf(at[0]);
    return { ...layout, lines: layout.lines.toSpliced(index, 0, inRegion(line, neighbour.region)) };
  }

  const nearest = lineNear(placed, centre);
  const own = layout.lines.filter((other) => other.region === nearest?.region && other.polygon.length);
  const isAbove = nearest && own.every((other) => levelOf(line, other) < 0);
  const first = layout.lines.findIndex((other) => other.region === nearest?.region);
  const last = layout.lines.findLastIndex((other) => !nearest || other.region === nearest.region);
  const isBeside = nearest && regionOf(layout, nearest).kind !== "table";
  const region = newRegion({ kind: isBeside ? "margin" : "text" });
  const lines = layout.lines.toSpliced(isAbove ? first : last + 1, 0, inRegion(line, region.id));
  return tidied({ lines, regions: [...layout.regions, region] });
}

/** -1 above the other, 1 below it, and 0 level with it. @param {Line} line @param {Line} other */
function levelOf(line, other) {
  if (!line.polygon.length) return NaN;
  const { of, box, height } = new Axes(other);
  const down = of(centreOf(line.polygon)).y - (box.top + box.bottom) / 2;
  return Math.abs(down) < height / 3 ? 0 : Math.sign(down);
}

/** @param {Line} line @param {Line} other */
function comesAfter(line, other) {
  const { of, length } = new Axes(other);
  const isOnRight = of(centreOf(line.polygon)).x > length / 2;
  return levelOf(line, other) ? levelOf(line, other) > 0 : isOnRight !== isRightToLeft(other.text);
}

/** @param {Layout} layout @param {Group} table @param {Line} line @returns {Layout | undefined} */
function insertedInTable(layout, { region, lines }, line) {
  const centre = centreOf(line.polygon);
  const placed = lines.filter(({ polygon }) => polygon.length);
  /** @param {"x" | "y"} along */
  const nearest = (along) => {
    const apart = (/** @type {Line} */ own) => Math.abs(centreOf(own.polygon)[along] - centre[along]);
    return placed.toSorted((a, b) => apart(a) - apart(b))[0];
  };
  if (!placed.length) return undefined;
  const { row } = nearest("y");
  const byBorder = region.columns.findLastIndex(({ border }) => border.length && borderAt(border, centre.y) < centre.x);
  const column = byBorder >= 0 ? byBorder : region.columns[1]?.border.length ? 0 : nearest("x").column;
  const earlier = lines.filter(
    (own) => (own.row - row || own.column - column || (own.polygon.length && comesAfter(line, own) ? -1 : 1)) < 0,
  );
  const cell = { ...inRegion(line, region.id), row, column, text: line.text.replaceAll("\t", " ") };
  return { ...layout, lines: layout.lines.toSpliced(layout.lines.indexOf(lines[0]) + earlier.length, 0, cell) };
}

/** @param {Point[]} border @param {number} y */
function borderAt(border, y) {
  const [top, bottom] = [border[0], border[border.length - 1]];
  return top.x + ((bottom.x - top.x) * (y - top.y)) / (bottom.y - top.y || 1);
}
