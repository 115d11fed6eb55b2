// The workspace's members and their work, for its owners.

import { get, post } from "../api.js";
import { fill, h } from "../dom.js";
import { field, form, labelled, submit } from "../forms.js";
import { redraw } from "../screens/live.js";
import { action, ask, copyable, note, notify, notifyFailure, openDialog, panel, row, table } from "../screens/parts.js";
import { progressPanel } from "../documents/progress.js";
import { ROLE_NAMES, roleChoice } from "../screens/roles.js";
import { showInvitations } from "./invitations.js";
import { switchTo } from "./workspaces.js";

/** @import { Caller, Member } from "../types.js" */

const ROLES_EXPLAINED =
  "A viewer reads, searches and exports. A verifier also corrects pages. An owner also adds documents and people.";

/** @param {import("../screens/index.js").Visit} visit */
export async function people({ me }) {
  const list = h("div");
  const invitations = h("div");

  async function refresh() {
    /** @type {[{ members: Member[] }, void]} */
    const [{ members }] = await Promise.all([get("/members"), showInvitations(invitations)]);
    const rows = members.map((member) => cells(member, me, refresh));
    redraw(list, rows.length ? table(["Name", "Role", ""], rows) : note("No members yet. Invite the first."));
  }

  const [progress] = await Promise.all([get("/progress"), refresh()]);
  const columns = h(
    "div",
    { class: "columns" },
    h(
      "div",
      { class: "column" },
      panel("Members", list),
      panel("Open invitations", invitations),
      progressPanel(progress.people),
    ),
    h("div", { class: "column" }, invitationPanel(refresh), me.role === "admin" && newWorkspacePanel()),
  );
  return { title: "People", content: [h("h1", null, `People in “${me.workspace}”`), columns] };
}

/**
 * @param {Member} member
 * @param {Caller} me
 * @param {() => Promise<void>} refresh
 */
function cells(member, me, refresh) {
  const { name } = member;
  const role = roleChoice({ value: member.role, "aria-label": `Role of ${name}` });
  role.addEventListener("change", async () => {
    try {
      await post("/members/role", { member: name, role: role.value });
      notify(`${name} is now ${role.value === "owner" ? "an" : "a"} ${role.value}.`);
      await refresh();
    } catch (error) {
      role.value = member.role;
      notifyFailure(error);
    }
  });
  const removal = {
    title: `Remove ${name}?`,
    body:
      "They are signed out of this workspace. Their tokens stop working, and so do the tokens and invitations that " +
      "they made for others. The pages they verified stay.",
    verb: "Remove",
    danger: true,
  };
  const remove = () => ask(removal, () => post("/members/remove", { member: name }).then(refresh));
  const resetLink = () => resetPassword(member).then(refresh);
  const reset = { class: "quiet", "aria-label": `Reset password of ${name}` };
  return [
    [name, h("small", null, name === me.name ? " (you)" : member.has_account ? "" : " (token only)")],
    name === me.name ? ROLE_NAMES[me.role] : role,
    name !== me.name && [
      me.role === "admin" && member.has_account && action("Reset password", resetLink, reset),
      action("Remove", remove, { class: "quiet danger", "aria-label": `Remove ${name}` }),
    ],
  ];
}

/** @param {{ role: string } | { reset_account: string }} request */
async function invitationLink(request) {
  const { code } = await post("/invitations", request);
  return copyable("Invitation link", `${location.origin}/join#${code}`, "It works once, within a week.");
}

/** @param {Member} member */
async function resetPassword({ name }) {
  const dialog = openDialog(
    `A new password for ${name}`,
    h("p", null, "Send them this link. There they give their name and choose a new password."),
    await invitationLink({ reset_account: name }),
    h(
      "div",
      { class: "row at-end" },
      action("Done", () => dialog.close()),
    ),
  );
}

/** @param {() => Promise<void>} refresh */
function invitationPanel(refresh) {
  const made = h("div", { class: "part" });
  /** @param {Record<string, string>} values */
  async function invite({ role }) {
    fill(made, await invitationLink({ role }));
    made.querySelector("input")?.focus();
    await refresh();
  }
  const role = labelled("Role", roleChoice({ name: "role", value: "verifier" }), ROLES_EXPLAINED);
  return panel("Invite someone", form(invite, role, row(submit("Make a link"))), made);
}

function newWorkspacePanel() {
  /** @param {Record<string, string>} values */
  async function create({ name }) {
    const made = await post("/workspaces", { name });
    if (!made.created) throw new Error(`There is a workspace “${name}” already. Choose another name.`);
    await switchTo(made.name, "/people");
  }
  return panel(
    "New workspace",
    note("A workspace has its own documents and members, which no other can see."),
    form(create, field("Workspace name", { name: "name", required: true }), row(h("button", null, "Create and open"))),
  );
}
