// Adds files to a document that exists: more pages, or a second try after a failure.

import { get } from "../api.js";
import { h } from "../dom.js";
import { form, submit } from "../forms.js";
import { documentHeading, hasPages } from "../documents/document-parts.js";
import { note, panel, row } from "../screens/parts.js";
import { sourceFields } from "./sources.js";
import { lastSent, upload } from "./upload.js";
import { number } from "../screens/wording.js";

/** @param {import("../screens/index.js").Visit} visit */
export async function addPages({ me, documentId, signal }) {
  /** @type {import("../types.js").Document} */
  const doc = await get(`/documents/${documentId}`);
  const again = (!hasPages(doc) && lastSent.get(doc.id)) || [];
  const sources = sourceFields(signal, again);
  sources.password.autofocus = again.length > 0;
  const details = form(
    async () => upload(doc.id, sources.batch(), { isNew: false }),
    hasPages(doc) && note(`The new pages come after page ${number(doc.pages)}. Move them afterwards under Pages.`),
    doc.state === "failed" && h("p", { class: "reason" }, doc.reason),
    sources.options,
    row(submit("Upload and read")),
  );
  const columns = h("div", { class: "columns" }, sources.picker, panel("Add pages", details));
  return { title: `Add pages · ${doc.title}`, content: [...documentHeading(doc, me), columns] };
}
