// The page image, with the current line outlined, and that line enlarged for the editor.

import { h, svg } from "../../dom.js";
import { Axes, boxOf } from "../layout/shapes.js";
import { drawOutlines } from "./outlines.js";

/** @import { Page, Point } from "../../types.js" */
/** @import { Shape } from "../layout/shapes.js" */
/** @import { Scene } from "./outlines.js" */
/** @import { Picture } from "./pictures.js" */

const MARGIN = 16;
const NEARLY_LEVEL = 0.03; // radians
const CONTRASTS = ["", "brightness(0.85) contrast(1.8)", "grayscale(1) brightness(0.72) contrast(3.5)"];
/** @type {Shape} */
const NO_LINE = { polygon: [], baseline: [] };

export class Viewer {
  canvas = h("canvas", { role: "img" });
  strip = h("canvas");
  loupe = h("div", { class: "loupe" }, this.strip);
  outline = svg("polygon");
  outlines = svg("g", { class: "outlines" });
  element = h(
    "div",
    { class: "viewer" },
    this.canvas,
    svg("svg", { "aria-hidden": "true" }, this.outline, this.outlines),
  );
  /** @type {Picture | undefined} */
  picture;
  #size = { width: 1, height: 1 };
  #line = NO_LINE;
  /** @type {Point[]} What is to be brought into view before the next painting. */
  #wanted = [];
  /** The point of the image that is in the middle of the pane. @type {Point | undefined} */
  #centre;
  /** 1 fits the page's width. It stays from page to page, as do the turns and the contrast. */
  #zoom = 1;
  #turns = 0;
  #contrast = 0;
  #frame = 0;
  #painted = "";
  /** @type {unknown[]} All that the enlarged line was last painted from. */
  #enlarged = [];

  /** @param {() => Scene} scene @param {AbortSignal} signal */
  constructor(scene, signal) {
    this.scene = scene;
    const resizing = new ResizeObserver(() => {
      this.#painted = "";
      this.redraw();
    });
    resizing.observe(this.element);
    signal.addEventListener("abort", () => resizing.disconnect());
  }

  /** @param {Page} page @param {Picture | undefined} picture */
  open(page, picture) {
    this.#size = { width: page.width || 1, height: page.height || 1 };
    this.canvas.ariaLabel = `Image of page ${page.number}`;
    this.#centre = undefined;
    this.#line = NO_LINE;
    this.setPicture(picture);
  }

  /** @param {Picture | undefined} picture */
  setPicture(picture) {
    [this.picture, this.#painted] = [picture, ""];
    this.redraw();
  }

  /** @param {Shape} [line] */
  showLine(line = NO_LINE) {
    if (line.polygon === this.#line.polygon) return;
    this.#line = line;
    this.reveal(line.polygon);
  }

  /** @param {Point[]} points */
  reveal(points) {
    this.#wanted = points;
    this.redraw();
  }

  /** A direction on the screen, as one on the image. @param {Point} direction */
  onImage(direction) {
    return new DOMMatrix().rotate(-90 * this.#turns).transformPoint(direction);
  }

  /** @param {number} factor @param {Point} [at] The point of the pane that stays still. */
  zoom(factor, at) {
    const fixed = at && this.view.inverse().transformPoint(at);
    this.#zoom = Math.max(0.2, Math.min(this.#zoom * factor, 16));
    const moved = fixed && this.view.transformPoint(fixed);
    this.pan(at && moved ? moved.x - at.x : 0, at && moved ? moved.y - at.y : 0);
  }

  fit() {
    const { width, height } = this.#turned(this.#size);
    const whole = (this.element.clientHeight - 2 * MARGIN) / height / ((this.element.clientWidth - 2 * MARGIN) / width);
    this.#zoom = this.#zoom === 1 ? Math.min(1, whole) : 1;
    this.reveal(this.#line.polygon);
  }

  rotate() {
    this.#turns = (this.#turns + 1) % 4;
    this.reveal(this.#line.polygon);
  }

  contrast() {
    this.#contrast = (this.#contrast + 1) % CONTRASTS.length;
    this.canvas.style.filter = this.strip.style.filter = CONTRASTS[this.#contrast];
    this.element.parentElement?.style.setProperty("--contrast", CONTRASTS[this.#contrast]); // for the table's pictures
  }

  /** @param {{ width: number, height: number }} size */
  #turned({ width, height }) {
    return this.#turns % 2 ? { width: height, height: width } : { width, height };
  }

  /** From the image's pixels to the pane's. The page cannot leave the pane, and a new one starts at its top. */
  get view() {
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
  pan(right, down) {
    const middle = { x: this.element.clientWidth / 2 + right, y: this.element.clientHeight / 2 + down };
    this.#centre = this.view.inverse().transformPoint(middle);
    this.redraw();
  }

  redraw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#paint());
  }

  #bringIntoView() {
    const { view } = this;
    const { left, right, top, bottom } = boxOf(this.#wanted.map((point) => view.transformPoint(point)));
    const { clientWidth: width, clientHeight: height } = this.element;
    const x = right < width / 4 || left > width * 0.75 ? (left + right) / 2 : width / 2;
    const y = top < MARGIN || bottom > height - 4 * MARGIN ? (top + bottom) / 2 : height / 2;
    this.#centre = view.inverse().transformPoint({ x, y });
    this.#wanted = [];
  }

  #paint() {
    if (!this.element.clientWidth) return; // the table is shown in its place
    if (this.#wanted.length) this.#bringIntoView();
    const { view } = this;
    const corners = this.#line.polygon.map((point) => view.transformPoint(point));
    this.outline.setAttribute("points", corners.map(({ x, y }) => `${x},${y}`).join(" "));
    this.canvas.classList.toggle("empty", !this.picture);
    if (this.#painted !== view.toString()) this.#draw(this.canvas, view);
    this.#painted = view.toString();
    drawOutlines(this.outlines, view, this.scene());
    this.#paintLoupe();
  }

  /** A line is enlarged upright, at whatever angle it was written. */
  #paintLoupe() {
    const { polygon, baseline } = this.#line;
    this.loupe.classList.toggle("unplaced", !polygon.length);
    const { clientWidth: width, clientHeight: height } = this.strip;
    const shown = [polygon, this.picture, width, height, this.#turns];
    if (!polygon.length || !width || shown.every((part, index) => part === this.#enlarged[index])) return;
    this.#enlarged = shown;
    // Turning it blurs it a little and takes time, so a line that is nearly level is left so.
    const own = new Axes(this.#line);
    const { box, angle, onImage } = Math.abs(own.angle) < NEARLY_LEVEL ? new Axes({ polygon, baseline: [] }) : own;
    const size = { width: box.right - box.left || 1, height: box.bottom - box.top || 1 };
    const line = baseline.length ? size : this.#turned(size);
    const scale = Math.min((width - MARGIN) / line.width, height / line.height);
    const centre = onImage({ x: box.left + size.width / 2, y: box.top + size.height / 2 });
    this.#draw(
      this.strip,
      looking(width, height, centre, scale, baseline.length ? -angle / (Math.PI / 2) : this.#turns),
    );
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
