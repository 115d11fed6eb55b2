// The scan with its tables' column lines, which a person moves, adds, removes and names.

import { fill, h, svg } from "../../dom.js";
import { nameOf } from "../keys.js";
import { between, centreOf, contains } from "../layout/shapes.js";
import { columnAt, outlineBetween, withEdgeMoved, xAt } from "./frames.js";
import { toolButton } from "./tools.js";

/** @import { Point } from "../../types.js" */
/** @import { Host } from "../host.js" */
/** @import { Picture } from "../scan/pictures.js" */
/** @import { Frame } from "./frames.js" */
/** @import { Shaping } from "./shaping.js" */
/** @typedef {"top" | "whole" | "bottom"} Part */

/** @type {Part[]} */
const PARTS = ["whole", "top", "bottom"];
/** @type {Record<string, Point>} */
const ARROWS = { ArrowLeft: { x: -1, y: 0 }, ArrowRight: { x: 1, y: 0 }, ArrowUp: { x: 0, y: -1 }, ArrowDown: { x: 0, y: 1 } };
const STEP = 0.002; // of the page's width, for an arrow key; ten times that with Shift
const DRAG_PIXELS = 3;
const HINT = "Drag a line, or one of its ends. Double-click to add one. By keys: Tab to a line, Space for an end, then the arrows.";

export class ColumnsView {
  canvas = h("canvas", { role: "img", "aria-label": "The scan" });
  drawing = svg("svg", { "aria-hidden": "true" });
  handles = h("div");
  sheet = h("div", { class: "column-sheet" }, this.canvas, this.drawing, this.handles);
  names = h("div", { class: "column-names" });
  tools = h("div", { class: "table-tools" });
  element = h("div", { class: "columns-view", hidden: true, tabIndex: -1 });
  /** @type {{ frame: number, edge: number, part: Part }} */
  #picked = { frame: 0, edge: 1, part: "whole" };
  /** As they are drawn, which during a drag is not yet as the page has them. @type {Frame[]} */
  #frames = [];
  #built = "";
  #zoom = 1;

