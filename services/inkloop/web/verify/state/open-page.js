// The page in front of the person, and what they can decide about it. It draws nothing.

import { get, post } from "../../api.js";
import { differs, draftOf, placedOn } from "./draft.js";
import { refreshed, rowsOf, textOf, verifiedLines } from "../text/rows.js";

/** @import { Page } from "../../types.js" */
/** @import { Draft } from "./draft.js" */
/** @import { Decision } from "./outbox.js" */
/** @import { Pages } from "./pages.js" */
/** @import { Stopwatch } from "./stopwatch.js" */

export class OpenPage {
  /** Its text is still on its way. */
  loading = false;
  /** @type {{ before: Page, after: number, draft?: Draft }[]} */
  #decided = [];

  /** @param {Pages} pages @param {Stopwatch} stopwatch @param {Page} page */
  constructor(pages, stopwatch, page) {
    this.pages = pages;
    this.outbox = pages.outbox;
    this.stopwatch = stopwatch;
    this.readOnly = pages.me.role === "viewer";
    /** The page as it was put on screen. Only the person replaces it. */
    this.page = page;
    this.draft = draftOf(page);
    this.turnTo(page.number);
  }

  /** The newest word on the page, without its text. */
  get latest() {
    return this.pages.find(this.page.id) ?? this.page;
  }

  /** The same with its text, if that is at hand. */
  get whole() {
    return this.pages.whole(this.pages.find(this.page.id)?.number ?? 0);
  }

  get path() {
    return `${this.pages.path}/pages/${this.page.id}`;
  }

  get changed() {
    return differs(this.draft, this.page);
  }

  /** Whether there is no text to look at. */
  get empty() {
    return !this.page.reading && !this.page.verified && !textOf(this.draft.rows);
  }

  /** Whether someone decided on the page after the draft began. */
  get overtaken() {
    return this.latest.revision > this.draft.base;
  }

  /** Says whether the page is known. @param {number} number */
  turnTo(number) {
    const whole = this.pages.whole(number);
    const page = whole ?? this.pages.brief(number);
    if (!page) return false;
    const stored = this.outbox.drafts.get(page.id);
    const kept = this.readOnly || stored?.givenUp ? undefined : stored;
    this.page = page;
    this.draft = kept ?? draftOf(page);
    this.loading = !whole && !kept && Boolean(page.reading || page.revision);
    this.stopwatch.restart();
    return true;
  }

  /** Shows text that has arrived for an empty page. Says whether there was any. */
  fillIn() {
    const { whole } = this;
    if (!whole) return false;
    if (this.loading) return this.turnTo(whole.number);
    const emptyUntilNow = this.empty && !this.changed && (whole.reading || whole.verified || whole.imported);
    if (emptyUntilNow) {
      this.outbox.drafts.delete(whole.id);
      return this.turnTo(whole.number);
    }
    // A draft can be opened before its page has arrived.
    if (whole.revision === this.draft.base && whole.reading?.id === this.draft.readingId) this.page = whole;
    return false;
  }

  /** Follows the page to its new number. Says whether it has one. */
  async followMove() {
    const { id } = this.page;
    const number = await this.pages.numberOf(id).catch(() => undefined); // offline, which the header says
    if (!number || id !== this.page.id || number === this.page.number) return false;
    this.page = { ...this.page, number };
    this.draft.number = number;
    return true;
  }

  /** Follows a page that has been turned or split, and keeps what was typed. Says whether it has been. */
  followImage() {
    const { whole } = this;
    if (!whole || this.loading || whole.image_hash === this.draft.imageHash) return false;
    if (this.changed || this.draft.sentAs) {
      this.draft = placedOn(this.draft, whole);
      this.outbox.drafts.set(whole.id, this.draft);
    } else {
      this.draft = draftOf(whole);
      this.outbox.drafts.delete(whole.id);
    }
    this.page = whole;
    return true;
  }

  keep() {
    this.draft.sentAs = "";
    this.outbox.drafts.set(this.page.id, this.draft);
  }

  /** Tells the server where the person is. It waits for the outbox, because a decision lets go of the page. */
  async hold() {
    if (this.readOnly || this.outbox.waiting.length) return;
    const fields = { page: this.page.id, reading_id: this.draft.readingId };
    await post(`${this.pages.path}/open`, fields).catch(() => {}); // the draft has the reading anyway
  }

  confirm() {
    const { rows, records, readingId } = this.draft;
    const { me, document } = this.pages;
    const text = textOf(rows);
    const approves = this.page.proposed_by && this.page.proposed_by !== me.name && !this.changed;
    const state = text === this.page.reading?.text ? "confirmed" : "corrected";
    const outcome =
      document.require_approval && !approves
        ? { state: "transcribed", verified: false, proposed_by: me.name }
        : { state, verified: true, verified_by: me.name, proposed_by: "" };
    const fields = { text, records, reading_id: readingId, seconds: this.stopwatch.seconds };
    this.#remember(this.changed ? this.draft : undefined);
    this.draft.sentAs = this.#decide("confirm", fields, { ...outcome, text, records, imported: false });
    this.outbox.drafts.set(this.page.id, this.draft);
    this.page = this.outbox.expected(this.page);
  }

