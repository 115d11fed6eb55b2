// The pages whose scan is there twice.

import { getAll, post } from "../api.js";
import { h } from "../dom.js";
import { action, note, notify, panel, row } from "../screens/parts.js";
import { counted, number } from "../screens/wording.js";

/** @import { Document } from "../types.js" */
/** @typedef {import("../types.js").Messages["Duplicate"]} Duplicate */

const PAGES_SHOWN = 200; // as many as one call removes

/** Asks only when the pages may have changed, since that goes through all of them. */
export function duplicatesOf() {
  let [known, found] = ["", Promise.resolve(/** @type {Duplicate[]} */ ([]))];
  return (/** @type {Document} */ doc) => {
    const now = JSON.stringify([doc.pages, doc.last_ingest]);
    if (!doc.splitting && now !== known) {
      known = now;
      found = getAll(`/documents/${doc.id}/duplicates`, "duplicates").catch(() => ((known = ""), []));
    }
    return found;
  };
}

/**
 * @param {Duplicate[]} all
 * @param {{ documentId: string, mayRemove: boolean, refresh: () => Promise<unknown> }} options
 */
export function duplicatesPanel(all, { documentId, mayRemove, refresh }) {
  if (!all.length) return false;
  const ids = new Set(all.map((page) => page.other_document_id));
  const byDocument = new Map([...ids].map((id) => [id, all.filter((page) => page.other_document_id === id)]));
  const own = (byDocument.get(documentId) ?? []).slice(0, PAGES_SHOWN);
  byDocument.delete(documentId);

  /** @type {(documentId: string, id: string, text: string) => HTMLElement} */
  const link = (documentId, id, text) => h("a", { href: `/documents/${documentId}/pages/${id}`, dir: "auto" }, text);
  const twice = own.map((page) =>
    h(
      "li",
      null,
      link(documentId, page.page_id, `Page ${number(page.number)} (${page.source})`),
      " is the same scan as ",
      link(documentId, page.other_page_id, `page ${number(page.other_number)} (${page.other_source})`),
      page.worked_on && ", but has work of its own",
    ),
  );
  const elsewhere = [...byDocument].map(([id, [first, ...others]]) =>
    h(
      "li",
      null,
      `Page ${number(first.number)}${others.length ? ` and ${number(others.length)} more are` : " is"} also in `,
      link(id, first.other_page_id, first.other_title || id),
    ),
  );

  const spare = own.filter((page) => !page.worked_on);
  async function remove() {
    await post(`/documents/${documentId}/remove-pages`, { pages: spare.map((page) => page.page_id) });
    notify(`${counted(spare.length, "page")} moved to the trash.`);
    await refresh();
  }
  return panel(
    "Scans that are there twice",
    note("These images are the same, whatever their files are called."),
    h("ul", { class: "file-names", tabIndex: 0, "aria-label": "Duplicates" }, twice, elsewhere),
    mayRemove && spare.length > 0 && row(action(`Move ${counted(spare.length, "repeated page")} to the trash`, remove)),
  );
}
