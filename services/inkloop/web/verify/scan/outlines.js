// What is drawn over the scan: ignored lines always, and with the layout tools every line, region and handle.

import { fill, svg } from "../../dom.js";
import { outlineOfRegion } from "../layout/drawing.js";
import { byRegion } from "../layout/layout.js";
import { baselineOf, boxOf } from "../layout/shapes.js";
import { rowsOf } from "../layout/spans.js";

/** @import { Point } from "../../types.js" */
/** @import { Layout } from "../layout/layout.js" */

/**
 * @typedef {object} Scene
 * @property {Layout} layout
 * @property {boolean} showsAll
 * @property {string[]} picked The ids of lines, and maybe of a region.
 * @property {Point[]} handles
 * @property {Point[]} sketch The stroke or outline that is being drawn.
 * @property {boolean} isClosed Whether that is an outline.
 * @property {Point} [pen] What the arrow keys move.
 */

const PEN_PIXELS = 12;

/** @param {SVGElement} element @param {DOMMatrix} view @param {Scene} scene */
export function drawOutlines(element, view, { layout, showsAll, picked, handles, sketch, isClosed, pen }) {
  const seen = (/** @type {Point} */ point) => view.transformPoint(point);
  /** @param {Point[]} points @param {string} kind @param {boolean} [closed] */
  function path(points, kind, closed = true) {
    const corners = points.map(seen).map(({ x, y }) => `${x.toFixed(1)},${y.toFixed(1)}`);
    return points.length > 0 && svg("path", { class: kind, d: `M${corners.join(" ")}${closed ? "Z" : ""}` });
  }
  const style = (/** @type {string} */ id) => (picked.includes(id) ? "picked" : "");
  const rows = showsAll ? rowsOf(layout) : [];
  const numbers = new Map(
    rows.map((row, index) => [row.spans.find(({ line }) => line.polygon.length)?.line, index + 1]),
  );

  const groups = byRegion(layout).map((group) => {
    const { id, kind } = group.region;
    const shown = group.lines.filter(
      (line) => line.polygon.length && (showsAll || kind === "ignored" || style(line.id)),
    );
    const lines = shown.map((line) => path(line.polygon, `line ${style(line.id)}`));
    if (!showsAll) return lines.length > 0 && svg("g", { "data-kind": kind }, lines);
    const outline = outlineOfRegion(group);
    const { left, top } = boxOf(outline.map(seen));
    const labels = shown.map((line) => {
      const { x, y } = seen(baselineOf(line)[0]);
      return numbers.has(line) && svg("text", { class: "number", x: x - 4, y }, numbers.get(line));
    });
    const name = outline.length > 0 && svg("text", { x: left, y: top - 4 }, kind);
    return svg("g", { "data-kind": kind }, path(outline, `region ${style(id)}`), lines, labels, name);
  });
  const at = pen && seen(pen);
  const cross = at && `M${at.x - PEN_PIXELS},${at.y}h${2 * PEN_PIXELS}M${at.x},${at.y - PEN_PIXELS}v${2 * PEN_PIXELS}`;
  fill(
    element,
    groups,
    path(sketch, "sketch", isClosed),
    handles.map(seen).map(({ x, y }) => svg("circle", { class: "handle", cx: x, cy: y, r: 6 })),
    cross && svg("path", { class: "pen", d: cross }),
  );
}
