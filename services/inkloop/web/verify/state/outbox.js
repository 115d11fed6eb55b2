// Sends decisions in order, and repeats each until the server answers. It goes on after the screen is left.

import { ApiError, get, post } from "../../api.js";
import { Drafts } from "./drafts.js";
import { Shelf } from "./storage.js";

/** @import { Caller, Messages, Page } from "../../types.js" */

/**
 * @typedef {object} Decision
 * @property {string} id The request id. Ids sort by time.
 * @property {"confirm" | "lines" | "skip" | "undo" | "details"} action A flag or label is "details", and no revision.
 * @property {string} pageId
 * @property {number} number
 * @property {number} base The revision that it builds on.
 * @property {{ layout?: Messages["Layout"], set_aside?: boolean, [other: string]: unknown }} fields
 * @property {Partial<Page>} outcome How the page is shown until the server answers.
 *
 * @typedef {{ page?: Page, refused?: Decision, why?: string, leftNoRevision?: Decision }} News
 */

const PAINT_MS = 50; // a server on the same computer would compete with painting the next page
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5000;
const REFUSALS = [400, 403, 404, 409, 413];

/** @type {Map<string, Outbox>} */
const outboxes = new Map();

addEventListener("beforeunload", (event) => {
  if ([...outboxes.values()].some((outbox) => outbox.waiting.length)) event.preventDefault();
});

/** @param {Caller} me @param {string} documentId */
export function outboxOf(me, documentId) {
  const outbox = outboxes.get(documentId) ?? new Outbox(me, documentId);
  outboxes.set(documentId, outbox);
  return outbox;
}

export class Outbox {
  failing = false;
  /** @type {((news: News) => void) | undefined} */
  onNews;
  #sending = false;
  #retryNow = () => {};

  /** @param {Caller} me @param {string} documentId */
  constructor(me, documentId) {
    this.documentId = documentId;
    /** @type {Shelf<Decision>} */
    this.shelf = new Shelf(me, documentId, "outbox");
    this.drafts = new Drafts(me, documentId);
    this.waiting = this.shelf.values();
    addEventListener("online", () => this.#retryNow());
    // Another tab's decisions count here too, and are sent from here if that tab closes.
    this.shelf.watch(() => {
      this.waiting = this.shelf.values();
      setTimeout(() => void this.#send(), LONGEST_PAUSE_MS);
    });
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
    return this.waiting.reduce((shown, { pageId, action, base, fields, outcome }) => {
      if (pageId !== page.id) return shown;
      if (action === "details") return { ...shown, ...outcome };
      const lines = fields.set_aside ? {} : fields.layout;
      return base < page.revision ? shown : { ...shown, ...lines, ...outcome, revision: base + 1 };
    }, page);
  }

  async #send() {
    if (this.#sending) return;
    this.#sending = true;
    for (let pause = FIRST_PAUSE_MS; this.waiting.length; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      const news = await this.#attempt(this.waiting[0]).catch(() => undefined);
      this.waiting = this.shelf.values(); // another tab may have sent some
      this.failing = !news;
      this.onNews?.(news ?? {});
      if (news) pause = FIRST_PAUSE_MS;
      else await new Promise((resume) => setTimeout((this.#retryNow = () => resume(undefined)), pause));
    }
    this.#sending = false;
  }

  /** Throws if it must be tried again. @param {Decision} decision @returns {Promise<News>} */
  async #attempt(decision) {
    const { id, pageId, action, base, fields } = decision;
    if (!this.shelf.get(id)) return {};
    const path = `/documents/${this.documentId}/pages/${pageId}`;
    /** @type {Page | ApiError} */
    const answer = await orRefusal(
      action === "details"
        ? post(path, fields)
        : post(`${path}/${action}`, { ...fields, base_revision: base, request_id: id }),
    );
    const isRefused = answer instanceof ApiError;
    const news = isRefused ? { refused: decision, why: answer.message } : { page: answer };
    // Single lines can come to nothing though nobody else has decided. What waits behind them is still good.
    const now = action === "lines" && (isRefused ? await orRefusal(get(path)) : answer);
    const leftNoRevision = now && !(now instanceof ApiError) && now.revision === base ? decision : undefined;
    this.shelf.delete(id);
    if (leftNoRevision) this.#closeUp(decision);
    else if (isRefused && action !== "details") this.#handBack(decision, answer.message);
    else if (this.drafts.get(pageId)?.sentAs === id) this.drafts.delete(pageId);
    return { ...news, leftNoRevision };
  }

  /** @param {Decision} dropped */
  #closeUp({ pageId, base }) {
    const draft = this.drafts.get(pageId);
    if (draft && draft.base > base) this.drafts.set({ ...draft, base: draft.base - 1 });
    for (const later of this.shelf.values())
      if (later.pageId === pageId) this.shelf.set(later.id, { ...later, base: later.base - 1 });
  }

  /** @param {Decision} refused @param {string} why */
  #handBack({ pageId, base, action }, why) {
    const draft = this.drafts.get(pageId);
    // The text of a confirmation that could not be undone is safe on the server.
    if (action === "undo" && draft?.undone) this.drafts.delete(pageId);
    else if (draft) this.drafts.set({ ...draft, base, sentAs: "", givenUp: false, refusal: why });
    // Later decisions on the page count on this one's revision number, which may now be someone else's.
    for (const later of this.shelf.values())
      if (later.pageId === pageId && later.action !== "details") this.shelf.delete(later.id);
  }
}

/** @param {Promise<Page>} call */
function orRefusal(call) {
  return call.catch((error) => {
    if (error instanceof ApiError && REFUSALS.includes(error.status)) return error;
    throw error;
  });
}
