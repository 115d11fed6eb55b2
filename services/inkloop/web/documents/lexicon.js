// The words of a document's verified pages: where each stands, and a way to strike a wrong one.

import { get, post } from "../api.js";
import { fill, h } from "../dom.js";
import { documentHeading } from "./document-parts.js";
import { redraw } from "../screens/live.js";
import { action, note, notify, notifyFailure, row, table } from "../screens/parts.js";
import { isOwner, mayVerify } from "../screens/roles.js";
import { counted } from "../screens/wording.js";

/** @import { Caller, LexiconWord } from "../types.js" */

const WORDS_AT_ONCE = 100;

/** @param {import("../screens/index.js").Visit} visit */
export async function lexicon({ me, documentId }) {
  const path = `/documents/${documentId}`;
  /** @type {LexiconWord[]} */
  let words = [];
  let loads = 0;
  const list = h("div", { class: "stack lexicon" });
  const outdated = h("div", { class: "reason row apart", hidden: true });
  const filter = h("input", {
    type: "search",
    dir: "auto",
    placeholder: "Words that begin with…",
    "aria-label": "Words that begin with",
    oninput: () => load().catch(notifyFailure),
  });

  async function load(token = "") {
    const [turn, prefix] = [++loads, filter.value.trim()];
    const part = await get(`${path}/lexicon`, { prefix, page_token: token, page_size: WORDS_AT_ONCE });
    if (turn !== loads) return; // the person has typed on
    words = token ? [...words, ...part.words] : part.words;
    redraw(
      list,
      words.length
        ? table(
            ["Word", "Found on", "Origin", ""],
            words.map((word) => cells(word, path, me, offerRereading)),
          )
        : note(prefix ? "No word begins so." : "No words yet. They come from verified pages."),
      part.next_page_token && row(action("Show more", () => load(part.next_page_token))),
    );
  }

  function offerRereading() {
    async function reread() {
      const { queued } = await post(`${path}/reread`, { outdated: true });
      outdated.hidden = true;
      notify(`${counted(queued, "page")} will be read again.`);
    }
    outdated.hidden = false;
    fill(outdated, "Some open pages were read with a struck word.", isOwner(me) && action("Read them again", reread));
  }

  const [doc] = await Promise.all([get(path), load()]);
  const about = note("These words are offered while you type, and shown to language models. A struck word is not.");
  return {
    title: `Lexicon of ${doc.title}`,
    content: [
      h("div", { class: "part" }, documentHeading(doc, me)),
      h("section", { class: "panel stack" }, h("div", { class: "row apart" }, about, filter), outdated, list),
    ],
  };
}

/**
 * @param {LexiconWord} entry
 * @param {string} path of the document
 * @param {Caller} me
 * @param {() => void} outdatedPages
 */
function cells(entry, path, me, outdatedPages) {
  const { word } = entry;
  const [written, origin] = [h("bdi"), h("span", { class: "muted" })];
  const button = action("", strike, { class: "quiet" });

  function show() {
    fill(written, entry.struck ? h("s", null, word) : word);
    fill(origin, entry.struck ? "Struck" : entry.typed ? "Typed by a person" : "Confirmed as read");
    fill(button, entry.struck ? "Restore" : "Strike", h("span", { class: "visually-hidden" }, ` ${word}`));
  }

  async function strike() {
    const { outdated } = await post(`${path}/lexicon/strike`, { word, restore: entry.struck });
    entry.struck = !entry.struck;
    show();
    if (outdated) outdatedPages();
  }

  show();
  return [written, pagesOf(entry, path), origin, mayVerify(me) && button];
}

/**
 * @param {LexiconWord} entry
 * @param {string} path of the document
 */
function pagesOf({ word, pages }, path) {
  const links = h("div", { class: "row" });
  const details = h("details", null, h("summary", null, counted(pages, "page")), links);
  async function load() {
    /** @type {{ numbers: number[] }} */
    const { numbers } = await get(`${path}/lexicon/pages`, { word });
    fill(
      links,
      numbers.map((page) => h("a", { href: `${path}/pages/${page}`, "aria-label": `Page ${page}` }, page)),
    );
  }
  details.addEventListener("toggle", () => details.open && load().catch(notifyFailure));
  return details;
}
