// Keeps parts of a screen up to date without taking the keyboard's place away.

import { fill } from "../dom.js";

/** @import { Child } from "../dom.js" */

const CONTROLS = "a, button, input, select, summary";
const BUSY_MS = 1500;
const IDLE_MS = 10_000;

/** @param {Element} control */
const nameOf = (control) => control.getAttribute("aria-label") ?? control.textContent;

/** @param {Element} control One that had the focus, and has been drawn again since. */
export function focusSuccessor(control) {
  const same = [...document.querySelectorAll(CONTROLS)].find((other) => nameOf(other) === nameOf(control));
  if (same instanceof HTMLElement) same.focus({ preventScroll: true });
}

/**
 * Replaces an element's children. The focus goes to the control of the same name, or else the one in the same place.
 * @param {HTMLElement} element
 * @param {...Child} children
 */
export function redraw(element, ...children) {
  const controls = () => /** @type {HTMLElement[]} */ ([...element.querySelectorAll(CONTROLS)]);
  const before = controls();
  const place = before.findIndex((control) => control === document.activeElement);
  fill(element, ...children);
  if (place < 0) return;
  const after = controls();
  const same = after.find((control) => nameOf(control) === nameOf(before[place]));
  (same ?? after[place] ?? after.at(-1))?.focus({ preventScroll: true });
}

/**
 * Gives a function that draws a value into an element, unless it is the value already shown.
 * @template Value
 * @param {HTMLElement} element
 * @param {(value: Value) => Child} draw
 * @returns {(value: Value) => void}
 */
export function drawer(element, draw) {
  let shown = "";
  return (value) => {
    const next = JSON.stringify(value);
    if (next !== shown) redraw(element, draw(value));
    shown = next;
  };
}

/**
 * Calls `refresh` until the person leaves the screen, and more often while the server is at work.
 * @param {AbortSignal} signal
 * @param {() => Promise<unknown>} refresh
 * @param {() => boolean} isBusy
 */
export async function keepFresh(signal, refresh, isBusy) {
  for (let waited = 0; !signal.aborted; waited += BUSY_MS) {
    if (waited >= (isBusy() ? BUSY_MS : IDLE_MS) && !document.hidden) {
      waited = 0;
      await refresh().catch(() => {}); // what is shown stays, and the next round tries again
    }
    await sleep(BUSY_MS);
  }
}

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
