// Pointers on the scan. One taps, draws or pans, and two pan and zoom.

/** @import { Point } from "../../types.js" */
/** @import { Viewer } from "./viewer.js" */

/**
 * @typedef {{ move: (to: Point) => unknown, end: () => unknown, cancel: () => void }} Drag
 *
 * @typedef {object} Hand What pointers do besides moving the view. Its points are the image's.
 * @property {(point: Point, extend: boolean) => unknown} tap
 * @property {(point: Point, event: PointerEvent) => boolean} wouldDraw
 * @property {(from: Point, event: PointerEvent, scale: number) => Drag | undefined} begin
 */

const DRAG_PIXELS = 6;

/** @param {Viewer} viewer @param {Hand} hand @param {() => void} onDone */
export function followPointers(viewer, hand, onDone) {
  const { canvas } = viewer;
  /** @type {Map<number, Point>} */
  const fingers = new Map();
  /** @type {Drag | undefined} */
  let drag;
  let start = { x: 0, y: 0 };
  let isTap = false;

  /** @param {MouseEvent} event */
  const onPane = ({ offsetX: x, offsetY: y }) => ({ x, y });
  /** @param {MouseEvent} event */
  function onImage(event) {
    const { x, y } = viewer.view.inverse().transformPoint(onPane(event));
    return { x, y };
  }
  function cancel() {
    drag?.cancel();
    drag = undefined;
    isTap = false;
    viewer.redraw();
  }

  canvas.addEventListener("pointerdown", (event) => {
    event.preventDefault(); // the keys stay with the text
    canvas.setPointerCapture(event.pointerId);
    fingers.set(event.pointerId, (start = onPane(event)));
    if (fingers.size > 1 || event.button) return cancel();
    isTap = true;
    drag = hand.begin(onImage(event), event, Math.hypot(viewer.view.a, viewer.view.b));
  });
  canvas.addEventListener("pointermove", (event) => {
    const last = fingers.get(event.pointerId);
    if (!last) return canvas.classList.toggle("drawing", hand.wouldDraw(onImage(event), event));
    const { x, y } = onPane(event);
    const other = [...fingers.values()].find((finger) => finger !== last);
    fingers.set(event.pointerId, { x, y });
    isTap &&= Math.hypot(x - start.x, y - start.y) < DRAG_PIXELS;
    if (drag && !isTap) drag.move(onImage(event));
    if (drag) return viewer.redraw();
    if (!other) return viewer.pan(last.x - x, last.y - y);
    viewer.zoom(Math.hypot(x - other.x, y - other.y) / (Math.hypot(last.x - other.x, last.y - other.y) || 1), other);
    viewer.pan((last.x - x) / 2, (last.y - y) / 2);
  });
  canvas.addEventListener("pointerup", (event) => {
    if (isTap) hand.tap(onImage(event), event.shiftKey);
    else drag?.end();
    drag = undefined;
    isTap = false;
    onDone();
  });
  canvas.addEventListener("pointercancel", cancel);
  canvas.addEventListener("lostpointercapture", (event) => fingers.delete(event.pointerId));
  canvas.addEventListener("mousedown", (event) => event.preventDefault());
  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      if (!event.ctrlKey && !event.metaKey) return viewer.pan(event.deltaX, event.deltaY);
      viewer.zoom(Math.exp(-Math.max(-25, Math.min(event.deltaY, 25)) / 100), onPane(event));
    },
    { passive: false },
  );
}
