// The current cell on the scan, enlarged, with as much of its row as fits.

import { h } from "../../dom.js";
import { Axes, boxOf, centreOf } from "../layout/shapes.js";
import { cellOf, isRow } from "./entries.js";
import { outlineBetween, xAt } from "./frames.js";

/** @import { Host } from "../host.js" */
/** @import { Line } from "../layout/layout.js" */
/** @import { Box } from "../layout/shapes.js" */
/** @import { Picture } from "../scan/pictures.js" */
/** @import { Entry, Place } from "./entries.js" */
/** @import { Frame } from "./frames.js" */
/** @typedef {{ cell: Box, row: Box, line: Line | undefined, lineHeight: number }} Sight */

const LINE_PIXELS = { least: 36, most: 64 };
const ACCENT = "#2f6fde";

export class CellPicture {
  canvas = h("canvas", { role: "img", "aria-label": "The cell on the scan" });
  element = h("div", { class: "cell-picture" }, this.canvas);
  /** @type {Picture | undefined} */
  #picture;
  /** @type {Sight | undefined} */
  #sight;
  #frame = 0;

  /** @param {Host} host */
  constructor(host) {
    this.host = host;
    const resizing = new ResizeObserver(() => this.#paint());
    resizing.observe(this.canvas);
    host.signal.addEventListener("abort", () => resizing.disconnect());
  }

  /** @param {Picture | undefined} picture */
  setPicture(picture) {
    this.#picture = picture;
    this.show(this.#sight);
  }

  /** @param {Sight | undefined} sight */
  show(sight) {
    this.#sight = sight;
    this.element.classList.toggle("unplaced", !sight);
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#paint());
  }

  #paint() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    Object.assign(this.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const context = this.canvas.getContext("2d");
    if (!context || !width || !this.#sight || !this.#picture?.full.width) return;
    const { cell, row, line, lineHeight } = this.#sight;
    const toFit = (height / (cell.bottom - cell.top + lineHeight / 2)) * lineHeight;
    const linePixels = Math.max(LINE_PIXELS.least, Math.min(toFit, LINE_PIXELS.most));
    const scale = Math.min(linePixels / lineHeight, width / (cell.right - cell.left + lineHeight));
    const [seenWidth, seenHeight] = [width / scale, height / scale];
    // A cell too tall for the strip follows the caret's line.
    const caretY = line?.polygon.length ? centreOf(line.polygon).y : cell.top;
    const x = within((cell.left + cell.right) / 2, seenWidth, row.left - lineHeight, row.right + lineHeight);
    const y = within(caretY, seenHeight, cell.top, cell.bottom);

    context.scale(scale * devicePixelRatio, scale * devicePixelRatio);
    context.translate(seenWidth / 2 - x, seenHeight / 2 - y);
    const { page } = this.host;
    context.drawImage(this.#picture.full, 0, 0, page.width, page.height);
    const outline = new Path2D();
    outline.rect(cell.left, cell.top, cell.right - cell.left, cell.bottom - cell.top);
    const rest = new Path2D(outline);
    rest.rect(0, 0, page.width, page.height);
    Object.assign(context, { fillStyle: "#ffffff55", strokeStyle: ACCENT, lineWidth: 2 / scale });
    context.fill(rest, "evenodd");
    context.stroke(outline);
  }
}

/** The nearest centre at which what is seen stays between two ends. @param {number} centre @param {number} seen @param {number} from @param {number} to */
const within = (centre, seen, from, to) =>
  seen >= to - from ? (from + to) / 2 : Math.max(from + seen / 2, Math.min(centre, to - seen / 2));

/**
 * An empty cell lies between its column lines, and an empty row between its neighbours.
 * @param {Entry[]} entries @param {Place} place @param {Frame | undefined} frame @param {Line | undefined} line
 * @returns {Sight | undefined}
 */
export function sightOf(entries, { entry, column }, frame, line) {
  const placed = (/** @type {Line[]} */ lines) => lines.filter(({ polygon }) => polygon.length);
  const boxRound = (/** @type {Line[]} */ lines) => boxOf(placed(lines).flatMap(({ polygon }) => polygon));
  const isOfFrame = (/** @type {Entry} */ other) =>
    placed(other.lines).length > 0 && Boolean(frame?.tables.some(({ id }) => id === other.region.id));
  const own = entries[entry];
  const [above, below] = [entries.slice(0, entry).findLast(isOfFrame), entries.slice(entry + 1).find(isOfFrame)];
  const near = placed([own, above, below].flatMap((other) => other?.lines ?? []));
  const isPlaced = placed(own.lines).length > 0;
  if (!near.length || !(isPlaced || frame)) return undefined;
  const lineHeight = Math.max(1, near.map((other) => new Axes(other).height).sort((a, b) => a - b)[near.length >> 1]);
  if (!frame || !isRow(own)) return { cell: boxRound(own.lines), row: boxRound(own.lines), line, lineHeight };

  const written = placed(cellOf(own, column));
  let { top, bottom } = boxRound(written.length ? written : own.lines);
  if (!isPlaced) {
    const from = above ? boxRound(above.lines).bottom : boxRound(below?.lines ?? []).top - lineHeight;
    const to = below ? boxRound(below.lines).top : from + lineHeight;
    const half = Math.max(to - from, lineHeight) / 2;
    [top, bottom] = [(from + to) / 2 - half, (from + to) / 2 + half];
  }
  const sides = frame.edges.slice(column, column + 2).map((edge) => ({ x: xAt(edge, (top + bottom) / 2), y: top }));
  const { left, right } = boxOf([...sides, ...written.flatMap(({ polygon }) => polygon)]);
  const cell = { left, right, top, bottom };
  const whole = boxOf([...outlineBetween(frame.edges), { x: left, y: top }, { x: right, y: top }]);
  return { cell, row: whole, line, lineHeight };
}
