// A document's index of people and places, and where else each of them seems to stand.

import { get, getAll } from "../api.js";
import { fill, h } from "../dom.js";
import { messageOf } from "../forms.js";
import { action, note, panel, row } from "../screens/parts.js";
import { hitItem } from "../screens/search.js";
import { folded, keysOf, Spellings } from "../verify/tags/occurrences.js";
import { documentHeading } from "./document-parts.js";

/** @import { Hit, Messages, Page } from "../types.js" */
/** @typedef {Messages["Name"]} Name */

const HEADINGS = { person: "People", place: "Places" };
const NAMES_AT_ONCE = 200;
const SPELLINGS_SEARCHED = 5;
const WORDS_SEARCHED = 12;

/** @param {import("../screens/index.js").Visit} visit */
export async function names({ me, documentId }) {
  const path = `/documents/${documentId}`;
  /** @type {[import("../types.js").Document, Name[]]} */
  const [doc, all] = await Promise.all([get(path), getAll(`${path}/names`, "names")]);
  const { compare } = new Intl.Collator();
  all.sort((a, b) => compare(a.name, b.name));

  const lists = h("div", { class: "column" });
  const filter = h("input", { type: "search", dir: "auto", placeholder: "Find a name", "aria-label": "Find a name" });
  function draw() {
    const wanted = folded(filter.value.trim());
    const found = all.filter(({ name, spellings }) =>
      [name, ...spellings].some((words) => folded(words).includes(wanted)),
    );
    const panels = Object.entries(HEADINGS).map(([kind, heading]) => {
      const ofKind = found.filter((name) => name.kind === kind);
      return ofKind.length > 0 && panel(heading, nameList(ofKind, documentId));
    });
    const none = all.length
      ? "No name has these letters."
      : "No names yet. Select one on the verify screen, and tag it.";
    fill(lists, found.length ? panels : note(none));
  }
  filter.addEventListener("input", draw);
  draw();

  const about = note("The people and places that are tagged on verified pages.");
  return {
    title: `Names in ${doc.title}`,
    content: [
      h("div", { class: "part" }, documentHeading(doc, me)),
      h("div", { class: "row apart" }, about, filter),
      lists,
    ],
  };
}

/** @param {Name[]} listed @param {string} documentId */
function nameList(listed, documentId) {
  const list = h("ul", { class: "names" });
  const more = action("Show more", showMore);
  function showMore() {
    const shown = list.children.length;
    list.append(...listed.slice(shown, shown + NAMES_AT_ONCE).map((name) => nameItem(name, documentId)));
    more.hidden = list.children.length === listed.length;
    if (shown) list.children[shown].querySelector("a")?.focus();
  }
  showMore();
  return [list, row(more)];
}

/** @param {Name} name @param {string} documentId */
function nameItem(name, documentId) {
  const others = name.spellings.filter((words) => words !== name.name);
  const links = name.pages.map((number) =>
    h("a", { href: `/documents/${documentId}/pages/${number}`, "aria-label": `${name.name}, page ${number}` }, number),
  );
  const found = h("div", { role: "status" });
  const summary = h("summary", null, "Where else", h("span", { class: "visually-hidden" }, ` is ${name.name}`), "?");
  const details = h("details", null, summary, found);
  details.addEventListener("toggle", async () => {
    if (!details.open) return;
    fill(found, note("Searching…"));
    try {
      const { hits, isAll } = await untagged(name, documentId);
      const href = `/search?${new URLSearchParams({ q: name.spellings[0], document: documentId })}`;
      fill(
        found,
        hits.length
          ? h("ol", { class: "hits" }, hits.map(hitItem))
          : isAll && note("Nowhere without a tag, on the pages read so far."),
        !isAll && note("It stands on more pages than were looked at. ", h("a", { href }, "Search them all")),
      );
    } catch (error) {
      fill(found, h("p", { class: "problem" }, messageOf(error)));
    }
  });
  const written = others.length > 0 && h("small", null, "written ", h("bdi", null, others.join(" · ")));
  return h("li", null, row(h("bdi", { class: "name" }, name.name), written, links), details);
}

/** The lines that have one of a name's spellings, or nearly, and no tag on it. @param {Name} name @param {string} documentId */
async function untagged(name, documentId) {
  const spellings = [...new Set([name.name, ...name.spellings])].filter((words) => wordsOf(words).length);
  /** @type {Map<string, Hit>} */
  const hits = new Map();
  let isAll = spellings.length <= SPELLINGS_SEARCHED;
  for (const words of spellings.slice(0, SPELLINGS_SEARCHED)) {
    const query = wordsOf(words).slice(0, WORDS_SEARCHED).join(" ");
    /** @type {{ hits: Hit[], next_page_token: string }} */
    const found = await get("/search", { query, document_id: documentId });
    isAll &&= !found.next_page_token;
    for (const hit of found.hits) if (holds(hit.text, words)) hits.set(`${hit.page_id} ${hit.line}`, hit);
  }

  const known = new Spellings();
  for (const words of spellings) known.add(words, { kind: name.kind, value: "" });
  const kept = [];
  /** @type {Map<string, Page>} */
  const pages = new Map();
  for (const hit of hits.values()) {
    if (name.pages.includes(hit.number)) {
      /** @type {Page} */
      const page = pages.get(hit.page_id) ?? (await get(`/documents/${documentId}/pages/${hit.page_id}`));
      pages.set(hit.page_id, page);
      if (!known.untaggedIn(page.lines.filter((line) => hit.text.includes(line.text))).length) continue;
    }
    kept.push(hit);
  }
  return { hits: kept.sort((a, b) => a.number - b.number || a.line - b.line), isAll };
}

/** @param {string} text */
const wordsOf = (text) => keysOf(text).filter((key) => /[\p{L}\p{N}]/u.test(key));

/** Search gives each line with any one of the words. A name needs them all. @param {string} text @param {string} name */
function holds(text, name) {
  const written = wordsOf(text);
  return wordsOf(name).every((word) => written.some((other) => isNearly(word, other)));
}

/** The same, or in a longer word the same but for one letter. @param {string} a @param {string} b */
function isNearly(a, b) {
  if (a === b || a.length < 5) return a === b;
  let same = 0;
  while (a[same] === b[same]) same++;
  const [restOfA, restOfB] = [a.slice(same + 1), b.slice(same + 1)];
  return restOfA === restOfB || restOfA === b.slice(same) || restOfB === a.slice(same);
}
