// The frame of the verify screen's dialogs.

import { h, showModal } from "../../dom.js";

/** @import { Child } from "../../dom.js" */

/** @param {string} title @param {string} kind @param {...Child} content */
export function openDialog(title, kind, ...content) {
  const close = h("button", { class: "quiet close", onclick: () => dialog.close() }, "Close");
  const dialog = h(
    "dialog",
    { class: `verify-dialog ${kind}`, "aria-label": title },
    h("h2", null, title),
    h("div", { class: "stack body", tabIndex: kind === "narrow" ? undefined : 0 }, ...content),
    close,
  );
  // Pressing a button would otherwise move the selection, and the text would lose its caret.
  dialog.addEventListener("mousedown", (event) => {
    if (event.target instanceof Element && event.target.closest("button")) event.preventDefault();
  });
  document.querySelector(".verify")?.append(dialog);
  showModal(dialog);
  return dialog;
}
