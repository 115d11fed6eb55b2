// The untagged occurrences, on the open page, of the names that the document knows.

import { getAll } from "../../api.js";
import { Spellings } from "./occurrences.js";
import { passagesOf, writtenLines } from "./passages.js";

/** @import { Messages } from "../../types.js" */
/** @import { Host } from "../host.js" */
/** @import { Layout } from "../layout/layout.js" */
/** @import { Occurrence } from "./occurrences.js" */
/** @import { Passage } from "./passages.js" */

const NAMES = ["person", "place"];
const INDEX_LASTS_MS = 60_000;

export class Offers {
  #index = new Spellings();
  #fetchedAt = -Infinity;
  /** By page, what was tagged since the screen opened. The index has it only once it is verified. @type {Map<string, Passage[]>} */
  #tagged = new Map();
  /** @type {Set<string>} */
  #passed = new Set();
  /** @type {{ layout: Layout, found: Occurrence[] } | undefined} */
  #last;

  /** @param {Host} host @param {() => void} onArrival */
  constructor(host, onArrival) {
    this.host = host;
    this.onArrival = onArrival;
  }

  /** In reading order. */
  get all() {
    const { layout } = this.host;
    if (this.#last?.layout !== layout) this.#last = { layout, found: this.#find(layout) };
    return this.#last.found.filter((occurrence) => !this.#passed.has(this.#keyOf(occurrence)));
  }

  /** @param {Occurrence} occurrence */
  pass(occurrence) {
    this.#passed.add(this.#keyOf(occurrence));
  }

  /** Keeps the open page's tags for the pages that follow. */
  note() {
    this.#tagged.delete(this.host.page.id);
    this.#tagged.set(this.host.page.id, passagesOf(this.host.layout));
  }

  async fetchIndex() {
    if (performance.now() - this.#fetchedAt < INDEX_LASTS_MS) return;
    this.#fetchedAt = performance.now();
    /** @type {Messages["Name"][] | undefined} */
    const names = await getAll(`${this.host.path}/names`, "names").catch(() => undefined); // the last list serves
    if (!names) return void (this.#fetchedAt = -Infinity);
    this.#index = new Spellings();
    // Of two names with one spelling, that on more pages is offered.
    for (const { kind, name, spellings } of names.sort((a, b) => a.pages.length - b.pages.length))
      for (const words of [name, ...spellings]) this.#index.add(words, { kind, value: name });
    this.#last = undefined;
    this.onArrival();
  }

  /** @param {Layout} layout */
  #find(layout) {
    const known = new Spellings(this.#index);
    for (const { kind, value, words } of [...this.#tagged.values()].flat()) {
      if (NAMES.includes(kind)) known.add(words, { kind, value: value || words });
      else if (kind === "abbreviation" && value) known.add(words, { kind, value });
    }
    // Words that are written otherwise get the name as their value, so that the index has them under it.
    return known
      .untaggedIn(writtenLines(layout))
      .map((found) => (found.value === found.words ? { ...found, value: "" } : found));
  }

  /** It outlasts typing earlier in its line. @param {Occurrence} occurrence */
  #keyOf(occurrence) {
    const { spans, words } = occurrence;
    const alike = this.#last?.found.filter((other) => other.spans[0].id === spans[0].id && other.words === words);
    return JSON.stringify([this.host.page.id, spans[0].id, words, alike?.indexOf(occurrence)]);
  }
}
