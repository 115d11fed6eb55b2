// The sign-in form, and its offer on a screen whose sign-in has expired.

import { fill, h, showModal } from "./dom.js";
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
 * Offers to sign in, beside the screen. The form opens by itself only where no key can be on its way to the screen,
 * or someone's text would go into the password box.
 * @param {Caller} [last]
 * @returns {Promise<void>} once someone has signed in
 */
export function askToSignIn(last) {
  const why =
    "Your sign-in has ended, or someone else has signed in here. Your work is kept, and goes on where it was.";
  return new Promise((resolve) => {
    function open() {
      const dialog = h(
        "dialog",
        { "aria-label": "Sign in again" },
        h("h2", null, "Sign in again"),
        h("p", { class: "muted" }, why),
        signInForm(async () => {
          dialog.close();
          offer.remove();
          resolve();
        }, last),
      );
      document.body.append(dialog);
      showModal(dialog);
    }
    const keepCaret = (/** @type {Event} */ event) => event.preventDefault();
    const offer = h(
      "div",
      { class: "sign-in-offer", role: "alert" },
      "Your sign-in has ended. Your work is kept, and is sent once you sign in.",
      h("button", { class: "primary", onclick: open, onmousedown: keepCaret }, "Sign in again"),
    );
    document.body.append(offer);
    if (!document.querySelector(".whole-window, :is(input, textarea, select):focus")) open();
  });
}
