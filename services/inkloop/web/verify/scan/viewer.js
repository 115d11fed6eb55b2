// The page image, with the current line outlined, and that line enlarged for the editor.

import { h, svg } from "../../dom.js";
import { boxOf } from "./geometry.js";

/** @import { Page, Point } from "../../types.js" */
/** @import { Picture } from "./pictures.js" */

const MARGIN = 16;
const CONTRASTS = ["", "brightness(0.85) contrast(1.8)", "grayscale(1) brightness(0.72) contrast(3.5)"];
const DRAG_PIXELS = 5;

export class Viewer {
  canvas = h("canvas", { role: "img" });
  strip = h("canvas");
  loupe = h("div", { class: "loupe" }, this.strip);
  outline = svg("polygon");
  element = h("div", { class: "viewer" }, this.canvas, svg("svg", { "aria-hidden": "true" }, this.outline));
  /** @type {Picture | undefined} */
  picture;
  #size = { width: 1, height: 1 };
  /** @type {Point[]} */
  #polygon = [];
  /** The point of the image that is in the middle of the pane. @type {Point | undefined} */
  #centre;
  /** 1 fits the page's width. It stays from page to page, as do the turns and the contrast. */
  #zoom = 1;
  #turns = 0;
  #contrast = 0;
  #frame = 0;
  #painted = "";
  /** @type {Map<number, Point>} */
  #fingers = new Map();
  #dragged = 0;

