// One's own password, API tokens and workspaces.

import { get, post } from "../api.js";
import { fill, h } from "../dom.js";
import { field, form, labelled } from "../forms.js";
import { send } from "../http.js";
import { PASSWORD_CHARACTERS } from "./entrance.js";
import { redraw } from "../screens/live.js";
import { action, ask, copyable, note, notify, panel, row, table } from "../screens/parts.js";
import { isOwner, ROLE_NAMES, roleChoice } from "../screens/roles.js";
import { day } from "../screens/wording.js";
import { workspacesPanel } from "./workspaces.js";

/** @import { Caller, Token } from "../types.js" */

/** @param {import("../screens/index.js").Visit} visit */
export async function account({ me }) {
  const who = h("div", null, h("h1", null, me.name), note(`${ROLE_NAMES[me.role]} in the workspace “${me.workspace}”`));
  const side = [workspacesPanel(me), me.has_password && passwordPanel(me)];
  const tokens = await tokensPanel(me);
  return {
    title: "Account",
    content: [
      h("div", { class: "heading" }, who, action("Sign out", signOut)),
      h("div", { class: "columns" }, tokens, h("div", { class: "column" }, side)),
    ],
  };
}

async function signOut() {
  await send("DELETE", "/session").catch((error) => {
    if (error.status !== 401) throw error; // it had ended already
  });
  location.assign("/signin");
}

/** @param {Caller} me */
function passwordPanel(me) {
  /** @type {Parameters<typeof form>[0]} */
  const change = async (values, element) => {
    await post("/me/password", values);
    element.reset();
    notify("Your password is changed, and you are signed out everywhere else. Your API tokens still work.");
  };
  const secret = { type: "password", required: true };
  const fresh = { ...secret, name: "new_password", autocomplete: "new-password", minLength: PASSWORD_CHARACTERS };
  return panel(
    "Password",
    form(
      change,
      h("input", { hidden: true, autocomplete: "username", defaultValue: me.name }), // for password managers
      field("Current password", { ...secret, name: "password", autocomplete: "current-password" }),
      field("New password", fresh, `At least ${PASSWORD_CHARACTERS} characters.`),
      row(h("button", null, "Change password")),
    ),
  );
}

/** @param {Token} token */
const nameOf = ({ label, member }) => label || `the token of ${member}`;

/** @param {Caller} me */
async function tokensPanel(me) {
  const [list, made] = [h("div", { class: "part" }), h("div", { class: "part" })];

  async function refresh() {
    /** @type {{ tokens: Token[] }} */
    const { tokens } = await get("/tokens");
    const rows = tokens.map((token) => [
      [token.label || "–", token.suspended && h("small", null, " (suspended since a restore)")],
      token.member,
      ROLE_NAMES[token.role],
      [day(token.create_time), token.made_by && ` by ${token.made_by}`],
      [token.suspended && isOwner(me) && reinstateButton(token), revokeButton(token)],
    ]);
    redraw(list, rows.length > 0 && table(["Purpose", "Acts as", "Role", "Made", ""], rows));
  }

  /** @param {Token} token */
  function reinstateButton(token) {
    const reinstate = () => post("/tokens/reinstate", { token_id: token.id }).then(refresh);
    return action("Reinstate", reinstate, { class: "quiet", "aria-label": `Reinstate ${nameOf(token)}` });
  }

  /** @param {Token} token */
  function revokeButton(token) {
    const name = nameOf(token);
    const question = {
      title: `Revoke ${name}?`,
      body: "Whatever uses it stops working.",
      verb: "Revoke",
      danger: true,
    };
    async function revoke() {
      await post("/tokens/revoke", { token_id: token.id });
      fill(made);
      await refresh();
    }
    return action("Revoke", () => ask(question, revoke), { class: "quiet danger", "aria-label": `Revoke ${name}` });
  }

  /** @type {Parameters<typeof form>[0]} */
  const create = async (values, element) => {
    const { token } = await post("/tokens", values);
    element.reset();
    fill(made, copyable("New token", token, "Copy it now. It is not shown again."));
    made.querySelector("input")?.focus();
    await refresh();
  };

  // The administrator is no member, so their tokens need a name and a role of their own.
  const member = me.role === "admin" && [
    field("Acts as", { name: "member", required: true }),
    labelled("Role", roleChoice({ name: "role" })),
  ];
  const purpose = field("Purpose", { name: "label", required: true });
  await refresh();
  return panel(
    "API tokens",
    note("A token lets a script, or the inkloop command, work in this workspace."),
    list,
    form(create, h("div", { class: "row fields" }, purpose, member, h("button", null, "Make a token"))),
    made,
  );
}
