// Draws the scan with its tables' column lines and their handles.

import { fill, h, svg } from "../../dom.js";
import { between, centreOf } from "../layout/shapes.js";
import { outlineBetween, xAt } from "./frames.js";

/** @import { Point } from "../../types.js" */
/** @import { Picture } from "../scan/pictures.js" */
/** @import { Frame, Size } from "./frames.js" */
/** @typedef {"top" | "whole" | "bottom"} Part */
/** @typedef {{ frame: number, edge: number, part: Part }} Picked A column is picked by its left edge. */

/** @type {Part[]} */
export const PARTS = ["whole", "top", "bottom"];
const ZOOM = { step: 1.5, most: 8 };

export class ColumnSheet {
  canvas = h("canvas", { role: "img", "aria-label": "The scan" });
  drawing = svg("svg", { "aria-hidden": "true" });
  handles = h("div");
  element = h("div", { class: "column-sheet" }, this.canvas, this.drawing, this.handles);
  /** @type {Size} */
  #page = { width: 1, height: 1 };
  #built = "";
  #zoom = 1;

  /** @param {Picture | undefined} picture */
  paint(picture) {
    const image = picture?.full.width ? picture.full : undefined;
    Object.assign(this.canvas, { width: image?.width ?? 1, height: image?.height ?? 1 });
    if (image) this.canvas.getContext("2d")?.drawImage(image, 0, 0);
  }

  /** @param {1 | -1} direction */
  zoom(direction) {
    this.#zoom = Math.max(1, Math.min(this.#zoom * ZOOM.step ** direction, ZOOM.most));
    this.element.style.setProperty("--zoom", String(this.#zoom));
    this.handles.querySelector(".picked")?.scrollIntoView({ block: "center", inline: "center" });
  }

  /** In the image's pixels. @param {MouseEvent} event */
  pointOf({ clientX, clientY }) {
    const { left, top, width } = this.element.getBoundingClientRect();
    const scale = this.#page.width / width;
    return { x: (clientX - left) * scale, y: (clientY - top) * scale };
  }

  /** The one that takes the keys. @param {Picked} picked @returns {HTMLElement | null} */
  gripOf({ frame, edge }) {
    return this.handles.querySelector(`.whole[data-frame="${frame}"][data-edge="${edge}"]`);
  }

  /** @param {Size} page @param {Frame[]} frames @param {Picked} picked @param {(frame: Frame) => string[]} namesOf */
  draw({ width, height }, frames, picked, namesOf) {
    this.#page = { width, height };
    this.element.style.setProperty("--ratio", String(width / height));
    this.drawing.setAttribute("viewBox", `0 0 ${width} ${height}`);
    // What has the focus, or is being pressed, must stay in the page.
    const shape = frames.map(({ edges }) => edges.length).join();
    if (shape !== this.#built) this.#build(frames);
    this.#built = shape;

    for (const element of this.drawing.querySelectorAll("*")) {
      const { frame, edge } = pickedAt(element) ?? picked;
      const { edges } = frames[frame];
      const isColumn = element instanceof SVGPolygonElement;
      const points = isColumn ? outlineBetween(edges.slice(edge, edge + 2)) : edges[edge];
      element.setAttribute("points", points.map(({ x, y }) => `${x},${y}`).join(" "));
      element.classList.toggle("picked", frame === picked.frame && edge === Math.min(picked.edge, edges.length - 2));
    }
    for (const handle of this.handles.querySelectorAll("div")) {
      const { frame, edge, part } = pickedAt(handle) ?? picked;
      const { x, y } = handlePoint(frames[frame].edges[edge], edge, part);
      Object.assign(handle.style, { left: `${(100 * x) / width}%`, top: `${(100 * y) / height}%` });
      handle.classList.toggle("picked", frame === picked.frame && edge === picked.edge && part === picked.part);
      handle.classList.toggle("other", frame !== picked.frame);
      if (part !== "whole") continue;
      const name = namesOf(frames[frame]).at(edge);
      const table = frames.length > 1 ? `, table ${frame + 1}` : "";
      handle.ariaLabel = `${name === undefined ? "Right edge" : `Left edge of ${name}`}${table}`;
      handle.ariaValueMax = String(width);
      handle.ariaValueNow = String(Math.round(centreOf(frames[frame].edges[edge]).x));
    }
  }

  /** @param {Frame[]} frames */
  #build(frames) {
    const all = frames.flatMap(({ edges }, frame) =>
      edges.map((_, edge) => ({
        data: { "data-frame": frame, "data-edge": edge, "data-part": "whole" },
        hasColumn: edge < edges.length - 1,
        tint: edge % 2 ? "odd" : "",
      })),
    );
    fill(
      this.drawing,
      all.map(({ data, hasColumn, tint }) => hasColumn && svg("polygon", { ...data, class: tint })),
      all.map(({ data }) => svg("polyline", data)),
    );
    /** @param {object} data @param {Part} part */
    const handle = (data, part) => {
      const slider = part === "whole" && { role: "slider", tabIndex: 0 };
      return h("div", { ...data, ...slider, class: `handle ${part}`, "data-part": part });
    };
    fill(
      this.handles,
      all.map(({ data }) => PARTS.map((part) => handle(data, part))),
    );
  }
}

/** Neighbours' grips stand at different heights, to be told apart. @param {Point[]} edge @param {number} index @param {Part} part */
function handlePoint(edge, index, part) {
  const { y } = between(edge[0], edge[edge.length - 1], { top: 0, whole: 0.35 + 0.1 * (index % 3), bottom: 1 }[part]);
  return { x: xAt(edge, y), y };
}

/** @param {EventTarget | null} target @returns {Picked | undefined} */
export function pickedAt(target) {
  if (!(target instanceof HTMLElement || target instanceof SVGElement) || !target.dataset.part) return undefined;
  const { frame, edge, part } = target.dataset;
  return { frame: Number(frame), edge: Number(edge), part: /** @type {Part} */ (part) };
}