  /** Confirms one line, or takes that back. @param {number} index @param {boolean} verified */
  verifyLine(index, verified) {
    const { rows, readingId } = this.draft;
    rows[index] = { ...rows[index], verified: verified ? rows[index].text : undefined };
    const lines = verifiedLines(rows);
    this.#decide("lines", { lines, reading_id: readingId }, { confirmed_lines: lines });
    this.keep();
  }

  /** What was typed stays as a draft. */
  skip() {
    this.#remember(undefined);
    this.#decide("skip", {}, { state: "skipped", imported: false });
    if (this.changed) this.keep();
    else this.outbox.drafts.delete(this.page.id);
  }

  /** Takes back one's decision on this page, or else one's last. Gives the id of its page. */
  undo() {
    const { page, latest } = this;
    const here = latest.state === "skipped" || [latest.verified_by, latest.proposed_by].includes(this.pages.me.name);
    const index = this.#decided.findLastIndex((it) => !here || it.before.id === page.id);
    if (index < 0 && !here) return undefined;
    const reopened = { ...page, state: "transcribed", verified: false, verified_by: "", proposed_by: "" };
    const earlier = { before: reopened, after: this.draft.base, draft: this.draft };
    const { before, after, draft } = index < 0 ? earlier : this.#decided.splice(index, 1)[0];
    const { id, number, state, verified, verified_by, proposed_by, imported, text, records } = before;
    const base = id === page.id ? this.draft.base : after;
    const outcome = { state, verified, verified_by, proposed_by, imported, text, records };
    this.outbox.add({ action: "undo", pageId: id, number, base, fields: {}, outcome });
    // The text comes back as it was confirmed, so that one slip does not cost a page of typing.
    const kept = this.outbox.drafts.get(id) ?? draft ?? draftOf(before);
    this.outbox.drafts.set(id, { ...kept, base: base + 1, sentAs: "" });
    return id;
  }

  /** A refused decision cannot be undone: its revision number may now be someone else's. @param {Decision} refused */
  forget(refused) {
    this.#decided = this.#decided.filter((it) => it.before.id !== refused.pageId);
  }

  /** Makes the draft build on a revision that the person has now seen. @param {Page} theirs */
  buildOn(theirs) {
    this.page = theirs;
    this.draft = { ...this.draft, base: theirs.revision, refusal: "" };
    this.keep();
  }

  /** Files the draft in the page's history, and leaves what stands there now. @param {Page} theirs */
  giveWayTo(theirs) {
    this.buildOn(theirs);
    const { rows, records, readingId } = this.draft;
    this.#decide("confirm", { text: textOf(rows), records, reading_id: readingId }, {});
    this.draft.sentAs = this.#decide("undo", {}, {});
    this.outbox.drafts.set(theirs.id, { ...this.draft, givenUp: true });
    this.draft = draftOf(this.outbox.expected(theirs));
  }

  /**
   * Waits for the page's newest reading, and gives its rows merged into the person's own.
   * @param {boolean} again Have it read again, even where that costs money.
   * @param {AbortSignal} signal
   */
  async readAfresh(again, signal) {
    const { path, page } = this;
    const left = () => signal.aborted || this.page.id !== page.id;
    while (this.outbox.waiting.length && !left()) await new Promise((resume) => setTimeout(resume, 50));
    if (again && !left()) await post(`${path}/reread`);
    while (!left()) {
      /** @type {Page} */
      const fresh = await get(path, { wait: true });
      if (!fresh.settled || left()) continue;
      this.pages.noteWhole(fresh);
      if (this.overtaken || fresh.reading?.id === this.draft.readingId) return undefined;
      const untouched = !this.changed && !verifiedLines(this.draft.rows).length;
      if (JSON.stringify(this.draft.records) === JSON.stringify(page.records))
        this.draft.records = draftOf(fresh).records;
      [this.page, this.draft.readingId] = [fresh, fresh.reading?.id];
      return untouched ? rowsOf(fresh) : refreshed(this.draft.rows, rowsOf({ ...fresh, confirmed_lines: [] }));
    }
    return undefined;
  }

  /** @param {Draft | undefined} draft */
  #remember(draft) {
    this.#decided.push({ before: this.page, after: this.draft.base + 1, draft: structuredClone(draft) });
  }

  /** @param {Decision["action"]} action @param {object} fields @param {Partial<Page>} outcome */
  #decide(action, fields, outcome) {
    const { id: pageId, number } = this.page;
    this.draft.refusal = "";
    return this.outbox.add({ action, pageId, number, base: this.draft.base++, fields, outcome });
  }
}
