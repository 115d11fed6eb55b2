// Gives a page another scan, and a protected file its password.

import { get, getAll, post } from "../api.js";
import { h } from "../dom.js";
import { field, labelled } from "../forms.js";
import { action, ask, note, notify, notifyFailure, openDialog, row } from "../screens/parts.js";
import { named } from "./scans.js";
import { upload } from "./upload.js";
import { counted, pageName } from "../screens/wording.js";

/** @import { Document, LeftOut, Page } from "../types.js" */

const POLL_MS = 400;
const PAGES_SHOWN = 20;

/** @param {string} reason Why a file gave no page. */
export const needsPassword = (reason) => reason.includes("password");

/** Browsers offer to save any other kind of password. @param {string} hint @param {object} [props] */
export const passwordField = (hint, props) =>
  field("Password of the files", { name: "password", type: "password", autocomplete: "one-time-code", ...props }, hint);

/** What has come of a document's last files, in words. @param {Document} doc */
function lastIngestText(doc) {
  const { added, failed, replaced, transcribed } = doc.last_ingest ?? {};
  return [
    added && `${counted(added, "page")} came in.`,
    replaced && "The scan is replaced, and the old one is in the trash.",
    transcribed && `${counted(transcribed, "page")} took a transcription.`,
    failed && `${counted(failed, "page")} failed.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** Waits until the last files are split, and says what has come of them. @param {string} path of the document */
export async function report(path) {
  /** @type {Document} */
  let doc;
  while ((doc = await get(path)).splitting) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  /** @type {{ files: LeftOut[] }} */
  const { files } = await get(`${path}/left-out`, { last_ingest: true });
  const [first] = files;
  const leftOut = files.length > 1 ? "Some files were left out." : first && `${first.name}: ${first.reason}`;
  const text = [lastIngestText(doc), leftOut].filter(Boolean).join(" ");
  if (text) notify(text, { failed: Boolean(first || doc.last_ingest?.failed) });
}

/** @param {Page} page @param {() => Promise<unknown> | void} refresh */
export function askToReplace(page, refresh) {
  const chosen = h("input", { type: "file", required: true, autofocus: true });
  const kept = "Its text, tags and verification stay, and its lines are found again on the new scan.";
  const body = [
    note(page.image_hash ? `${kept} The old scan goes to the trash.` : page.failure),
    labelled("New scan", chosen, page.image_hash ? "An image, or a PDF of one page." : "All its pages come in here."),
    passwordField("Only for a protected PDF."),
  ];
  const title = `Replace the scan of ${pageName(page).toLowerCase()}`;
  ask({ title, body, verb: "Replace" }, async ({ password }) => {
    const batch = { scans: named(chosen.files ?? []), addresses: [], password, choices: { replace: page.id } };
    const done = () => void report(`/documents/${page.document_id}`).then(refresh).catch(notifyFailure);
    upload(page.document_id, batch, { isNew: false, done });
  });
}

/** @param {Document} doc @param {() => Promise<unknown>} refresh */
export function askForPassword(doc, refresh) {
  const path = `/documents/${doc.id}`;
  const body = passwordField("It is forgotten once the files are split.", { required: true, autofocus: true });
  ask({ title: "Open the protected files", body, verb: "Try again" }, async ({ password }) => {
    await post(`${path}/retry`, { password });
    await refresh();
    report(path).then(refresh).catch(notifyFailure);
  });
}

/**
 * Reads the failed pages that have an image, and offers for each of the others what would help.
 * @param {Document} doc
 * @param {() => Promise<unknown>} read
 * @param {() => Promise<unknown>} refresh
 */
export async function mendFailed(doc, read, refresh) {
  /** @type {Page[]} */
  const failed = await getAll(`/documents/${doc.id}/pages`, "pages", { state: "failed", brief: true });
  const without = failed.filter((page) => !page.image_hash);
  if (without.length < failed.length || !failed.length) await read();
  if (!without.length) return;

  /** @param {Page} page */
  function entry(page) {
    const isLocked = needsPassword(page.failure.slice(page.source.length));
    const label = isLocked ? "Give the password" : "Replace the scan";
    const mend = () => (dialog.close(), isLocked ? askForPassword(doc, refresh) : askToReplace(page, refresh));
    const button = action(label, mend, { "aria-label": `${label} of ${pageName(page).toLowerCase()}` });
    return h("div", { class: "stack" }, h("p", null, `${pageName(page)}: `, h("bdi", null, page.failure)), row(button));
  }
  const dialog = openDialog(
    "Pages without an image",
    note("Their files could not be opened, so there is nothing to read yet."),
    without.slice(0, PAGES_SHOWN).map(entry),
    without.length > PAGES_SHOWN && note(`These are the first ${PAGES_SHOWN}.`),
    h("div", { class: "row at-end" }, h("button", { onclick: () => dialog.close() }, "Close")),
  );
}
