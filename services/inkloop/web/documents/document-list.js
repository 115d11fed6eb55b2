// The workspace's documents, newest first.

import { get } from "../api.js";
import { h } from "../dom.js";
import { catalogueLine, hasPages, openLink, progressBar, stateBadge } from "./document-parts.js";
import { askToExport } from "./exports.js";
import { drawer, keepFresh } from "../screens/live.js";
import { action, note, notifyFailure, row } from "../screens/parts.js";
import { isOwner } from "../screens/roles.js";
import { day } from "../screens/wording.js";

/** @import { Caller, Document } from "../types.js" */

const FILTER_FROM = 8;
const AT_ONCE = 50;
const TYPING_REST_MS = 150;

/** @param {import("../screens/index.js").Visit} visit */
export async function documentList({ me, signal }) {
  /** @type {Document[]} */
  let documents = [];
  let [wanted, refreshes, resting] = [AT_ONCE, 0, 0];
  const list = h("div");
  const filter = h("input", {
    type: "search",
    placeholder: "Title or shelfmark",
    "aria-label": "Filter by title or shelfmark",
    oninput: () => {
      clearTimeout(resting);
      wanted = AT_ONCE;
      resting = setTimeout(() => refresh().catch(notifyFailure), TYPING_REST_MS);
    },
  });
  const draw = drawer(list, (/** @type {{ shown: Document[], isFiltered: boolean }} */ { shown, isFiltered }) => {
    if (!shown.length) return isFiltered ? note("No document has that in its title or catalogue fields.") : welcome(me);
    return h(
      "ul",
      { class: "panel documents" },
      shown.map((doc) => entry(doc, me)),
    );
  });
  const exportSeveral = action("Export several", async () => {
    askToExport((await newest(filter.value, Infinity)).found.filter(hasPages));
  });
  const showMore = action("Show more", () => {
    wanted += AT_ONCE;
    return refresh();
  });

  async function refresh() {
    const turn = ++refreshes;
    const { found, hasMore } = await newest(filter.value, wanted);
    if (turn !== refreshes) return; // a later one knows better
    documents = found;
    filter.hidden = documents.length < FILTER_FROM && !filter.value && filter !== document.activeElement;
    exportSeveral.hidden = documents.filter(hasPages).length < 2;
    showMore.hidden = !hasMore;
    draw({ shown: documents, isFiltered: Boolean(filter.value.trim()) });
  }

  await refresh();
  keepFresh(signal, refresh, () => documents.some((doc) => doc.busy));
  const forOwners = isOwner(me) && [
    h("a", { class: "button", href: "/trash" }, "Trash"),
    h("a", { class: "button primary", href: "/new" }, "Add a document"),
  ];
  const heading = h("div", { class: "heading" }, h("h1", null, "Documents"), filter, exportSeveral, forOwners);
  return { title: "Documents", content: [heading, h("div", { class: "stack" }, list, row(showMore))] };
}

/** @param {string} containing @param {number} most */
async function newest(containing, most) {
  /** @type {Document[]} */
  const found = [];
  let token = "";
  do {
    const size = Math.min(200, most - found.length);
    const part = await get("/documents", { newest_first: true, containing, page_size: size, page_token: token });
    found.push(...part.documents);
    token = part.next_page_token;
  } while (token && found.length < most);
  return { found, hasMore: Boolean(token) };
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
      h("div", { class: "row apart" }, stateBadge(doc), hasPages(doc) && h("small", null, doc.summary)),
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
