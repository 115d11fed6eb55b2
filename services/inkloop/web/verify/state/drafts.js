// One person's drafts in one document. All their tabs share them.

import { Shelf } from "./storage.js";

/** @import { Caller } from "../../types.js" */
/** @import { Draft, RowsDraft } from "./draft.js" */
/** @typedef {{ pageId: string, number: number, refusal?: string }} Unconfirmed */

export class Drafts {
  /** @type {Map<string, Unconfirmed>} By page id, those that hold work and are not on their way to the server. */
  unconfirmed = new Map();
  /** @type {Map<string, string | undefined>} Each as this tab last read or wrote it. */
  #seen = new Map();

  /** @param {Caller} me @param {string} documentId */
  constructor(me, documentId) {
    /** @type {Shelf<Draft | RowsDraft>} */
    this.shelf = new Shelf(me, documentId, "drafts");
    for (const draft of this.shelf.values()) this.#list(draft.pageId, draft);
    this.shelf.watch((pageId) => this.#list(pageId, this.shelf.get(pageId)));
  }

  /** @param {string} pageId */
  get(pageId) {
    return this.shelf.get(pageId);
  }

  /** Gives it to work on. From now on, `changedElsewhere` tells of other tabs' edits. @param {string} pageId */
  open(pageId) {
    this.#seen = new Map([[pageId, this.shelf.stored(pageId)]]);
    return this.get(pageId);
  }

  /** @param {string} pageId */
  changedElsewhere(pageId) {
    return this.#seen.get(pageId) !== this.shelf.stored(pageId);
  }

  /** @param {Draft | RowsDraft} draft */
  set(draft) {
    this.#seen.set(draft.pageId, this.shelf.set(draft.pageId, draft));
    this.#list(draft.pageId, draft);
  }

  /** @param {string} pageId */
  delete(pageId) {
    this.shelf.delete(pageId);
    this.#seen.delete(pageId);
    this.unconfirmed.delete(pageId);
  }

  /** @param {string} pageId @param {Draft | RowsDraft | undefined} draft */
  #list(pageId, draft) {
    if (!draft || draft.sentAs || (draft.asItStands && !draft.refusal)) this.unconfirmed.delete(pageId);
    else this.unconfirmed.set(pageId, { pageId, number: draft.number, refusal: draft.refusal });
  }
}
