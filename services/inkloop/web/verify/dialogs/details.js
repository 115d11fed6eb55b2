// A page's flag, folio label and link to cite.

import { h } from "../../dom.js";
import { openDialog } from "./dialog.js";

/** @import { OpenPage } from "../state/open-page.js" */

/** @param {OpenPage} openPage @param {() => void} onSaved */
export function showDetails(openPage, onSaved) {
  const { latest: page, outbox, readOnly } = openPage;
  const { title, catalogue, id } = openPage.pages.document;
  const link = `${location.origin}/documents/${id}/pages/${page.id}`;
  const parts = [title, catalogue?.repository, catalogue?.shelfmark, page.label || `page ${page.number}`, link];
  const flag = h("input", {
    value: page.flag,
    readOnly,
    dir: "auto",
    maxLength: 500,
    placeholder: "What should someone look at?",
  });
  const label = h("input", { value: page.label, readOnly, dir: "auto", maxLength: 500, placeholder: "f. 12r" });
  const citation = h("textarea", {
    value: parts.filter(Boolean).join(", "),
    readOnly: true,
    rows: 4,
    onfocus: () => citation.select(),
  });

  /** @param {Event} event */
  function save(event) {
    event.preventDefault();
    // Only what changed is sent, so that a new label does not sign someone else's flag.
    const fields = {
      ...(flag.value !== page.flag && { flag: flag.value }),
      ...(label.value !== page.label && { label: label.value }),
    };
    const outcome = { ...fields, ...("flag" in fields && { flagged_by: openPage.pages.me.name }) };
    const { id: pageId, number, revision: base } = page;
    if (Object.keys(fields).length) outbox.add({ action: "details", pageId, number, base, fields, outcome });
    dialog.close();
    onSaved();
  }

  /** @param {string} name @param {HTMLElement} control */
  const field = (name, control) => h("label", { class: "field" }, h("b", null, name), control);
  const form = h(
    "form",
    { class: "stack", onsubmit: save },
    field("Flag with a note", flag),
    field("Folio label", label),
    field("Cite as", citation),
    h("small", null, `From ${page.source}. The link is permanent.`),
    !readOnly && h("div", null, h("button", { class: "primary" }, "Save")),
  );
  const dialog = openDialog(`Page ${page.number}`, "narrow", form);
}
