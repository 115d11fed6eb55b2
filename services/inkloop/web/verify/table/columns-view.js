// The scan with its tables' column lines, which a person moves, adds, removes and names.

import { fill, h } from "../../dom.js";
import { nameOf } from "../keys.js";
import { contains } from "../layout/shapes.js";
import { ColumnSheet, PARTS, pickedAt } from "./column-sheet.js";
import { columnAt, outlineBetween, withEdgeMoved, xAt } from "./frames.js";
import { toolButton } from "./tools.js";

/** @import { Point } from "../../types.js" */
/** @import { Host } from "../host.js" */
/** @import { Picture } from "../scan/pictures.js" */
/** @import { Picked } from "./column-sheet.js" */
/** @import { Shaping } from "./shaping.js" */

/** @type {Record<string, Point>} */
const ARROWS = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};
const STEP = 0.002; // of the page's width, for an arrow key; ten times that with Shift
const DRAG_PIXELS = 3;
const HINT =
  "Drag a line, or one of its ends. Double-click to add one. By keys: Tab to a line, Space for an end, then the arrows.";

export class ColumnsView {
  sheet = new ColumnSheet();
  names = h("div", { class: "column-names" });
  tools = h("div", { class: "table-tools" });
  element = h("div", { class: "columns-view", hidden: true, tabIndex: -1 });
  /** @type {Picked} */
  #picked = { frame: 0, edge: 1, part: "whole" };
  /** @type {Picture | undefined} */
  #picture;
  #tableCount = -1;

