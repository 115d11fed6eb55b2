// The workspace's documents, newest first.

import { getAll } from "../api.js";
import { h } from "../dom.js";
import { catalogueLine, hasPages, openLink, progressBar, progressText, stateBadge } from "./document-parts.js";
import { askToExport } from "./exports.js";
import { drawer, keepFresh } from "../screens/live.js";
import { note } from "../screens/parts.js";
import { isOwner } from "../screens/roles.js";
import { day } from "../screens/wording.js";

/** @import { Caller, Document } from "../types.js" */

const FILTER_FROM = 8;

/** @param {import("../screens/index.js").Visit} visit */
export async function documentList({ me, signal }) {
  let documents = await allDocuments();
  const list = h("div");
  const filter = h("input", {
    type: "search",
    placeholder: "Title or shelfmark",
    "aria-label": "Filter by title or shelfmark",
    oninput: show,
  });
  const draw = drawer(list, (/** @type {Document[]} */ shown) => {
    if (!documents.length) return welcome(me);
    if (!shown.length) return note("No document has that in its title or catalogue fields.");
    return h(
      "ul",
      { class: "panel documents" },
      shown.map((doc) => entry(doc, me)),
    );
  });

  const exportSeveral = h("button", { onclick: () => askToExport(matching().filter(hasPages)) }, "Export several");

  function matching() {
    const wanted = filter.value.trim().toLowerCase();
    return documents.filter((doc) => `${doc.title} ${catalogueLine(doc)}`.toLowerCase().includes(wanted));
  }

  function show() {
    filter.hidden = documents.length < FILTER_FROM && !filter.value;
    exportSeveral.hidden = matching().filter(hasPages).length < 2;
    draw(matching());
  }

  async function refresh() {
    documents = await allDocuments();
    show();
  }

  show();
  keepFresh(signal, refresh, () => documents.some((doc) => doc.busy));
  const add = isOwner(me) && h("a", { class: "button primary", href: "/new" }, "Add a document");
  return {
    title: "Documents",
    content: [h("div", { class: "heading" }, h("h1", null, "Documents"), filter, exportSeveral, add), list],
  };
}

/** @returns {Promise<Document[]>} */
async function allDocuments() {
  return (await getAll("/documents", "documents")).reverse();
}

/**
 * @param {Document} doc
 * @param {Caller} me
 */
function entry(doc, me) {
  return h(
    "li",
    null,
    h(
      "div",
      null,
      h("h2", null, h("a", { href: `/documents/${doc.id}/overview`, dir: "auto" }, doc.title)),
      h("small", null, catalogueLine(doc) || `Added ${day(doc.create_time)}`),
    ),
    h(
      "div",
      { class: "standing" },
      h("div", { class: "row apart" }, stateBadge(doc), hasPages(doc) && h("small", null, progressText(doc))),
      hasPages(doc) && progressBar(doc),
    ),
    openLink(doc, me, { class: "button" }),
  );
}

/** @param {Caller} me */
function welcome(me) {
  const next = isOwner(me)
    ? "Add the scans of a letter, a register or a book. inkloop reads them, and learns from every page you verify."
    : "They appear here when an owner of the workspace adds them.";
  return h("div", { class: "panel stack nothing-yet" }, h("h2", null, "No documents yet"), note(next));
}