  /** @param {Host} host @param {Shaping} shaping @param {() => void} close */
  constructor(host, shaping, close) {
    this.host = host;
    this.shaping = shaping;
    this.close = close;
    const scan = h("div", { class: "column-scan", tabIndex: -1 }, this.sheet);
    fill(this.element, h("div", { class: "column-panel" }, this.tools, this.names, h("small", null, HINT)), scan);
    this.element.addEventListener("keydown", (event) => this.#press(event));
    this.sheet.addEventListener("pointerdown", (event) => this.#grab(event));
    this.sheet.addEventListener("dblclick", (event) => this.#addAt(this.#pointOf(event)));
  }

  /** @param {Picture | undefined} picture */
  setPicture(picture) {
    const image = picture?.full.width ? picture[this.#zoom > 1 || this.host.page.width > this.host.page.height ? "full" : "small"] : undefined;
    this.picture = picture;
    if (this.element.hidden) return;
    Object.assign(this.canvas, { width: image?.width ?? 1, height: image?.height ?? 1 });
    if (image) this.canvas.getContext("2d")?.drawImage(image, 0, 0);
  }

  /** @param {string | undefined} table The id of the one that the caret is in. @param {number} column */
  open(table, column) {
    const frame = this.shaping.frames.findIndex(({ tables }) => tables.some(({ id }) => id === table));
    this.#picked = { frame: Math.max(0, frame), edge: Math.max(1, column), part: "whole" };
    this.element.hidden = false;
    this.setPicture(this.picture);
    this.draw();
  }

  focus() {
    const handle = this.handles.querySelector(`[data-frame="${this.#picked.frame}"][data-edge="${this.#picked.edge}"]`);
    (handle instanceof HTMLElement ? handle : (this.tools.querySelector("button") ?? this.element)).focus();
  }

  draw() {
    const { width, height } = this.host.page;
    const hadFocus = this.element.contains(document.activeElement);
    this.#frames = this.shaping.frames;
    this.#picked.frame = Math.max(0, Math.min(this.#picked.frame, this.#frames.length - 1));
    const frame = this.#frames.at(this.#picked.frame);
    this.#picked.edge = Math.min(this.#picked.edge, (frame?.edges.length ?? 2) - 1);
    this.sheet.style.setProperty("--ratio", String(width / height || 1));
    this.sheet.style.setProperty("--zoom", String(this.#zoom));
    this.drawing.setAttribute("viewBox", `0 0 ${width || 1} ${height || 1}`);
    // What has the focus, or is being dragged, must stay in the page.
    const shape = JSON.stringify(this.#frames.map(({ edges }) => edges.length));
    if (shape !== this.#built) this.#build();
    this.#built = shape;
    const names = frame ? this.shaping.namesOf(frame) : [];
    if (this.names.children.length !== names.length) fill(this.names, names.map((_, column) => this.#nameField(column)));
    this.names.querySelectorAll("input").forEach((input, column) => {
      if (input.defaultValue !== names[column]) input.value = input.defaultValue = names[column];
    });
    this.#place();
    if (hadFocus && !this.element.contains(document.activeElement)) this.focus();
  }

  get #frame() {
    return this.shaping.frames[this.#picked.frame];
  }

  get #column() {
    return Math.min(this.#picked.edge, this.#frame.edges.length - 2);
  }

  #build() {
    const { shaping } = this;
    const count = this.#frames.length;
    fill(
      this.tools,
      !count && toolButton("Make this page a table", () => shaping.makeTable(), { class: "primary" }),
      toolButton("Done", this.close, { class: count ? "primary" : null }, "Escape"),
      count > 0 && toolButton("Add a column", () => this.#add(this.#column, 0.5), null, "Insert"),
      count === 1 && toolButton("Two tables, for a spread", () => shaping.addTable(this.#frame)),
      count > 0 && toolButton(count > 1 ? "Remove this table" : "No table", () => shaping.removeTable(this.#frame)),
      toolButton("−", () => this.#zoomBy(-1), { "aria-label": "Zoom out", class: "at-end" }),
      toolButton("+", () => this.#zoomBy(1), { "aria-label": "Zoom in" }),
    );
    const handles = this.#frames.flatMap(({ edges }, frame) =>
      edges.flatMap((_, edge) =>
        PARTS.map((part) => {
          const onfocus = () => this.#pick({ frame, edge, part: "whole" });
          const slider = part === "whole" && { role: "slider", tabIndex: 0, "aria-valuemin": 0, "aria-valuemax": this.host.page.width, onfocus };
          return h("div", { class: `handle ${part}`, "data-frame": frame, "data-edge": edge, "data-part": part, ...slider });
        }),
      ),
    );
    fill(this.handles, handles);
  }

  /** @param {number} column */
  #nameField(column) {
    const input = h("input", { "aria-label": `Name of column ${column + 1}`, dir: "auto", autocomplete: "off", maxLength: 200 });
    input.addEventListener("focus", () => (input.select(), this.#pick({ ...this.#picked, edge: column, part: "whole" })));
    input.addEventListener("change", () => {
      if (!input.isConnected || this.element.hidden) return;
      this.shaping.nameColumn(this.#frame, column, input.value.trim());
      input.value = input.defaultValue;
    });
    const label = { "aria-label": `Remove column ${column + 1}`, title: "Its text joins the column beside it", tabIndex: -1 };
    return h("span", null, input, toolButton("×", () => this.shaping.removeColumn(this.#frame, column), label));
  }

  #place() {
    const { width, height } = this.host.page;
    const picked = this.#picked;
    const points = (/** @type {Point[]} */ path) => path.map(({ x, y }) => `${x},${y}`).join(" ");
    const shapes = this.#frames.flatMap(({ edges }, frame) => [
      ...edges.slice(1).map((right, column) => {
        const tint = frame === picked.frame && column === Math.min(picked.edge, edges.length - 2) ? "picked" : column % 2 ? "odd" : "";
        return svg("polygon", { points: points(outlineBetween([edges[column], right])), class: tint, "data-frame": frame, "data-edge": column, "data-part": "whole" });
      }),
      ...edges.map((edge, index) => svg("polyline", { points: points(edge), "data-frame": frame, "data-edge": index, "data-part": "whole" })),
    ]);
    fill(this.drawing, shapes);
    for (const handle of this.handles.querySelectorAll("div")) {
      const { frame, edge, part } = pickOf(handle);
      const line = this.#frames[frame].edges[edge];
      const [top, bottom] = [line[0], line[line.length - 1]];
      // The grips of neighbours stand at different heights, so that a narrow column's can be told apart.
      const { y } = between(top, bottom, { top: 0, whole: 0.35 + 0.1 * (edge % 3), bottom: 1 }[part]);
      Object.assign(handle.style, { left: `${(100 * xAt(line, y)) / width}%`, top: `${(100 * y) / height}%` });
      handle.classList.toggle("picked", frame === picked.frame && edge === picked.edge && part === picked.part);
      handle.classList.toggle("other", frame !== picked.frame);
      if (part !== "whole") continue;
      const name = this.shaping.namesOf(this.#frames[frame])[edge];
      const table = this.#frames.length > 1 ? `, table ${frame + 1}` : "";
      handle.ariaLabel = `${name === undefined ? "Right edge" : `Left edge of ${name}`}${table}`;
      handle.ariaValueNow = String(Math.round(centreOf(line).x));
    }
  }

  /** @param {ReturnType<typeof pickOf>} picked */
  #pick(picked) {
    this.#picked = picked;
    this.draw();
  }

  /** @param {number} by */
  #zoomBy(by) {
    this.#zoom = Math.max(1, Math.min(this.#zoom * 1.5 ** by, 8));
    this.setPicture(this.picture);
    this.draw();
    this.handles.querySelector(".picked")?.scrollIntoView({ block: "center", inline: "center" });
  }

  /** @param {MouseEvent} event */
  #pointOf({ clientX, clientY }) {
    const { left, top, width } = this.sheet.getBoundingClientRect();
    const scale = this.host.page.width / width;
    return { x: (clientX - left) * scale, y: (clientY - top) * scale };
  }

  /** @param {Point} point */
  #addAt(point) {
    const frame = this.#frames.findIndex(({ edges }) => contains(outlineBetween(edges), point));
    if (frame < 0) return;
    const { edges } = this.#frames[frame];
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
    const { target } = start;
    if (!(target instanceof HTMLElement || target instanceof SVGElement) || !target.dataset.frame || start.button) return;
    start.preventDefault();
    const picked = (this.#picked = pickOf(target));
    this.focus();
    this.#pick(picked);
    if (target instanceof SVGPolygonElement) return; // a press within a column only picks it
    const [from, { edges }, dragging] = [this.#pointOf(start), this.#frames[picked.frame], new AbortController()];
    const { signal } = dragging;
    /** @type {typeof edges | undefined} */
    let moved;
    const move = (/** @type {PointerEvent} */ event) => {
      if (event.pointerId !== start.pointerId) return;
      if (!moved && Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) < DRAG_PIXELS) return;
      const to = this.#pointOf(event);
      moved = withEdgeMoved(edges, picked.edge, picked.part, { x: to.x - from.x, y: to.y - from.y }, this.host.page);
      this.#frames[picked.frame] = { ...this.#frames[picked.frame], edges: moved };
      this.#place();
    };
    const drop = (/** @type {PointerEvent} */ event) => {
      if (event.pointerId !== start.pointerId) return;
      dragging.abort();
      const isStillThere = JSON.stringify(this.#frame?.edges) === JSON.stringify(edges);
      if (moved && isStillThere && event.type === "pointerup") this.shaping.move(this.#frame, moved);
      else this.draw();
    };
    this.sheet.setPointerCapture(start.pointerId);
    this.sheet.addEventListener("pointermove", move, { signal });
    this.sheet.addEventListener("pointerup", drop, { signal });
    this.sheet.addEventListener("pointercancel", drop, { signal });
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { target, key } = event;
    const name = event.isComposing ? "" : nameOf(event);
    const { frame, edge, part } = this.#picked;
    if (target instanceof HTMLInputElement) {
      if (name === "Escape") target.value = target.defaultValue;
      if (name === "Ctrl+Enter") target.blur(); // so that the name is confirmed with the page
      if (name !== "Enter" && name !== "Escape") return;
      const next = name === "Enter" && this.names.querySelectorAll("input")[edge + 1];
      if (next) next.focus();
      else this.focus();
    } else if (name === "Escape" || (name === "Enter" && !(target instanceof HTMLButtonElement))) this.close();
    else if (name === "+" || name === "-") this.#zoomBy(name === "+" ? 1 : -1);
    else if (!(target instanceof HTMLElement && target.dataset.part)) return;
    else if (name === "Space") this.#pick({ frame, edge, part: PARTS[(PARTS.indexOf(part) + 1) % PARTS.length] });
    else if (name === "Insert" || name === "A") this.#add(this.#column, 0.5);
    else if (name === "Delete" || name === "Backspace") this.shaping.removeColumn(this.#frame, this.#column);
    else if (key in ARROWS && !event.altKey && !event.ctrlKey && !event.metaKey) {
      const step = Math.max(1, STEP * this.host.page.width) * (event.shiftKey ? 10 : 1);
      const by = { x: ARROWS[key].x * step, y: ARROWS[key].y * step };
      const moved = withEdgeMoved(this.#frame.edges, edge, part, by, this.host.page);
      if (JSON.stringify(moved) !== JSON.stringify(this.#frame.edges)) this.shaping.move(this.#frame, moved, `edge ${frame} ${edge}`);
    } else return;
    event.preventDefault();
    event.stopPropagation();
  }
}

/** @param {HTMLElement | SVGElement} element */
function pickOf({ dataset }) {
  return { frame: Number(dataset.frame), edge: Number(dataset.edge), part: /** @type {Part} */ (dataset.part) };
}
