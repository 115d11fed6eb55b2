// Each person's work, in one document or the whole workspace.

import { post } from "../api.js";
import { action, ask, note, notify, panel, table } from "../screens/parts.js";
import { counted, duration, number } from "../screens/wording.js";

/** @import { PersonProgress } from "../types.js" */
/** @typedef {{ path: string, refresh: () => Promise<unknown> }} InDocument */

/**
 * @param {PersonProgress[]} people
 * @param {InDocument} [inDocument] Pages are reopened one document at a time.
 */
export function progressPanel(people, inDocument) {
  const headings = ["Person", "As read", "Corrected", "Skipped", "To approve", "A page", ...(inDocument ? [""] : [])];
  const rows = people.map((person) => [
    person.name,
    ...[person.confirmed, person.corrected, person.skipped, person.awaiting_approval].map(number),
    duration(person.seconds),
    ...(inDocument ? [reopenButton(person, inDocument)] : []),
  ]);
  return panel("Progress by person", people.length ? table(headings, rows) : note("Nobody has verified a page yet."));
}

/**
 * @param {PersonProgress} person
 * @param {InDocument} inDocument
 */
function reopenButton({ name, confirmed, corrected }, { path, refresh }) {
  const question = {
    title: `Reopen the pages of ${name}?`,
    body: "The text stays. It stops teaching and counting as verified until someone else approves it.",
    verb: `Reopen ${counted(confirmed + corrected, "page")}`,
  };
  async function reopen() {
    const { reopened } = await post(`${path}/reopen`, { person: name });
    notify(`Reopened ${counted(reopened, "page")}.`);
    await refresh();
  }
  const props = { class: "quiet", "aria-label": `Reopen the pages of ${name}` };
  return confirmed + corrected > 0 && action("Reopen", () => ask(question, reopen), props);
}