  /** @param {Host} host @param {Shaping} shaping @param {() => void} close */
  constructor(host, shaping, close) {
    this.host = host;
    this.shaping = shaping;
    this.close = close;
    const scan = h("div", { class: "column-scan", tabIndex: -1 }, this.sheet.element);
    fill(this.element, h("div", { class: "column-panel" }, this.tools, this.names, h("small", null, HINT)), scan);
    this.element.addEventListener("keydown", (event) => this.#press(event));
    const isButton = (/** @type {Event} */ event) => event.target instanceof Element && event.target.closest("button");
    this.element.addEventListener("click", (event) => isButton(event) && this.finishName(), { capture: true });
    this.sheet.element.addEventListener("pointerdown", (event) => this.#grab(event));
    this.sheet.element.addEventListener("dblclick", (event) => this.#addAt(this.sheet.pointOf(event)));
    this.sheet.element.addEventListener("focusin", ({ target }) => this.#pick(pickedAt(target) ?? this.#picked));
  }

  /** @param {Picture | undefined} picture */
  setPicture(picture) {
    this.#picture = picture;
    if (!this.element.hidden) this.sheet.paint(picture);
  }

  /** @param {string | undefined} table The id of the one that the caret is in. @param {number} column */
  open(table, column) {
    const frame = this.shaping.frames.findIndex(({ tables }) => tables.some(({ id }) => id === table));
    this.#picked = { frame: Math.max(0, frame), edge: Math.max(1, column), part: "whole" };
    this.element.hidden = false;
    this.sheet.paint(this.#picture);
    this.draw();
  }

  focus() {
    (this.sheet.gripOf(this.#picked) ?? this.tools.querySelector("button") ?? this.element).focus();
  }

  /** Takes the name that is being typed. A button would not, since it leaves the focus where it is. */
  finishName() {
    if (this.names.contains(document.activeElement)) this.focus();
  }

  draw() {
    const { frames } = this.shaping;
    const hadFocus = this.element.contains(document.activeElement);
    this.#picked.frame = Math.max(0, Math.min(this.#picked.frame, frames.length - 1));
    const frame = frames.at(this.#picked.frame);
    this.#picked.edge = Math.min(this.#picked.edge, (frame?.edges.length ?? 2) - 1);
    if (frames.length !== this.#tableCount) this.#drawTools(frames.length);
    const names = frame ? this.shaping.namesOf(frame) : [];
    if (this.names.children.length !== names.length)
      fill(
        this.names,
        names.map((_, column) => this.#nameField(column)),
      );
    this.names.querySelectorAll("input").forEach((input, column) => {
      if (input.defaultValue !== names[column]) input.value = input.defaultValue = names[column];
    });
    this.#drawSheet(frames);
    if (hadFocus && !this.element.contains(document.activeElement)) this.focus();
  }

  get #frame() {
    return this.shaping.frames[this.#picked.frame];
  }

  get #column() {
    return Math.min(this.#picked.edge, this.#frame.edges.length - 2);
  }

  /** @param {number} count Of tables. */
  #drawTools(count) {
    const { shaping } = this;
    this.#tableCount = count;
    fill(
      this.tools,
      !count && toolButton("Make this page a table", () => shaping.makeTable(), { class: "primary" }),
      toolButton("Done", this.close, { class: count ? "primary" : null }, "Escape"),
      count > 0 && toolButton("Add a column", () => this.#add(this.#column, 0.5), null, "Insert"),
      count === 1 && toolButton("Two tables, for a spread", () => shaping.addTable(this.#frame)),
      count > 0 && toolButton(count > 1 ? "Remove this table" : "No table", () => shaping.removeTable(this.#frame)),
      toolButton("−", () => this.sheet.zoom(-1), { "aria-label": "Zoom out", class: "at-end" }),
      toolButton("+", () => this.sheet.zoom(1), { "aria-label": "Zoom in" }),
    );
  }

  /** @param {number} column */
  #nameField(column) {
    const input = h("input", {
      "aria-label": `Name of column ${column + 1}`,
      dir: "auto",
      autocomplete: "off",
      maxLength: 200,
    });
    input.addEventListener(
      "focus",
      () => (input.select(), this.#pick({ ...this.#picked, edge: column, part: "whole" })),
    );
    input.addEventListener("change", () => {
      if (!input.isConnected || this.element.hidden) return;
      this.shaping.nameColumn(this.#frame, column, input.value.trim());
      input.value = input.defaultValue;
    });
    const label = {
      "aria-label": `Remove column ${column + 1}`,
      title: "Its text joins the column beside it",
      tabIndex: -1,
    };
    return h(
      "span",
      null,
      input,
      toolButton("×", () => this.shaping.removeColumn(this.#frame, column), label),
    );
  }

  /** @param {Shaping["frames"]} frames During a drag, not yet as the page has them. */
  #drawSheet(frames) {
    this.sheet.draw(this.host.page, frames, this.#picked, (frame) => this.shaping.namesOf(frame));
  }

  /** @param {Picked} picked */
  #pick(picked) {
    this.#picked = picked;
    this.draw();
  }

  /** @param {Point} point */
  #addAt(point) {
    const frame = this.shaping.frames.findIndex(({ edges }) => contains(outlineBetween(edges), point));
    if (frame < 0) return;
    const { edges } = this.shaping.frames[frame];
    const column = columnAt(edges.slice(0, -1), point);
    const [left, right] = [xAt(edges[column], point.y), xAt(edges[column + 1], point.y)];
    if (Math.min(point.x - left, right - point.x) < 3 * STEP * this.host.page.width) return;
    this.#picked.frame = frame;
    this.#add(column, (point.x - left) / (right - left));
  }

  /** The new column's name is asked for at once. @param {number} column @param {number} share */
  #add(column, share) {
    this.shaping.addColumn(this.#frame, column, share);
    this.names.querySelectorAll("input")[column + 1]?.focus();
  }

  /** @param {PointerEvent} start */
  #grab(start) {
    const picked = pickedAt(start.target);
    if (!picked || start.button) return;
    start.preventDefault();
    this.sheet.gripOf(picked)?.focus({ preventScroll: true });
    this.#pick(picked);
    if (start.target instanceof SVGPolygonElement) return; // a press within a column only picks it
    const { frames } = this.shaping;
    const { edges } = frames[picked.frame];
    const [from, dragging] = [this.sheet.pointOf(start), new AbortController()];
    const { signal } = dragging;
    /** @type {typeof edges | undefined} */
    let moved;
    const move = (/** @type {PointerEvent} */ event) => {
      if (event.pointerId !== start.pointerId) return;
      if (!moved && Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) < DRAG_PIXELS) return;
      const to = this.sheet.pointOf(event);
      moved = withEdgeMoved(edges, picked.edge, picked.part, { x: to.x - from.x, y: to.y - from.y }, this.host.page);
      this.#drawSheet(frames.with(picked.frame, { ...frames[picked.frame], edges: moved }));
    };
    const drop = (/** @type {PointerEvent} */ event) => {
      if (event.pointerId !== start.pointerId) return;
      dragging.abort();
      const isStillThere = JSON.stringify(this.#frame?.edges) === JSON.stringify(edges);
      if (moved && isStillThere && event.type === "pointerup") this.shaping.move(this.#frame, moved);
      else this.draw();
    };
    this.sheet.element.setPointerCapture(start.pointerId);
    this.sheet.element.addEventListener("pointermove", move, { signal });
    this.sheet.element.addEventListener("pointerup", drop, { signal });
    this.sheet.element.addEventListener("pointercancel", drop, { signal });
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { target, key } = event;
    const name = event.isComposing ? "" : nameOf(event);
    const { frame, edge, part } = this.#picked;
    if (target instanceof HTMLInputElement) {
      // The letters of a name that is being typed are the browser's to undo.
      if (name === "Ctrl+Z" && target.value !== target.defaultValue) return event.stopPropagation();
      if (name === "Escape") this.close();
      else if (name !== "Enter") return;
      else {
        // After the last, the keys stay in a box, where a stray letter is no command.
        const next = this.names.querySelectorAll("input")[this.#column + 1] ?? target;
        this.finishName();
        next.focus();
      }
    } else if (name === "Escape" || (name === "Enter" && !(target instanceof HTMLButtonElement))) this.close();
    else if (name === "+" || name === "-") this.sheet.zoom(name === "+" ? 1 : -1);
    else if (!pickedAt(target)) return;
    else if (name === "Space") this.#pick({ frame, edge, part: PARTS[(PARTS.indexOf(part) + 1) % PARTS.length] });
    else if (name === "Insert" || name === "A") this.#add(this.#column, 0.5);
    else if (name === "Delete" || name === "Backspace") this.shaping.removeColumn(this.#frame, this.#column);
    else if (key in ARROWS && !event.altKey && !event.ctrlKey && !event.metaKey) {
      const step = Math.max(1, STEP * this.host.page.width) * (event.shiftKey ? 10 : 1);
      const by = { x: ARROWS[key].x * step, y: ARROWS[key].y * step };
      const moved = withEdgeMoved(this.#frame.edges, edge, part, by, this.host.page);
      if (JSON.stringify(moved) !== JSON.stringify(this.#frame.edges))
        this.shaping.move(this.#frame, moved, `edge ${frame} ${edge}`);
    } else return;
    event.preventDefault();
    event.stopPropagation();
  }
}
