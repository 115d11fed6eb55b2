// Search across the workspace, or one document. The query is in the address, so Back returns to the hits.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { messageOf } from "../forms.js";
import { navigate } from "../router.js";
import { action, note } from "./parts.js";
import { counted, pageName } from "./wording.js";

/** @import { Hit } from "../types.js" */

const LINE_PIXELS = 64;

export async function search() {
  const asked = new URLSearchParams(location.search);
  const [query, documentId] = [asked.get("q")?.trim() ?? "", asked.get("document") ?? ""];
  const doc = documentId && (await get(`/documents/${encodeURIComponent(documentId)}`));

  const input = h("input", {
    type: "search",
    value: query,
    dir: "auto",
    autofocus: true,
    "aria-label": "Words to find",
  });
  /** @param {string} within */
  const address = (within) => `/search?${new URLSearchParams({ q: input.value, ...(within && { document: within }) })}`;
  const form = h("form", { class: "search-form", role: "search" }, input, h("button", { class: "primary" }, "Search"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    navigate(address(documentId));
  });
  const scope = doc
    ? note(
        ["In ", h("a", { href: `/documents/${doc.id}/overview` }, doc.title), " only. "],
        h("a", { href: address("") }, "Search every document"),
      )
    : note("Finds verified and unverified pages. Case, accents and small misreadings are forgiven.");

  return {
    title: query ? `Search for ${query}` : "Search",
    content: [h("h1", null, "Search"), h("div", { class: "stack" }, form, scope), query && results(query, documentId)],
  };
}

/**
 * @param {string} query
 * @param {string} documentId
 */
function results(query, documentId) {
  const summary = h("p", { role: "status" }, "Searching…");
  const list = h("ol", { class: "panel hits", hidden: true });
  const more = action("Show more", load, { hidden: true });
  let token = "";

  async function load() {
    /** @type {{ hits: Hit[], next_page_token: string }} */
    const found = await get("/search", { query, document_id: documentId, page_token: token });
    const items = found.hits.map(hitItem);
    list.append(...items);
    if (token) items[0]?.querySelector("a")?.focus();
    token = found.next_page_token;
    const count = list.children.length;
    [list.hidden, more.hidden] = [!count, !token];
    const nothing = "Nothing was found. Pages not read yet are not searched: “Transcribe the rest” reads them.";
    fill(
      summary,
      count ? `${counted(count, "line")} found${token ? " so far" : ""}, the closest spellings first.` : nothing,
    );
  }

  load().catch((error) => fill(summary, h("span", { class: "problem" }, messageOf(error))));
  return h("div", { class: "stack" }, summary, list, h("div", null, more));
}

/** @param {Hit} hit */
export function hitItem(hit) {
  const characters = [...hit.text]; // the server counts code points
  /** @type {(start: number, end?: number) => string} */
  const piece = (start, end) => characters.slice(start, end).join("");
  const state = h(
    "span",
    { class: `pill tone-${hit.verified ? "ok" : "warn"}` },
    hit.verified ? "Verified" : "Not verified",
  );
  return h(
    "li",
    null,
    h(
      "a",
      { href: `/documents/${hit.document_id}/pages/${hit.page_id}?line=${hit.line}` },
      h("div", { class: "row apart" }, h("small", null, h("bdi", null, hit.title), ` · ${pageName(hit)}`), state),
      lineImage(hit),
      h("p", { dir: "auto" }, piece(0, hit.start), h("mark", null, piece(hit.start, hit.end)), piece(hit.end)),
    ),
  );
}

/**
 * The whole page's image, behind a window that shows only the line.
 * @param {Hit} hit
 */
function lineImage({ polygon, image_url, width: pageWidth, height: pageHeight }) {
  if (!polygon.length || !image_url) return null;
  const [xs, ys] = [polygon.map((point) => point.x), polygon.map((point) => point.y)];
  const margin = (Math.max(...ys) - Math.min(...ys)) / 8 + 2;
  const [left, top] = [Math.max(0, Math.min(...xs) - margin), Math.max(0, Math.min(...ys) - margin)];
  const width = Math.min(pageWidth, Math.max(...xs) + margin) - left;
  const height = Math.min(pageHeight, Math.max(...ys) + margin) - top;
  const placed = {
    width: `${(100 * pageWidth) / width}%`,
    left: `${(-100 * left) / width}%`,
    top: `${(-100 * top) / height}%`,
  };
  return h(
    "div",
    { class: "line-cut", style: { aspectRatio: `${width} / ${height}`, width: `${(LINE_PIXELS * width) / height}px` } },
    h("img", { loading: "lazy", src: image_url, alt: "", style: placed }),
  );
}
