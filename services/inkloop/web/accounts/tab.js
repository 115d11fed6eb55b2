// Which person and workspace this tab shows. Each tab keeps its own, also when it is loaded again.

import { actAs, send } from "../http.js";

/** @import { Identity } from "../http.js" */
/** @import { Caller } from "../types.js" */

const KEPT = "inkloop-tab";

/** Who the tab is to show, or undefined for nobody. A link to a document leads into that document's workspace. */
export async function openTab() {
  /** @type {Identity | null} */
  const kept = JSON.parse(sessionStorage.getItem(KEPT) ?? "null");
  let me = (kept && (await callerAs(kept))) ?? (await callerAs(undefined));
  const id = /^\/documents\/([^/]+)/.exec(location.pathname)?.[1];
  if (me && id && me.workspaces.length > 1) {
    const found = await send("GET", `/workspaces/find?${new URLSearchParams({ id })}`).catch((error) => {
      if (error.status !== 404) throw error; // the screen says that there is no such document
    });
    if (found && found.name !== me.workspace) me = await callerAs({ name: me.name, workspace: found.name });
  }
  actAs(me);
  keepTab(me);
  return me;
}

/**
 * Sets what the tab shows when it is next loaded: by default, whatever the session says.
 * @param {Identity} [identity]
 */
export function keepTab(identity) {
  try {
    if (identity) sessionStorage.setItem(KEPT, JSON.stringify({ name: identity.name, workspace: identity.workspace }));
    else sessionStorage.removeItem(KEPT);
  } catch {
    // With its storage full, a tab that is loaded again shows the session's workspace, and acts in that.
  }
}

/**
 * Undefined unless the browser's session can act so.
 * @param {Identity | undefined} identity
 * @returns {Promise<Caller | undefined>}
 */
export function callerAs(identity) {
  actAs(identity);
  return send("GET", "/me").catch((error) => {
    if (error.status !== 401 && error.status !== 404) throw error;
  });
}
