// Signing in, and joining by invitation. Both load the page afresh, so that nothing of another person stays.

import { h } from "../dom.js";
import { field, form, submit } from "../forms.js";
import { send } from "../http.js";
import { signInForm } from "../sign-in.js";
import { note, row } from "../screens/parts.js";
import { keepTab } from "./tab.js";

/** @import { Child } from "../dom.js" */
/** @import { Caller } from "../types.js" */

export const PASSWORD_CHARACTERS = 10;

/** What to say to someone whose sign-in link was refused. */
export const linkRefusal = () =>
  location.search === "?link=refused" &&
  "That sign-in link is incomplete, used or no longer valid. “inkloop link” prints a new one.";

export function signIn() {
  const signedIn = async () => (location.pathname === "/signin" ? location.replace("/") : location.reload());
  return card(
    "Sign in",
    linkRefusal() && h("p", { class: "reason", role: "alert" }, linkRefusal()),
    signInForm(signedIn),
    note("No account yet? Ask an owner of the workspace to invite you."),
  );
}

/** @param {Caller | undefined} me */
export function join(me) {
  const title = "Join a workspace";
  if (!location.hash) return card(title, h("p", null, "This link lacks its code. Copy the whole invitation link."));

  /** @param {Record<string, string>} values */
  async function accept(values) {
    await send("POST", "/invitations/accept", { ...values, code: location.hash.slice(1) });
    keepTab(); // so that it shows the workspace that was joined
    location.replace("/");
  }

  const name = { name: "name", required: true, autocomplete: "username", autofocus: true };
  const password = { name: "password", type: "password", required: true, autocomplete: "new-password" };
  return card(
    title,
    note("Choose a name and a password. If you already have an account here, give its name and password."),
    form(
      accept,
      field("Name", { ...name, value: me?.has_password ? me.name : "" }, "It is shown beside the pages you verify."),
      field("Password", { ...password, minLength: PASSWORD_CHARACTERS }, `At least ${PASSWORD_CHARACTERS} characters.`),
      row(submit("Join")),
    ),
  );
}

/**
 * @param {string} title
 * @param {...Child} children
 */
function card(title, ...children) {
  return { title, content: h("div", { class: "panel stack" }, h("h1", null, title), ...children) };
}
