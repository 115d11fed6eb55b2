// Outlines and baselines, at any angle.

/** @import { Point } from "../../types.js" */
/** @typedef {{ polygon: Point[], baseline: Point[] }} Shape */
/** @typedef {{ left: number, top: number, right: number, bottom: number }} Box */

const WIDEST_GAP = 5; // in line heights. A wider one may hold writing that has no outline.
const BASELINE_DEPTH = 0.75; // of a line's height, where only its outline is known

/** @param {Point} a @param {Point} b */
export const distance = (a, b) => Math.hypot(b.x - a.x, b.y - a.y);

/** @param {Point} a @param {Point} b @param {number} share */
export const between = (a, b, share) => ({ x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share });

/** @param {Point} point */
export const rounded = ({ x, y }) => ({ x: Math.round(x) || 0, y: Math.round(y) || 0 });

/** @param {Point[]} points @returns {Box} */
export function boxOf(points) {
  const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const { x, y } of points) {
    box.left = Math.min(box.left, x);
    box.top = Math.min(box.top, y);
    box.right = Math.max(box.right, x);
    box.bottom = Math.max(box.bottom, y);
  }
  return box;
}

/** @param {Box} box */
export const cornersOf = ({ left, top, right, bottom }) => [
  { x: left, y: top },
  { x: right, y: top },
  { x: right, y: bottom },
  { x: left, y: bottom },
];

/** @param {Point[]} points */
export function centreOf(points) {
  const { left, top, right, bottom } = boxOf(points);
  return { x: (left + right) / 2, y: (top + bottom) / 2 };
}

/** In whole pixels. One of fewer than three points is none. @param {Point[]} points */
export function outlineOf(points) {
  const whole = points.map(rounded).filter((point, index, all) => distance(point, all[(index + 1) % all.length]));
  return new Set(whole.map(({ x, y }) => `${x},${y}`)).size < 3 ? [] : whole;
}

/** Its own, or else a guess from its outline. @param {Shape} shape */
export function baselineOf({ polygon, baseline }) {
  if (baseline.length > 1 && distance(baseline[0], baseline[baseline.length - 1])) return baseline;
  const { left, top, right, bottom } = boxOf(polygon);
  const y = top + (bottom - top) * BASELINE_DEPTH;
  return [
    { x: left, y },
    { x: Math.max(right, left + 1), y },
  ];
}

/** A line's own coordinates: x along its writing from the baseline's start, and y downwards from the baseline. */
export class Axes {
  /** @param {Shape} shape */
  constructor(shape) {
    const baseline = baselineOf(shape);
    const last = baseline[baseline.length - 1];
    this.origin = baseline[0];
    this.length = distance(this.origin, last);
    this.angle = Math.atan2(last.y - this.origin.y, last.x - this.origin.x);
    this.box = boxOf((shape.polygon.length ? shape.polygon : baseline).map(this.of));
    this.height = this.box.bottom - this.box.top;
  }

  /** @param {Point} point On the image. */
  of = ({ x, y }) => turned({ x: x - this.origin.x, y: y - this.origin.y }, -this.angle);

  /** @param {Point} point */
  onImage = (point) => {
    const { x, y } = turned(point, this.angle);
    return { x: x + this.origin.x, y: y + this.origin.y };
  };

  /** Whether the other runs the same way, within 20 degrees. @param {Axes} other */
  isParallelTo(other) {
    return Math.cos(this.angle - other.angle) > 0.94;
  }
}

/** @param {Point} point @param {number} angle */
const turned = ({ x, y }, angle) => ({
  x: x * Math.cos(angle) - y * Math.sin(angle),
  y: x * Math.sin(angle) + y * Math.cos(angle),
});

/** @param {Point[]} polygon @returns {[Point, Point][]} */
const edgesOf = (polygon) => polygon.map((point, index) => [point, polygon[(index + 1) % polygon.length]]);

/** Where an outline crosses the upright line at `x`. @param {Point[]} polygon @param {number} x */
function crossings(polygon, x) {
  return edgesOf(polygon).flatMap(([a, b]) => (a.x <= x === b.x <= x ? [] : between(a, b, (x - a.x) / (b.x - a.x)).y));
}

/** @param {Point[]} polygon @param {Point} point */
export const contains = (polygon, { x, y }) => crossings(polygon, x).filter((at) => at < y).length % 2 === 1;

/** @param {Shape} shape @param {Point} point */
export function distanceTo(shape, point) {
  const axes = new Axes(shape);
  const { x, y } = axes.of(point);
  const { left, top, right, bottom } = axes.box;
  return Math.hypot(Math.max(0, left - x, x - right), y - (top + bottom) / 2);
}

