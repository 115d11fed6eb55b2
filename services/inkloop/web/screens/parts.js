// Pieces that several screens are made of.

import { fill, h } from "../dom.js";
import { form, labelled, messageOf, whileBusy } from "../forms.js";
import { focusSuccessor } from "./live.js";

/** @import { Child, Props } from "../dom.js" */

const NOTICE_MS = 6000;

// It is in the page from the start, because screen readers announce only changes to a region that they already know.
const notices = document.body.appendChild(h("div", { class: "notices", role: "status" }));

/**
 * Says briefly what an action did.
 * @param {string} text
 * @param {{ failed?: boolean }} [options]
 */
export function notify(text, { failed = false } = {}) {
  const notice = h("p", { class: failed ? "failed" : null }, text);
  fill(notices, notice);
  setTimeout(() => notice.remove(), failed ? 2 * NOTICE_MS : NOTICE_MS);
}

/** @param {unknown} error */
export const notifyFailure = (error) => notify(messageOf(error), { failed: true });

/**
 * A button that calls the server.
 * @param {string} label
 * @param {() => Promise<unknown> | void} work
 * @param {Props} [props]
 */
export function action(label, work, props) {
  const button = h("button", { type: "button", ...props }, label);
  button.addEventListener("click", () => whileBusy(button, async () => work()).catch(notifyFailure));
  return button;
}

/**
 * @param {string} title
 * @param {...Child} children
 */
export function panel(title, ...children) {
  return h("section", { class: "panel stack", "aria-label": title }, h("h2", null, title), ...children);
}

/** @param {...Child} children */
export const note = (...children) => h("p", { class: "muted" }, ...children);

/** @param {...Child} children */
export const row = (...children) => h("div", { class: "row" }, ...children);

/**
 * A checkbox with its label.
 * @param {Child} label
 * @param {Props} props
 */
export const tick = (label, props) => h("label", { class: "tick" }, h("input", { type: "checkbox", ...props }), label);

/**
 * @param {string[]} headings An empty one stands over buttons.
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  const heading = (/** @type {string} */ text) => text || h("span", { class: "visually-hidden" }, "Actions");
  return h(
    "table",
    { class: "listing" },
    h(
      "thead",
      null,
      h(
        "tr",
        null,
        headings.map((text) => h("th", { scope: "col" }, heading(text))),
      ),
    ),
    h(
      "tbody",
      null,
      rows.map((cells) =>
        h(
          "tr",
          null,
          cells.map((cell) => h("td", null, cell)),
        ),
      ),
    ),
  );
}

/**
 * @param {string} title
 * @param {...Child} children
 */
export function openDialog(title, ...children) {
  const dialog = h("dialog", { "aria-label": title }, h("div", { class: "stack" }, h("h2", null, title), ...children));
  const opener = document.activeElement;
  dialog.addEventListener("close", () => {
    dialog.remove();
    if (opener && !opener.isConnected) focusSuccessor(opener);
  });
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * Asks before doing something. Cancel comes first, so that a stray Enter destroys nothing.
 * @param {{ title: string, body: Child, verb: string, danger?: boolean }} question
 * @param {(values: Record<string, string>) => Promise<unknown>} work
 */
export function ask({ title, body, verb, danger = false }, work) {
  const buttons = h(
    "div",
    { class: "row at-end" },
    h("button", { type: "button", onclick: () => dialog.close() }, "Cancel"),
    h("button", { class: danger ? "primary danger" : "primary" }, verb),
  );
  const answer = async (/** @type {Record<string, string>} */ values) => {
    await work(values);
    dialog.close();
  };
  const dialog = openDialog(title, form(answer, typeof body === "string" ? h("p", null, body) : body, buttons));
}

/**
 * @param {string} label
 * @param {string} value
 * @param {string} [hint]
 */
export function copyable(label, value, hint) {
  const input = h("input", { value, readOnly: true, onfocus: () => input.select() });
  const copy = async () => {
    input.select();
    // Browsers offer the clipboard only over HTTPS and on localhost.
    if (!navigator.clipboard) return notify("It is selected. Press Ctrl+C to copy it.");
    await navigator.clipboard.writeText(value);
    notify("Copied.");
  };
  const field = labelled(label, input, hint);
  field.classList.add("copyable");
  input.after(action("Copy", copy, { "aria-label": `Copy: ${label}` }));
  return field;
}
