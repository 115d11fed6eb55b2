// What is known of a document's pages, and the next few in full, so that turning a page needs no request.

import { get } from "../../api.js";
import { Pictures } from "../scan/pictures.js";

/** @import { Caller, Document, Guide, Page } from "../../types.js" */
/** @import { Outbox } from "./outbox.js" */

const AHEAD = 4;
const NEARBY = 30;
const SEARCH_EVERY_MS = 5000;

export class Pages {
  pictures = new Pictures();
  /** @type {Set<string>} The ids of pages that await approval, which this person has left to others. */
  passed = new Set();
  /** @type {Map<string, string | undefined>} By a page's id. Asked for singly, a page has the reading that is held. */
  newestReadings = new Map();
  /** @type {Map<number, Page>} The newest word on each page, maybe without its text. */
  #listed = new Map();
  /** @type {Map<string, number>} The number of each listed page, by its id. */
  #numbers = new Map();
  /** @type {Map<number, { page: Page, version: string }>} */
  #whole = new Map();
  /** @type {Map<number | string, Promise<Page>>} */
  #fetching = new Map();
  /** @type {Set<string>} The ids of pages that were first in review when last heard of. */
  #doubted = new Set();
  #searchedAt = 0;
  #doubtsListedAt = 0;

  /** @param {Document} document @param {Guide} guide @param {Caller} me @param {Outbox} outbox */
  constructor(document, guide, me, outbox) {
    this.document = document;
    this.guide = guide;
    this.me = me;
    this.outbox = outbox;
    this.path = `/documents/${document.id}`;
  }

  async fetchGuide() {
    this.guide = await get(`${this.path}/guide`);
  }

  /** @param {number} number */
  brief(number) {
    const page = this.#listed.get(number);
    return page && this.outbox.expected(page);
  }

