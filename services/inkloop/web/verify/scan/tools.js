// Drawing on the scan, by pointer or with a pen that the arrow keys move.

import { LayoutEdits } from "./layout-edits.js";
import { regionReshaped } from "../layout/arranging.js";
import { cornerDragged, dragged, handlesOf, onPage, outlineOfRegion, usualHeight } from "../layout/drawing.js";
import { Axes, contains, distance, lineNear, outlineOf } from "../layout/shapes.js";

/** @import { Point } from "../../types.js" */
/** @import { Shape } from "../layout/shapes.js" */
/** @import { Workbench } from "../workbench.js" */
/** @import { Scene } from "./outlines.js" */
/** @import { Drag } from "./gestures.js" */
/** @typedef {"draw" | "place" | "cut" | "reshape"} Purpose */

const REACH_PIXELS = { mouse: 10, touch: 22 };
const STEPS_TO_A_LINE = 4;
const LONG_STEP = 8;

/** @type {Record<Purpose, string>} */
const HINTS = {
  draw: "Drag along the writing. Or move the cross with the arrows, and press Enter at each end.",
  place: "Drag along this line’s writing. Or move the cross with the arrows, and press Enter at each end.",
  cut: "Tap where the line is to be cut. Or move the cross with the arrows, and press Enter.",
  reshape: "Drag a handle. Or choose one with Tab, move it with the arrows, and press Enter.",
};

export class Tools {
  /** All outlines are shown, and the layout's keys apply. */
  isOn = false;
  /** A tap adds to what is picked, as Shift does. */
  isExtending = false;
  /** @type {{ purpose: Purpose, at: Point, handle: number } | undefined} */
  pen;
  /** @type {Point[]} */
  #stroke = [];
  /** @type {Shape | undefined} What is picked, as it is being reshaped. */
  #shape;

  /** @param {Workbench} bench */
  constructor(bench) {
    this.bench = bench;
    this.picking = bench.picking;
    this.edits = new LayoutEdits(bench);
  }

