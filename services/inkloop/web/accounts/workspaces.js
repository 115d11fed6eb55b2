// Moving between one's workspaces.

import { post, whoAmI } from "../api.js";
import { h } from "../dom.js";
import { action, panel } from "../screens/parts.js";
import { keepTab } from "./tab.js";

/**
 * Loads the page afresh, so that nothing of the other workspace stays. New tabs open there too.
 * @param {string} workspace
 * @param {string} path
 */
export async function switchTo(workspace, path) {
  await post("/session/workspace", { workspace });
  const me = await whoAmI();
  keepTab(me && { name: me.name, workspace });
  location.assign(path);
}

/** @param {import("../types.js").Caller} me */
export function workspacesPanel(me) {
  const items = me.workspaces.map((name) =>
    h(
      "li",
      { class: "row apart" },
      name,
      name === me.workspace
        ? h("span", { class: "pill tone-accent" }, "You are here")
        : action("Open", () => switchTo(name, "/"), { "aria-label": `Open ${name}` }),
    ),
  );
  return panel("Workspaces", h("ul", { class: "stack plain" }, items));
}
