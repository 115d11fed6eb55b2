// Every screen but the verify screen.

import { fill, h } from "../dom.js";
import { messageOf } from "../forms.js";
import { signInForm } from "../sign-in.js";

/**
 * @param {HTMLElement} root
 * @param {import("../types.js").Caller | undefined} me
 * @param {AbortSignal} signal
 */
export async function showScreen(root, me, signal) {
  if (signal.aborted) return;
  fill(root, h("main", null, h("h1", null, "inkloop"), !me && signInForm(async () => location.reload())));
}

/**
 * @param {HTMLElement} root
 * @param {unknown} error
 */
export function showTrouble(root, error) {
  fill(root, h("main", null, h("h1", null, messageOf(error))));
}