  /** @returns {Scene} */
  get scene() {
    const { ids, group } = this.picking;
    return {
      layout: this.edits.layout,
      showsAll: this.isOn,
      picked: this.isOn || ids.length > 1 ? [...ids, group?.region.id ?? ""] : [],
      handles: this.#handles,
      sketch: this.#shape?.polygon ?? (this.#stroke.length && this.pen ? [...this.#stroke, this.pen.at] : this.#stroke),
      isClosed: Boolean(this.#shape),
      pen: this.pen?.at,
    };
  }

  /** @param {boolean} isOn */
  turn(isOn) {
    this.isOn = isOn;
    this.isExtending = false;
    this.putDown();
  }

  /** Gives up what was begun. */
  putDown() {
    if (this.pen) this.bench.frame.say("");
    this.pen = this.#shape = undefined;
    this.#stroke = [];
  }

  /** @param {Purpose} purpose */
  takeUp(purpose) {
    const { line } = this.picking;
    const { frame, openPage } = this.bench;
    this.turn(true);
    if (purpose !== "draw" && !line) return frame.say("There is no line yet. Draw one.");
    const isPlaced = purpose === "cut" ? line?.polygon.length : this.#handles.length;
    if ((purpose === "cut" || purpose === "reshape") && !isPlaced) return frame.say("Pick one line that has a place.");
    const { lines } = this.edits.layout;
    const above = lines
      .slice(0, lines.findIndex((other) => other === line) + 1)
      .findLast(({ polygon }) => polygon.length);
    const axes = above && new Axes(above);
    const offset = axes && {
      x: purpose === "cut" ? axes.length / 2 : 0,
      y: axes.height * (purpose === "cut" ? -0.25 : 1),
    };
    const start = axes && offset ? axes.onImage(offset) : { x: openPage.page.width / 8, y: openPage.page.height / 8 };
    this.pen = { purpose, at: purpose === "reshape" ? this.#handles[0] : onPage(start, openPage.page), handle: 0 };
    frame.say(HINTS[purpose]);
    this.bench.viewer.reveal([this.pen.at]);
  }

  /** @param {Point} direction On the screen. @param {boolean} far */
  movePen(direction, far) {
    const { pen, bench } = this;
    if (!pen) return;
    const step = (usualHeight(this.edits.layout, bench.openPage.page) / STEPS_TO_A_LINE) * (far ? LONG_STEP : 1);
    const { x, y } = bench.viewer.onImage(direction);
    pen.at = onPage({ x: pen.at.x + x * step, y: pen.at.y + y * step }, bench.openPage.page);
    if (pen.purpose === "reshape") this.#shape = this.#dragged(this.#outline, pen.handle, pen.at);
    bench.viewer.reveal([pen.at]);
  }

  /** @param {1 | -1} direction */
  nextHandle(direction) {
    const { pen } = this;
    if (pen?.purpose !== "reshape") return;
    pen.handle = (pen.handle + direction + this.#handles.length) % this.#handles.length;
    pen.at = this.#handles[pen.handle];
    this.bench.viewer.reveal([pen.at]);
  }

  pressPen() {
    const { pen } = this;
    if (pen?.purpose === "reshape") return this.#finishShape();
    if (pen?.purpose === "cut") return this.tap(pen.at, false);
    if (pen) this.#stroke.push(pen.at);
    return this.#stroke.length > 1 ? this.#finishStroke() : undefined;
  }

  /** @param {Point} point @param {boolean} extend */
  tap(point, extend) {
    const { line } = this.picking;
    if (this.pen?.purpose === "cut" && line) {
      const isByKey = point === this.pen.at;
      this.putDown();
      return this.edits.cut((!isByKey && lineNear(this.edits.layout.lines, point)) || line, point);
    }
    this.putDown();
    const near = lineNear(this.edits.layout.lines, point);
    if (near) this.picking.pick(near.id, extend || this.isExtending);
    // An ignored line is not in the text, so only the tools can do anything with it.
    if (near && !this.bench.openPage.locked && !this.bench.editor.spans.some((span) => span.line === near)) {
      this.isOn = true;
      this.bench.editor.setEditing(false);
    }
    return this.bench.followSelection();
  }

  /** Without the tools, a mouse draws where no line is yet, and a finger pans. @param {Point} point @param {PointerEvent} event */
  wouldDraw(point, { pointerType, shiftKey }) {
    const { page, locked } = this.bench.openPage;
    if (locked || !page.image_hash || distance(point, onPage(point, page))) return false;
    if (this.isOn || shiftKey) return true;
    return pointerType !== "touch" && !this.edits.layout.lines.some(({ polygon }) => contains(polygon, point));
  }

  /** Gives nothing where a drag is to pan. @param {Point} from @param {PointerEvent} event @param {number} scale @returns {Drag | undefined} */
  begin(from, event, scale) {
    const { page } = this.bench.openPage;
    const apart = this.#handles.map((handle) => distance(handle, from) * scale);
    const handle = apart.indexOf(Math.min(REACH_PIXELS[event.pointerType === "touch" ? "touch" : "mouse"], ...apart));
    const cancel = () => this.putDown();
    if (handle >= 0) {
      const outline = this.#outline;
      const move = (/** @type {Point} */ to) => (this.#shape = this.#dragged(outline, handle, onPage(to, page)));
      return { move, end: () => this.#finishShape(), cancel };
    }
    if (!this.wouldDraw(from, event) || this.pen?.purpose === "cut") return undefined;
    // Points that lie far apart keep a curve, and lose the hand's tremble.
    const spacing = 2 * usualHeight(this.edits.layout, page);
    const points = [from];
    const move = (/** @type {Point} */ point) => {
      const to = onPage(point, page);
      if (distance(points[points.length - 1], to) > spacing) points.push(to);
      this.#stroke = [from, ...points.slice(1).filter((earlier) => distance(earlier, to) > spacing / 2), to];
      if (this.pen) this.pen.at = to;
    };
    return { move, end: () => this.#finishStroke(), cancel };
  }

  /** @returns {Shape} */
  get #outline() {
    const { group, lines } = this.picking;
    const picked = group
      ? { polygon: outlineOfRegion(group), baseline: [] }
      : lines.length === 1
        ? lines[0]
        : undefined;
    return this.#shape ?? picked ?? { polygon: [], baseline: [] };
  }

  get #handles() {
    if (!this.isOn || (this.pen && this.pen.purpose !== "reshape")) return [];
    const outline = this.#outline;
    return this.picking.group || !outline.polygon.length ? outline.polygon : handlesOf(outline);
  }

  /** @param {Shape} outline @param {number} handle @param {Point} to @returns {Shape} */
  #dragged(outline, handle, to) {
    if (this.picking.group) return { polygon: cornerDragged(outline.polygon, handle, to), baseline: [] };
    const shape = dragged(outline, handle, to);
    return shape.polygon.length ? shape : outline;
  }

  #finishShape() {
    const shape = this.#shape;
    const { group, line } = this.picking;
    this.putDown();
    if (!shape || !line) return undefined;
    if (!group) return this.edits.reshape(line, shape);
    const polygon = outlineOf(shape.polygon);
    return polygon.length && this.bench.change({ layout: regionReshaped(this.edits.layout, group.region, polygon) });
  }

  #finishStroke() {
    const stroke = this.#stroke;
    const line = this.pen?.purpose === "place" ? this.picking.line : undefined;
    this.putDown();
    const shortest = usualHeight(this.edits.layout, this.bench.openPage.page) / STEPS_TO_A_LINE / 2;
    if (stroke.length < 2 || distance(stroke[0], stroke[stroke.length - 1]) < shortest) return undefined;
    return line ? this.edits.place(line, stroke) : this.edits.draw(stroke);
  }
}
