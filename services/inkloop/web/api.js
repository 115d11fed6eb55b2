// The REST API. A call that finds the sign-in expired asks for it again and is then repeated, so no work is lost.

import { callerAs, openTab } from "./accounts/tab.js";
import { ApiError, send } from "./http.js";
import { askToSignIn } from "./sign-in.js";

/** @import { Caller } from "./types.js" */

export { ApiError };

/** @type {Promise<Caller | undefined> | undefined} */
let caller;
/** @type {Promise<void> | undefined} */
let signingIn;

/** Who is signed in, or undefined for nobody. */
export function whoAmI() {
  return (caller ??= openTab().catch((error) => {
    caller = undefined;
    throw error;
  }));
}

/**
 * @param {string} path
 * @param {Record<string, string | number | boolean | undefined>} [query]
 */
export function get(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return call("GET", given.length ? `${path}?${search}` : path);
}

/**
 * All of a list that comes in parts.
 * @param {string} path
 * @param {string} field
 * @param {Parameters<typeof get>[1]} [query]
 */
export async function getAll(path, field, query = {}) {
  const all = [];
  let token = "";
  do {
    const part = await get(path, { ...query, page_token: token });
    all.push(...part[field]);
    token = part.next_page_token;
  } while (token);
  return all;
}

/**
 * @param {string} path
 * @param {object} [body]
 */
export function post(path, body = {}) {
  return call("POST", path, body);
}

/** @param {string} path */
export function remove(path) {
  return call("DELETE", path);
}

/** @type {typeof send} */
async function call(method, path, body) {
  for (;;) {
    try {
      return await send(method, path, body);
    } catch (error) {
      if (!(error instanceof ApiError) || error.status !== 401) throw error;
    }
    await (signingIn ??= signInAgain().finally(() => (signingIn = undefined)));
  }
}

async function signInAgain() {
  const shown = await whoAmI();
  if (await callerAs(shown)) return; // another tab has just renewed the session
  await askToSignIn(shown);
  if (await callerAs(shown)) return;
  // The waiting calls are one person's work, and must never be sent under another's name.
  location.reload();
  await new Promise(() => {});
}
