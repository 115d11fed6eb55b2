// Outlines of lines on the page image.

/** @import { Point } from "../../types.js" */

/** @param {Point[]} polygon */
export function boxOf(polygon) {
  const [xs, ys] = [polygon.map((point) => point.x), polygon.map((point) => point.y)];
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return new DOMRect(left, top, Math.max(...xs) - left || 1, Math.max(...ys) - top || 1);
}

/** The share of two boxes that is common to both. @param {DOMRect} a @param {DOMRect} b */
function overlap(a, b) {
  const width = Math.max(0, Math.min(a.right, b.right) - Math.max(a.left, b.left));
  const height = Math.max(0, Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top));
  return (width * height) / (a.width * a.height + b.width * b.height - width * height);
}

/** The index of the line that lies where `polygon` does, or -1. @param {{ polygon: Point[] }[]} lines @param {Point[]} polygon */
export function lineInPlace(lines, polygon) {
  const box = boxOf(polygon);
  const shares = lines.map((line) => (line.polygon.length ? overlap(boxOf(line.polygon), box) : 0));
  return shares.indexOf(Math.max(0.5, ...shares));
}

/** The index of the line nearest to a point, or -1. @param {{ polygon: Point[] }[]} lines @param {Point} point */
export function lineNear(lines, { x, y }) {
  const distances = lines.map(({ polygon }) => {
    if (!polygon.length) return Infinity;
    const box = boxOf(polygon);
    return Math.hypot(Math.max(0, box.left - x, x - box.right), y - box.top - box.height / 2);
  });
  return distances.indexOf(Math.min(Number.MAX_VALUE, ...distances));
}
