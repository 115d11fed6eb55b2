// How a document is shown wherever it appears: its state, its progress and its heading.

import { h } from "../dom.js";
import { mayVerify } from "../screens/roles.js";
import { counted, number } from "../screens/wording.js";

/** @import { Props } from "../dom.js" */
/** @import { Caller, Document } from "../types.js" */

/** @type {Record<string, [name: string, tone: string]>} */
const STATES = {
  draft: ["Upload not finished", "warn"],
  ingesting: ["Splitting into pages", "accent"],
  ready: ["Ready", "accent"],
  processing: ["In progress", "accent"],
  done: ["Done", "ok"],
  paused: ["Paused", "warn"],
  budget_stop: ["Stopped by its budget", "warn"],
  failed: ["Failed", "danger"],
};

/** @param {Document} doc */
export function stateBadge(doc) {
  const [name, tone] = stateOf(doc);
  return h("span", { class: `pill tone-${tone}` }, name);
}

/** @param {Document} doc @returns {[name: string, tone: string]} */
function stateOf(doc) {
  const { failed, pending, queued, transcribing } = doc.counts;
  if (doc.state === "done" && failed === doc.pages) return ["Every page failed", "danger"];
  if (doc.state === "done" && failed) return [`${counted(failed, "page")} failed`, "warn"];
  if (doc.state === "ready" && !(pending + queued + transcribing)) return ["Read, not verified", "accent"];
  return STATES[doc.state] ?? [doc.state, "accent"];
}

/** @param {Document} doc */
export const totalPages = (doc) => Math.max(doc.pages, doc.expected_pages);

/** @param {Document} doc */
export const verifiedPages = (doc) => doc.counts.confirmed + doc.counts.corrected;

/** @param {Document} doc */
export const hasPages = (doc) => doc.state !== "draft" && doc.state !== "failed";

/**
 * The pages in the groups that a progress bar shows, without the empty ones.
 * @param {Document} doc
 */
export function shares(doc) {
  const { transcribed, skipped, blank, failed } = doc.counts;
  const unread = totalPages(doc) - verifiedPages(doc) - transcribed - skipped - blank - failed;
  return [
    { kind: "verified", name: "verified", pages: verifiedPages(doc) },
    { kind: "closed", name: "skipped or blank", pages: skipped + blank },
    { kind: "failed", name: "failed", pages: failed },
    { kind: "read", name: "read, not verified", pages: transcribed },
    { kind: "unread", name: "waiting to be read", pages: unread },
  ].filter((share) => share.pages > 0);
}

/** @param {Document} doc */
export function progressBar(doc) {
  const label = shares(doc).map((share) => `${number(share.pages)} ${share.name}`);
  return h(
    "div",
    { class: "shares", role: "img", "aria-label": label.join("; ") || "No pages" },
    shares(doc).map((share) => h("span", { class: `share-${share.kind}`, style: { flexGrow: share.pages } })),
  );
}

/** @param {Document} doc */
export const progressText = (doc) => `${number(verifiedPages(doc))} of ${counted(totalPages(doc), "page")} verified`;

/** @param {Document} doc */
export function catalogueLine({ catalogue }) {
  return [catalogue?.repository, catalogue?.shelfmark, catalogue?.dates].filter(Boolean).join(" · ");
}

/**
 * The way into the verify screen.
 * @param {Document} doc
 * @param {Caller} me
 * @param {Props} props
 */
export function openLink(doc, me, props) {
  const verifying = mayVerify(me) && doc.state !== "done";
  const href = `/documents/${doc.id}${verifying ? "" : "/pages/1"}`;
  const label = verifying ? "Verify" : "Read";
  return hasPages(doc) && h("a", { href, "aria-label": `${label} ${doc.title}`, ...props }, label);
}

/** @param {Document} doc */
export const addLink = (doc) =>
  !doc.splitting && h("a", { class: "button", href: `/documents/${doc.id}/add` }, "Add pages");

/**
 * @param {Document} doc
 * @param {Caller} me
 */
export function documentHeading(doc, me) {
  /** @type {(href: string, name: string) => HTMLElement} */
  const tab = (href, name) => h("a", { href, "aria-current": href === location.pathname ? "page" : null }, name);
  return [
    h(
      "div",
      { class: "heading" },
      h("div", null, h("h1", { dir: "auto" }, doc.title), h("p", { class: "muted" }, catalogueLine(doc))),
      openLink(doc, me, { class: "button primary" }),
    ),
    h(
      "nav",
      { class: "tab-links ruled", "aria-label": "Document" },
      tab(`/documents/${doc.id}/overview`, "Overview"),
      hasPages(doc) && tab(`/documents/${doc.id}/pages`, "Pages"),
      tab(`/documents/${doc.id}/lexicon`, "Lexicon"),
      tab(`/documents/${doc.id}/names`, "Names"),
      tab(`/search?document=${doc.id}`, "Search its text"),
    ),
  ];
}
