// Which controls to show. The services decide what is allowed.

import { h } from "../dom.js";

/** @import { Props } from "../dom.js" */
/** @import { Caller } from "../types.js" */

export const ROLE_NAMES = { viewer: "Viewer", verifier: "Verifier", owner: "Owner", admin: "Administrator" };

/** @param {Caller} me */
export const isOwner = (me) => me.role === "owner" || me.role === "admin";

/** @param {Caller} me */
export const mayVerify = (me) => me.role !== "viewer";

/** @param {Props} props */
export function roleChoice(props) {
  const roles = /** @type {const} */ (["viewer", "verifier", "owner"]);
  return h(
    "select",
    props,
    roles.map((value) => h("option", { value }, ROLE_NAMES[value])),
  );
}