  /** @param {string} id */
  find(id) {
    return this.brief(this.#numbers.get(id) ?? 0);
  }

  /** The number that a page has now. @param {string} id */
  async numberOf(id) {
    return (this.find(id) ?? (await this.fetch(id))).number;
  }

  /** The page with its text, if that is at hand and no decision has outdated it. @param {number} number */
  whole(number) {
    const [page, listed] = [this.#whole.get(number)?.page, this.#listed.get(number)];
    if (!page || page.revision !== listed?.revision || (listed.reading && !page.reading)) return undefined;
    return page.image_hash === listed.image_hash ? this.outbox.expected(page) : undefined;
  }

  /** Answers can overtake one another, so an older revision is ignored. @param {...Page} pages */
  note(...pages) {
    // One page in a new place means that any other may be too.
    if (pages.some((page) => this.#hasMoved(page))) {
      for (const known of [this.#listed, this.#whole, this.#numbers]) known.clear();
      this.#searchedAt = this.#doubtsListedAt = 0;
    }
    for (const page of pages) {
      if (page.revision >= (this.#listed.get(page.number)?.revision ?? 0)) this.#listed.set(page.number, page);
      this.#numbers.set(page.id, page.number);
      if (page.first_in_review) this.#doubted.add(page.id);
    }
  }

  /** @param {Page} page @param {string} [newest] The id of its newest reading, as known when it was asked for. */
  noteWhole(page, newest) {
    this.note(page);
    const version = this.#version(page, newest);
    if (this.#listed.get(page.number) === page) this.#whole.set(page.number, { page, version });
    return page;
  }

  /** @param {number | string} which Its number or id. */
  fetch(which) {
    const listed = typeof which === "number" ? this.#listed.get(which) : this.find(which);
    const newest = this.newestReadings.get(listed?.id ?? "");
    const fetching =
      this.#fetching.get(which) ??
      get(`${this.path}/pages/${which}`)
        .then((page) => this.noteWhole(page, newest))
        .finally(() => this.#fetching.delete(which));
    this.#fetching.set(which, fetching);
    return fetching;
  }

  /** The next pages for this person: those first in review, and then the others. @param {number} number */
  upcoming(number) {
    const doubted = [...this.#doubted].flatMap((id) => this.find(id) ?? []);
    const first = doubted.filter((page) => page.first_in_review && page.number !== number && this.#needsMe(page));
    const numbers = first.map((page) => page.number).sort((a, b) => a - b);
    return [...new Set([...numbers, ...this.#following(number)])].slice(0, AHEAD);
  }

  /** In the document's order, going round to the start. @param {number} number */
  #following(number) {
    /** @type {number[]} */
    const found = [];
    for (let step = 1; step < this.document.pages && found.length < AHEAD; step++) {
      const page = this.brief(((number + step - 1) % this.document.pages) + 1);
      if (page && this.#needsMe(page)) found.push(page.number);
    }
    return found;
  }

  /** Brings the pages around `number`, and those from `first` to `last`, up to date. @param {number} number @param {number[]} range */
  async refresh(number, [first, last]) {
    const after = Math.max(0, number - NEARBY / 3);
    const allListed = after === 0 && this.document.pages <= NEARBY;
    const [document] = await Promise.all([
      get(this.path),
      this.#list(after, NEARBY),
      (first <= after || last > after + NEARBY) && this.#list(first - 1, last - first + 1),
      !allListed && Date.now() - this.#doubtsListedAt > SEARCH_EVERY_MS && this.#listDoubted(),
    ]);
    this.document = document;
    const near = this.#following(number).filter((next) => next > number && next <= after + NEARBY);
    if (near.length < AHEAD && !allListed && Date.now() - this.#searchedAt > SEARCH_EVERY_MS) await this.search(number);
  }

  /** Finds open pages however far away they are. @param {number} number */
  async search(number) {
    this.#searchedAt = Date.now();
    await this.#seek("open", [number, 0]);
  }

  /** One that someone else has verified far away drops out here. */
  async #listDoubted() {
    const before = [...this.#doubted];
    const found = await this.#seek("first_in_review", [0]);
    for (const id of before) if (!found.includes(id)) this.#doubted.delete(id);
    this.#doubtsListedAt = Date.now();
  }

  /** Lists pages in a state until enough of them need this person, and gives their ids. @param {string} state @param {number[]} starts */
  async #seek(state, starts) {
    /** @type {string[]} */
    const found = [];
    for (const start of starts) {
      for (let token = String(start); token && found.length < AHEAD;) {
        const reply = await this.#list(Number(token), token === String(start) ? NEARBY : 200, state);
        found.push(...reply.pages.filter((page) => this.#needsMe(this.outbox.expected(page))).map(({ id }) => id));
        token = reply.next_page_token;
      }
    }
    return found;
  }

  /** Fetches what could be shown next, and lets go of the rest. @param {number} number */
  async prepare(number) {
    const numbers = new Set([number, ...this.upcoming(number), number + 1, number - 1]);
    const wanted = [...numbers].flatMap((it) => this.#listed.get(it) ?? []);
    for (const kept of this.#whole.keys()) if (!numbers.has(kept)) this.#whole.delete(kept);
    this.pictures.keepOnly(wanted);
    // Asking for an unread page has it read, which beyond the window could spend money that nobody meant to.
    const worthAsking = wanted.filter((page) => page.reading || page.revision || page.number === number);
    const stale = worthAsking.filter(
      (page) => this.#whole.get(page.number)?.version !== this.#version(page, this.newestReadings.get(page.id)),
    );
    for (const page of wanted) if (page.image_url) void this.pictures.load(page);
    await Promise.allSettled(stale.map((page) => this.fetch(page.number)));
  }

  /** Suggestions follow the document's generation. @param {Page} page @param {string} [newest] */
  #version(page, newest) {
    return [page.revision, newest ?? page.reading?.id, page.state, page.image_hash, this.document.generation].join();
  }

  /** @param {Page} page */
  #hasMoved({ id, number }) {
    return (this.#numbers.get(id) ?? number) !== number || (this.#listed.get(number)?.id ?? id) !== id;
  }

  /** @param {Page} page */
  #needsMe(page) {
    const closed = page.verified || page.state === "skipped" || page.state === "blank" || this.passed.has(page.id);
    return !closed && page.proposed_by !== this.me.name && (!page.held_by || page.held_by === this.me.name);
  }

  /** @param {number} after @param {number} size @param {string} [state] */
  async #list(after, size, state) {
    /** @type {{ pages: Page[], next_page_token: string }} */
    const reply = await get(`${this.path}/pages`, { brief: true, page_token: after, page_size: size, state });
    this.note(...reply.pages);
    for (const page of reply.pages) this.newestReadings.set(page.id, page.reading?.id);
    return reply;
  }
}
