// Fields, forms and buttons that wait for the server and say what went wrong.

import { h } from "./dom.js";

/** @import { Child, Props } from "./dom.js" */

let hints = 0;

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string | HTMLElement} [hint]
 */
export function labelled(label, control, hint) {
  const id = `field-${++hints}`;
  control.id = id;
  if (hint) control.setAttribute("aria-describedby", `${id}-hint`);
  return h(
    "div",
    { class: "field" },
    h("label", { for: id }, label),
    control,
    hint && h("small", { id: `${id}-hint` }, hint),
  );
}

/**
 * @param {string} label
 * @param {Props} props of the input
 * @param {string} [hint]
 */
export function field(label, props, hint) {
  return labelled(label, h("input", props), hint);
}

/** @param {string} label */
export function submit(label) {
  return h("button", { class: "primary", type: "submit" }, label);
}

/**
 * @param {(values: Record<string, string>, form: HTMLFormElement) => Promise<unknown>} send
 * @param {...Child} children
 */
export function form(send, ...children) {
  const problem = h("p", { class: "problem", role: "alert" });
  const element = h("form", { class: "stack" }, ...children, problem);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    problem.textContent = "";
    const values = Object.fromEntries([...new FormData(element)].map(([name, value]) => [name, String(value)]));
    whileBusy(element, () => send(values, element)).catch((error) => (problem.textContent = messageOf(error)));
  });
  return element;
}

/**
 * Ignores a second press while the first is being answered. Disabling the control would lose the keyboard's place.
 * @param {HTMLElement} element
 * @param {() => Promise<unknown>} work
 */
export async function whileBusy(element, work) {
  if (element.classList.contains("busy")) return;
  element.classList.add("busy");
  try {
    await work();
  } finally {
    element.classList.remove("busy");
  }
}
