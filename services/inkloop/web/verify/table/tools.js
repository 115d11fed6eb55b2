// The buttons beside the grid and the text.

import { h } from "../../dom.js";
import { keyLabel } from "../keys.js";

/** @import { Child, Props } from "../../dom.js" */

/**
 * A press leaves the focus, the caret and a touch keyboard where they are.
 * @param {Child} label @param {() => unknown} onclick @param {Props} [props] @param {string} [key] That does the same.
 */
export function toolButton(label, onclick, props, key) {
  const onmousedown = (/** @type {Event} */ event) => event.preventDefault();
  const hint = key && h("kbd", { "aria-hidden": "true" }, keyLabel(key));
  return h("button", { type: "button", onclick, onmousedown, ...props }, label, hint);
}
