// A page's state in words, and as a sign that needs no colour.

/** @import { Page } from "../types.js" */

/** @type {Record<string, [name: string, sign: string]>} */
const STATES = {
  pending: ["Not read yet", ""],
  queued: ["Waiting", "…"],
  transcribing: ["Being read", "…"],
  transcribed: ["To verify", "○"],
  confirmed: ["Confirmed", "✓"],
  corrected: ["Corrected", "✎"],
  proposed: ["Awaits approval", "◐"],
  imported: ["Imported, to verify", "○"],
  skipped: ["Skipped", "»"],
  blank: ["Blank", "–"],
  failed: ["Failed", "!"],
};

/** A decision that has not arrived yet counts too. @param {Page} page */
export const comesFirst = (page) => page.first_in_review && !page.verified && page.state !== "skipped";

/** @param {Page} page */
export function stateOf(page) {
  const waiting = page.proposed_by ? "proposed" : page.imported && "imported";
  const state = (!page.verified && waiting) || page.state;
  const [name, sign] = STATES[state];
  return { state, name, sign };
}
