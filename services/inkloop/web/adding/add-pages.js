// Adds files to a document that exists: more pages, at its end or at a place, and transcriptions of those that it has.

import { get } from "../api.js";
import { h } from "../dom.js";
import { form, labelled, submit } from "../forms.js";
import { navigate } from "../router.js";
import { documentHeading, hasPages } from "../documents/document-parts.js";
import { note, notifyFailure, panel, row, tick } from "../screens/parts.js";
import { report } from "./mending.js";
import { sourceFields } from "./sources.js";
import { upload } from "./upload.js";
import { number } from "../screens/wording.js";

/** @param {import("../screens/index.js").Visit} visit */
export async function addPages({ me, documentId, signal }) {
  const path = `/documents/${documentId}`;
  /** @type {import("../types.js").Document} */
  const doc = await get(path);
  const value = new URLSearchParams(location.search).get("at") ?? "";
  const at = h("input", { name: "at", type: "number", min: 1, max: doc.pages + 1, value });
  const onchange = () => (at.disabled = !at.disabled);
  const overlaying = h(
    "div",
    { class: "stack", hidden: true },
    note("A transcription with no scan beside it is laid over the page that was made from its scan."),
    tick("Take only the text, and add no pages", { name: "only", onchange }),
    tick("Replace text that people have verified or proposed", { name: "overwrite" }),
  );
  const sources = sourceFields(signal, (_, mayHoldText) => (overlaying.hidden = !mayHoldText || !hasPages(doc)));

  /** @param {Record<string, string>} values */
  async function send({ at, only, overwrite }) {
    const batch = sources.batch();
    const choices = { at: Number(at || 0), only_transcriptions: Boolean(only), overwrite: Boolean(overwrite) };
    function done() {
      navigate(`${path}/overview`);
      report(path).catch(notifyFailure);
    }
    upload(doc.id, { ...batch, choices: { ...batch.choices, ...choices } }, { isNew: false, done });
  }

  const hint = `The number that the first new page is to have. Without one, they come after page ${number(doc.pages)}.`;
  const details = form(
    send,
    hasPages(doc) && labelled("Insert at", at, hint),
    doc.state === "failed" && h("p", { class: "reason" }, doc.reason),
    sources.options,
    overlaying,
    row(submit("Upload and read")),
  );
  const columns = h("div", { class: "columns" }, sources.picker, panel("Add pages", details));
  return { title: `Add pages · ${doc.title}`, content: [...documentHeading(doc, me), columns] };
}
