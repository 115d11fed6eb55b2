// The sign-in form, and the dialog that shows it over a screen whose sign-in has expired.

import { fill, h } from "./dom.js";
import { field, form, submit } from "./forms.js";
import { send } from "./http.js";

/** @import { Caller } from "./types.js" */

/**
 * @param {() => Promise<unknown>} signedIn
 * @param {Caller} [last] who was signed in before
 */
export function signInForm(signedIn, last) {
  const holder = h("div");

  /** @param {boolean} withToken */
  function offer(withToken) {
    const fields = withToken
      ? field(
          "Sign-in link or token",
          { name: "token", type: "password", required: true, autocomplete: "off", autofocus: true },
          "“inkloop link” prints a new link.",
        )
      : [
          field("Name", {
            name: "name",
            required: true,
            autocomplete: "username",
            value: last?.name,
            autofocus: !last,
          }),
          field("Password", {
            name: "password",
            type: "password",
            required: true,
            autocomplete: "current-password",
            autofocus: Boolean(last),
          }),
        ];
    const other = h(
      "button",
      { type: "button", class: "quiet", onclick: () => offer(!withToken) },
      withToken ? "Use a password" : "Use a link or token",
    );
    fill(holder, form(signIn, fields, h("div", { class: "row" }, submit("Sign in"), other)));
    if (holder.isConnected) holder.querySelector("input")?.focus();
  }

  /** @param {Record<string, string>} values */
  async function signIn(values) {
    await send("POST", "/session", "token" in values ? { token: tokenIn(values.token) } : values);
    await signedIn();
  }

  offer(Boolean(last && !last.has_password));
  return holder;
}

/** @param {string} pasted a token, or a link that holds one */
function tokenIn(pasted) {
  return new URLSearchParams(pasted.trim().split("?")[1]).get("token") ?? pasted.trim();
}

/**
 * @param {Caller} [last]
 * @returns {Promise<void>} once someone has signed in
 */
export function askToSignIn(last) {
  const why = "Your sign-in has ended, or someone else has signed in here. Your work is kept, and goes on where it was.";
  return new Promise((resolve) => {
    const dialog = h(
      "dialog",
      {
        "aria-label": "Sign in again",
        onkeydown: (/** @type {Event} */ event) => event.stopPropagation(), // the screen beneath has keys of its own
        onclose: () => dialog.isConnected && dialog.showModal(), // Escape would leave the waiting calls stranded
      },
      h("h2", null, "Sign in again"),
      h("p", { class: "muted" }, why),
      signInForm(async () => {
        dialog.close();
        dialog.remove();
        resolve();
      }, last),
    );
    document.body.append(dialog);
    dialog.showModal();
  });
}