  /** @param {(point: Point) => void} onPick @param {AbortSignal} signal */
  constructor(onPick, signal) {
    const resizing = new ResizeObserver(() => this.#redraw());
    resizing.observe(this.element);
    signal.addEventListener("abort", () => resizing.disconnect());
    this.canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    this.canvas.addEventListener("pointermove", (event) => this.#drag(event));
    this.canvas.addEventListener("lostpointercapture", (event) => this.#fingers.delete(event.pointerId));
    this.canvas.addEventListener("pointerdown", (event) => {
      event.preventDefault(); // the keys stay with the text
      this.canvas.setPointerCapture(event.pointerId);
      this.#fingers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
      this.#dragged = 0;
    });
    this.canvas.addEventListener("click", ({ offsetX: x, offsetY: y }) => {
      if (this.#dragged < DRAG_PIXELS) onPick(this.#view().inverse().transformPoint({ x, y }));
    });
  }

  /** @param {Page} page @param {Picture | undefined} picture */
  open(page, picture) {
    this.#size = { width: page.width || 1, height: page.height || 1 };
    this.canvas.ariaLabel = `Image of page ${page.number}`;
    [this.#centre, this.#polygon] = [undefined, []];
    this.setPicture(picture);
  }

  /** @param {Picture | undefined} picture */
  setPicture(picture) {
    [this.picture, this.#painted] = [picture, ""];
    this.#redraw();
  }

  /** @param {Point[]} polygon */
  showLine(polygon) {
    if (polygon === this.#polygon) return;
    this.#polygon = polygon;
    this.#redraw(true);
  }

  /** @param {number} factor @param {Point} [at] The point of the pane that stays still. */
  zoom(factor, at) {
    const fixed = at && this.#view().inverse().transformPoint(at);
    this.#zoom = Math.max(0.2, Math.min(this.#zoom * factor, 16));
    const moved = fixed && this.#view().transformPoint(fixed);
    this.#pan(at && moved ? moved.x - at.x : 0, at && moved ? moved.y - at.y : 0);
  }

  fit() {
    const { width, height } = this.#turned(this.#size);
    const whole = (this.element.clientHeight - 2 * MARGIN) / height / ((this.element.clientWidth - 2 * MARGIN) / width);
    this.#zoom = this.#zoom === 1 ? Math.min(1, whole) : 1;
    this.#redraw(true);
  }

  rotate() {
    this.#turns = (this.#turns + 1) % 4;
    this.#redraw(true);
  }

  contrast() {
    this.#contrast = (this.#contrast + 1) % CONTRASTS.length;
    this.canvas.style.filter = this.strip.style.filter = CONTRASTS[this.#contrast];
  }

  /** @param {{ width: number, height: number }} size */
  #turned({ width, height }) {
    return this.#turns % 2 ? { width: height, height: width } : { width, height };
  }

  /** From the image's pixels to the pane's. The page cannot leave the pane, and a new one starts at its top. */
  #view() {
    const { clientWidth, clientHeight } = this.element;
    const { width, height } = this.#size;
    const scale = (this.#zoom * Math.max(1, clientWidth - 2 * MARGIN)) / this.#turned(this.#size).width;
    const seen = this.#turned({
      width: (clientWidth - 2 * MARGIN) / scale,
      height: (clientHeight - 2 * MARGIN) / scale,
    });
    const { x, y } = this.#centre ?? { x: width / 2, y: 0 };
    const centre = { x: within(x, seen.width, width), y: within(y, seen.height, height) };
    return looking(clientWidth, clientHeight, centre, scale, this.#turns);
  }

  /** @param {number} right @param {number} down */
  #pan(right, down) {
    const middle = { x: this.element.clientWidth / 2 + right, y: this.element.clientHeight / 2 + down };
    this.#centre = this.#view().inverse().transformPoint(middle);
    this.#redraw();
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    if (!event.ctrlKey && !event.metaKey) return this.#pan(event.deltaX, event.deltaY);
    this.zoom(Math.exp(-Math.max(-25, Math.min(event.deltaY, 25)) / 100), { x: event.offsetX, y: event.offsetY });
  }

  /** @param {PointerEvent} event */
  #drag({ pointerId, offsetX: x, offsetY: y }) {
    const last = this.#fingers.get(pointerId);
    if (!last) return;
    const other = [...this.#fingers.values()].find((finger) => finger !== last);
    this.#fingers.set(pointerId, { x, y });
    this.#dragged += Math.hypot(x - last.x, y - last.y);
    if (!other) return this.#pan(last.x - x, last.y - y);
    this.zoom(Math.hypot(x - other.x, y - other.y) / (Math.hypot(last.x - other.x, last.y - other.y) || 1), other);
  }

  #redraw(revealLine = false) {
    if (revealLine) requestAnimationFrame(() => this.#revealLine());
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#paint());
  }

  #revealLine() {
    if (!this.#polygon.length) return;
    const view = this.#view();
    const { left, right, top, bottom } = boxOf(this.#polygon.map((point) => view.transformPoint(point)));
    const { clientWidth: width, clientHeight: height } = this.element;
    const x = right < width / 4 || left > width * 0.75 ? (left + right) / 2 : width / 2;
    const y = top < MARGIN || bottom > height - 4 * MARGIN ? (top + bottom) / 2 : height / 2;
    this.#centre = view.inverse().transformPoint({ x, y });
  }

  #paint() {
    const view = this.#view();
    const corners = this.#polygon.map((point) => view.transformPoint(point));
    this.outline.setAttribute("points", corners.map(({ x, y }) => `${x},${y}`).join(" "));
    this.canvas.classList.toggle("empty", !this.picture);
    if (this.#painted !== view.toString()) this.#draw(this.canvas, view);
    this.#painted = view.toString();

    this.loupe.classList.toggle("unplaced", !corners.length);
    const { clientWidth: width, clientHeight: height } = this.strip;
    if (!corners.length || !width) return;
    const box = boxOf(this.#polygon);
    const line = this.#turned(box);
    const scale = Math.min((width - MARGIN) / line.width, height / line.height);
    const centre = { x: box.left + box.width / 2, y: box.top + box.height / 2 };
    this.#draw(this.strip, looking(width, height, centre, scale, this.#turns));
  }

  /** @param {HTMLCanvasElement} canvas @param {DOMMatrix} view */
  #draw(canvas, view) {
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((it) => Math.round(it * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d");
    context?.reset();
    if (!context || !this.picture?.full.width) return;
    const { full, small } = this.picture;
    const needed = Math.hypot(view.a, view.b) * devicePixelRatio * this.#size.width;
    context.setTransform(new DOMMatrix().scale(devicePixelRatio).multiply(view));
    context.drawImage(needed > small.width ? full : small, 0, 0, this.#size.width, this.#size.height);
  }
}

/** @param {number} width @param {number} height @param {Point} centre @param {number} scale @param {number} turns */
function looking(width, height, centre, scale, turns) {
  return new DOMMatrix()
    .translate(width / 2, height / 2)
    .rotate(90 * turns)
    .scale(scale)
    .translate(-centre.x, -centre.y);
}

/** The nearest centre at which `seen` stays inside `whole`. @param {number} centre @param {number} seen @param {number} whole */
function within(centre, seen, whole) {
  return seen >= whole ? whole / 2 : Math.max(seen / 2, Math.min(centre, whole - seen / 2));
}