/** The one that the point is in, or else the nearest. @template {Shape} Line @param {Line[]} lines @param {Point} point @returns {Line | undefined} */
export function lineNear(lines, point) {
  const placed = lines.filter((line) => line.polygon.length);
  const around = placed.filter((line) => contains(line.polygon, point));
  const candidates = around.length ? around : placed;
  const distances = candidates.map((line) => distanceTo(line, point));
  return candidates[distances.indexOf(Math.min(...distances))];
}

/** For each of the others, the share of its and the line's extent that is common to both. @param {Shape} line @param {Shape[]} others */
export function overlaps(line, others) {
  const { box: ours, of } = new Axes(line);
  const upright = boxOf(line.polygon);
  /** @param {Box} a @param {Box} b */
  const common = (a, b) =>
    Math.max(0, Math.min(a.right, b.right) - Math.max(a.left, b.left)) *
    Math.max(0, Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top));
  return others.map(({ polygon }) => {
    if (!polygon.length || !common(upright, boxOf(polygon))) return 0;
    const theirs = boxOf(polygon.map(of));
    return common(ours, theirs) / (common(ours, ours) + common(theirs, theirs) - common(ours, theirs) || 1);
  });
}

/** @param {Shape} a @param {Shape} b */
export const overlap = (a, b) => (a.polygon.length ? overlaps(a, [b])[0] : 0);

/** An outline that follows a baseline. @param {Point[]} baseline @param {number} above @param {number} below @returns {Shape} */
export function band(baseline, above, below) {
  const { of, onImage } = new Axes({ baseline, polygon: [] });
  const shifted = (/** @type {number} */ down) => baseline.map(of).map(({ x, y }) => onImage({ x, y: y + down }));
  return { baseline: baseline.map(rounded), polygon: outlineOf([...shifted(-above), ...shifted(below).reverse()]) };
}

/** Its left and right part. @param {Shape} shape @param {number} share Of the way along its baseline. @returns {Shape[]} */
export function cutShape(shape, share) {
  if (!shape.polygon.length) return [-1, 1].map(() => ({ polygon: [], baseline: [] }));
  const { of, onImage, length } = new Axes(shape);
  const at = length * share;
  return [-1, 1].map((side) => {
    const isKept = (/** @type {Point} */ point) => (point.x - at) * side >= 0;
    /** @param {[Point, Point]} edge */
    const clip = ([a, b]) => [
      ...(isKept(a) ? [a] : []),
      ...(isKept(a) === isKept(b) ? [] : [between(a, b, (at - a.x) / (b.x - a.x))]),
    ];
    const polygon = outlineOf(edgesOf(shape.polygon.map(of)).flatMap(clip).map(onImage));
    const path = shape.baseline.map(of);
    const baseline = [...edgesOf(path).slice(0, -1).flatMap(clip), ...path.slice(-1).filter(isKept)];
    return { polygon, baseline: polygon.length ? baseline.map(onImage).map(rounded) : [] };
  });
}

/**
 * One outline for two, if the right one goes on where the left one ends and no other line lies between them.
 * @param {Shape} left @param {Shape} right @param {Shape[]} others
 * @returns {Shape | undefined}
 */
export function joinShapes(left, right, others) {
  if (!left.polygon.length || !right.polygon.length) return undefined;
  const [first, second] = [new Axes(left), new Axes(right)];
  const axes = first.length > second.length ? first : second; // a short line's angle says little
  const height = Math.max(first.height, second.height);
  if (!first.isParallelTo(second) && Math.min(first.length, second.length) > 2 * height) return undefined;
  const end = axes.of(first.onImage({ x: first.length, y: 0 }));
  const start = axes.of(second.origin);
  const overrun = Math.min(height, first.length, second.length) / 2;
  if (start.x > end.x + WIDEST_GAP * height) return undefined;
  if (start.x < end.x - overrun || Math.abs(start.y - end.y) > height / 2) return undefined;
  const gap = cornersOf({
    left: end.x,
    right: Math.max(end.x, start.x),
    top: end.y - height * BASELINE_DEPTH,
    bottom: end.y,
  });
  if (others.some(({ polygon }) => polygon.length && contains(gap, axes.of(centreOf(polygon))))) return undefined;
  const polygon = outlineOf(envelope([left, right].map((shape) => shape.polygon.map(axes.of))).map(axes.onImage));
  const onward = right.baseline.filter((point) => axes.of(point).x > end.x);
  return { polygon, baseline: left.baseline.length && onward.length ? [...left.baseline, ...onward] : [] };
}

/** The corners of the upper edges from left to right, and those of the lower ones back. @param {Point[][]} polygons */
function envelope(polygons) {
  const NEAR = 0.01;
  const corners = polygons.flat().sort((a, b) => a.x - b.x);
  const edge = (/** @type {number} */ side) =>
    corners.filter(({ x, y }) => {
      const others = polygons.flatMap((polygon) => [...crossings(polygon, x - NEAR), ...crossings(polygon, x + NEAR)]);
      return others.every((other) => (other - y) * side < 1);
    });
  return [...edge(-1), ...edge(1).reverse()];
}
