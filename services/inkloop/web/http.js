// One REST call. Screens use api.js, which also deals with an expired sign-in.

export class ApiError extends Error {
  /**
   * @param {number} status 0 when the server could not be reached
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const UNREACHABLE = "The server cannot be reached. Check the connection, and try again.";

/** @typedef {{ name: string, workspace: string }} Identity */

/** @type {Record<string, string>} */
let identity = {};

/**
 * Tabs share one cookie, which another tab may change. So every call names the person and workspace that this one
 * shows, and the server refuses it sooner than act as anyone else.
 * @param {Identity} [shown]
 */
export function actAs(shown) {
  identity = shown ? { "inkloop-person": encodeURIComponent(shown.name), "inkloop-workspace": shown.workspace } : {};
}

/**
 * @param {string} method
 * @param {string} path under /api/v1
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function send(method, path, body) {
  const headers = { ...identity, ...(body && { "content-type": "application/json" }) };
  const content = body && JSON.stringify(body);
  const reply = await fetch(`/api/v1${path}`, { method, cache: "no-store", headers, body: content }).catch(() => null);
  if (!reply) throw new ApiError(0, UNREACHABLE);
  const answer = await reply.json().catch(() => null);
  if (!reply.ok) throw new ApiError(reply.status, answer?.error ?? `The server answered ${reply.status}. Try again.`);
  if (!answer) throw new ApiError(0, UNREACHABLE);
  return answer;
}
