// The invitations that can still be accepted.

import { get, post } from "../api.js";
import { redraw } from "../screens/live.js";
import { action, note, notify, table } from "../screens/parts.js";
import { day } from "../screens/wording.js";

/** @import { Invitation } from "../types.js" */

/** @param {HTMLElement} list */
export async function showInvitations(list) {
  /** @type {{ invitations: Invitation[] }} */
  const { invitations } = await get("/invitations");
  const rows = invitations.map(({ id, role, reset_account, made_by, expire_time }) => {
    const gives = role ? `Joining as ${role}` : `A new password for ${reset_account}`;
    async function withdraw() {
      await post("/invitations/withdraw", { id });
      notify("The invitation is withdrawn, and its link no longer works.");
      await showInvitations(list);
    }
    const button = action("Withdraw", withdraw, { class: "quiet danger", "aria-label": `Withdraw: ${gives}` });
    return [gives, made_by || "–", day(expire_time), button];
  });
  redraw(list, rows.length ? table(["For", "Made by", "Expires", ""], rows) : note("No invitation is open."));
}
