// A document's state, why it is in it, and the next thing to do.

import { post } from "../api.js";
import { h } from "../dom.js";
import { askForPassword, mendFailed, needsPassword } from "../adding/mending.js";
import { addLink, hasPages, progressBar, progressText, shares, stateBadge } from "./document-parts.js";
import { action, ask, notify, row } from "../screens/parts.js";
import { isOwner } from "../screens/roles.js";
import { askBudget, askToDelete } from "./settings.js";
import { counted, dollars, number } from "../screens/wording.js";

/** @import { Caller, Document } from "../types.js" */

/**
 * @param {Document} doc
 * @param {Caller} me
 * @param {() => Promise<unknown>} refresh
 */
export function statusPanel(doc, me, refresh) {
  const legend = shares(doc).map(({ kind, name, pages }) =>
    h("li", null, h("span", { class: `share-${kind}` }), `${number(pages)} ${name}`),
  );
  const actions = isOwner(me) ? ownerActions(doc, refresh).filter(Boolean) : [];
  return h(
    "section",
    { class: "panel stack", "aria-label": "Status" },
    h("div", { class: "row apart" }, h("h2", null, hasPages(doc) ? progressText(doc) : "No pages"), stateBadge(doc)),
    hasPages(doc) && [progressBar(doc), h("ul", { class: "share-legend" }, legend)],
    doc.reason && h("p", { class: "reason" }, doc.reason),
    doc.learning_failure && h("p", { class: "reason" }, doc.learning_failure),
    h("p", null, explanation(doc, me)),
    actions.length > 0 && row(actions),
  );
}

/**
 * @param {Document} doc
 * @param {Caller} me
 */
function explanation(doc, me) {
  const who = isOwner(me) ? "You" : "An owner";
  const reading = doc.counts.queued + doc.counts.transcribing;
  switch (doc.state) {
    case "draft":
      return `Its files are still being sent, or the upload broke off. ${who} can send them again.`;
    case "failed":
      return `Its files could not be made into pages. ${who} can try again, or add other files.`;
    case "ingesting":
      return `${number(doc.pages)} of about ${counted(doc.expected_pages, "page")} are split. Verifying can begin now.`;
    case "paused":
      return `No new page is read, but those already read can be verified. ${who} can resume it.`;
    case "budget_stop":
      return `It has spent ${dollars(doc.spent_usd)} of ${dollars(doc.budget_usd)}. ${who} can raise the budget to go on.`;
    case "done":
      if (!doc.counts.failed) return "Every page is verified, skipped or blank. The text is ready to export.";
      return `${counted(doc.counts.failed, "page")} could not be read, and an export has no text there. ${who} can try again.`;
    default:
      if (reading) return `Reading ${counted(reading, "page")}.`;
      if (!doc.counts.pending) return "The machine has read all that it can. What is left is to verify its text.";
      return "Pages are read just ahead of whoever verifies, so that each gains from the corrections before it.";
  }
}

/**
 * @param {Document} doc
 * @param {() => Promise<unknown>} refresh
 */
function ownerActions(doc, refresh) {
  const path = `/documents/${doc.id}`;
  const primary = { class: "primary" };
  if (!hasPages(doc)) {
    const isLocked = needsPassword(doc.reason);
    return [
      isLocked && action("Try again with a password", () => askForPassword(doc, refresh), primary),
      h("a", { class: isLocked ? "button" : "button primary", href: `${path}/add` }, "Add files"),
      action("Delete and start again", () => askToDelete(doc, "/new")),
    ];
  }

  /** @type {(call: string, body?: object) => Promise<unknown>} */
  const queue = async (call, body) => {
    const { queued } = await post(`${path}/${call}`, body);
    notify(queued ? `${counted(queued, "page")} will be read.` : "No page is waiting to be read.");
    return refresh();
  };
  const cost = doc.engine === "local" ? "" : ` It stops at the budget of ${dollars(doc.budget_usd)}.`;
  const rest = {
    title: "Transcribe the rest?",
    body: `Every open page is read with what has been learned so far. None is marked as verified.${cost}`,
    verb: "Transcribe",
  };
  const working = ["ingesting", "ready", "processing"].includes(doc.state);
  return [
    working && action("Pause", () => post(`${path}/pause`).then(refresh)),
    doc.state === "paused" && action("Resume", () => post(`${path}/resume`).then(refresh), primary),
    doc.state === "budget_stop" && action("Raise the budget", () => askBudget(doc, refresh), primary),
    working && action("Transcribe the rest", () => ask(rest, () => queue("rest"))),
    doc.counts.failed > 0 &&
      action("Read failed pages again", () => mendFailed(doc, () => queue("reread", { failed: true }), refresh)),
    addLink(doc),
  ];
}
