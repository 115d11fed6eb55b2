// Sends decisions in order, and repeats each until the server answers. It goes on after the screen is left.

import { ApiError, post } from "../../api.js";
import { Shelf } from "./storage.js";

/** @import { Caller, Page } from "../../types.js" */
/** @import { Draft } from "./draft.js" */

/**
 * @typedef {object} Decision
 * @property {string} id The request id. Ids sort by time.
 * @property {"confirm" | "lines" | "skip" | "undo"} action
 * @property {string} pageId
 * @property {number} number
 * @property {number} base The revision that it builds on.
 * @property {object} fields
 * @property {Partial<Page>} outcome How the page is shown until the server answers.
 */

const PAINT_MS = 50; // a server on the same computer would compete with painting the next page
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5000;
const REFUSALS = [400, 403, 404, 409, 413];

/** @type {Map<string, Outbox>} */
const outboxes = new Map();

/** @param {Caller} me @param {string} documentId */
export function outboxOf(me, documentId) {
  const outbox = outboxes.get(documentId) ?? new Outbox(me, documentId);
  outboxes.set(documentId, outbox);
  return outbox;
}

export class Outbox {
  failing = false;
  /** @type {((news: { page?: Page, refused?: Decision, why?: string }) => void) | undefined} */
  onNews;
  #sending = false;
  #retryNow = () => {};

  /** @param {Caller} me @param {string} documentId */
  constructor(me, documentId) {
    this.documentId = documentId;
    /** @type {Shelf<Decision>} */
    this.shelf = new Shelf(me, documentId, "outbox");
    /** @type {Shelf<Draft>} */
    this.drafts = new Shelf(me, documentId, "drafts");
    this.waiting = this.shelf.values();
    addEventListener("online", () => this.#retryNow());
    void this.#send();
  }

  /** @param {Omit<Decision, "id">} decision */
  add(decision) {
    const time = Math.max(Date.now(), parseInt(this.waiting.at(-1)?.id ?? "0") + 1);
    const id = `${time}-${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;
    this.shelf.set(id, { ...decision, id });
    this.waiting.push({ ...decision, id });
    setTimeout(() => void this.#send(), PAINT_MS);
    return id;
  }

  /**
   * The page as it will be once its decisions have arrived.
   * @param {Page} page
   * @returns {Page}
   */
  expected(page) {
    return this.waiting
      .filter((it) => it.pageId === page.id && it.base >= page.revision)
      .reduce((shown, it) => ({ ...shown, ...it.outcome, revision: it.base + 1 }), page);
  }

  async #send() {
    if (this.#sending) return;
    this.#sending = true;
    for (let pause = FIRST_PAUSE_MS; this.waiting.length; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      const news = await this.#attempt(this.waiting[0]);
      this.waiting = this.shelf.values(); // another tab may have sent some
      this.failing = !news;
      this.onNews?.(news ?? {});
      if (news) pause = FIRST_PAUSE_MS;
      else await new Promise((resume) => setTimeout((this.#retryNow = () => resume(undefined)), pause));
    }
    this.#sending = false;
  }

  /** Gives nothing if it must be tried again. @param {Decision} decision */
  async #attempt(decision) {
    const { id, pageId, action, base, fields } = decision;
    if (!this.shelf.get(id)) return {};
    try {
      const path = `/documents/${this.documentId}/pages/${pageId}/${action}`;
      /** @type {Page} */
      const page = await post(path, { ...fields, base_revision: base, request_id: id });
      if (this.drafts.get(pageId)?.sentAs === id) this.drafts.delete(pageId);
      this.shelf.delete(id);
      return { page };
    } catch (error) {
      if (!(error instanceof ApiError) || !REFUSALS.includes(error.status)) return undefined;
      this.#handBack(decision, error.message);
      return { refused: decision, why: error.message };
    }
  }

  /** @param {Decision} refused @param {string} why */
  #handBack(refused, why) {
    const draft = this.drafts.get(refused.pageId);
    const reopened = { base: refused.base, sentAs: "", givenUp: false, refusal: why };
    if (draft) this.drafts.set(refused.pageId, { ...draft, ...reopened });
    // Later decisions on the page count on this one's revision number, which may now be someone else's.
    for (const later of this.shelf.values()) if (later.pageId === refused.pageId) this.shelf.delete(later.id);
  }
}
