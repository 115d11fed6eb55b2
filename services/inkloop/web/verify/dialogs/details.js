// A page's flag, folio label and link to cite.

import { post } from "../../api.js";
import { h } from "../../dom.js";
import { openDialog } from "./dialog.js";

/** @import { OpenPage } from "../state/open-page.js" */

/** @param {OpenPage} openPage @param {() => void} onSaved */
export function showDetails(openPage, onSaved) {
  const { latest: page, path, readOnly } = openPage;
  const { title, catalogue, id } = openPage.pages.document;
  const link = `${location.origin}/documents/${id}/pages/${page.id}`;
  const parts = [title, catalogue?.repository, catalogue?.shelfmark, page.label || `page ${page.number}`, link];
  const flag = h("input", { value: page.flag, readOnly, dir: "auto", placeholder: "What should someone look at?" });
  const label = h("input", { value: page.label, readOnly, dir: "auto", placeholder: "f. 12r" });
  const citation = h("textarea", {
    value: parts.filter(Boolean).join(", "),
    readOnly: true,
    rows: 4,
    onfocus: () => citation.select(),
  });
  const problem = h("p", { class: "problem", role: "alert" });

  /** @param {Event} event */
  async function save(event) {
    event.preventDefault();
    // Only what changed is sent, so that a new label does not sign someone else's flag.
    const changed = {
      flag: flag.value === page.flag ? undefined : flag.value,
      label: label.value === page.label ? undefined : label.value,
    };
    try {
      openPage.pages.note(await post(path, changed));
      dialog.close();
      onSaved();
    } catch (error) {
      problem.textContent = error instanceof Error ? error.message : String(error);
    }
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
    problem,
    !readOnly && h("div", null, h("button", { class: "primary" }, "Save")),
  );
  const dialog = openDialog(`Page ${page.number}`, "narrow", form);
}
