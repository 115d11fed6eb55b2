// The page in front of the person, and their draft of it. It draws nothing.

import { post } from "../../api.js";
import { contentIn, differs, draftOf, fromRows, placedOn, recordsDiffer } from "./draft.js";
import { Edits } from "./edits.js";
import { hasTable } from "../layout/layout.js";
import { withoutLooseTags } from "../layout/tags.js";

/** @import { Page } from "../../types.js" */
/** @import { Layout } from "../layout/layout.js" */
/** @import { Content, Draft } from "./draft.js" */
/** @import { Pages } from "./pages.js" */
/** @import { Stopwatch } from "./stopwatch.js" */

export class OpenPage {
  /** Its text is still on its way. */
  loading = false;
  edits = new Edits();

  /** @param {Pages} pages @param {Stopwatch} stopwatch @param {Page} page */
  constructor(pages, stopwatch, page) {
    this.pages = pages;
    this.outbox = pages.outbox;
    this.drafts = pages.outbox.drafts;
    this.stopwatch = stopwatch;
    this.readOnly = pages.me.role === "viewer";
    /** The page that the draft is compared with. */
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

  get locked() {
    return this.readOnly || this.loading;
  }

  get changed() {
    return differs(this.draft, this.page);
  }

  /** Whether there is no text to look at. */
  get empty() {
    return !this.page.reading && !this.page.verified && !this.draft.layout.lines.some((line) => line.text);
  }

  /** Whether someone decided on the page after the draft began. */
  get overtaken() {
    return this.latest.revision > this.draft.base;
  }

  /** Only records that are shown are confirmed. */
  get showsRecords() {
    const { record_schema: schema, is_table: isTable } = this.pages.guide;
    const { layout, records, recordsEdited } = this.draft;
    // A register has such records only from a language model.
    const besideText = Boolean(schema) && !hasTable(layout) && (!isTable || Boolean(records?.length || recordsEdited));
    return besideText || recordsDiffer(this.draft, this.page);
  }

  /** Says whether the page is known. @param {number} number */
  turnTo(number) {
    const whole = this.pages.whole(number);
    const page = whole ?? this.pages.brief(number);
    if (!page) return false;
    const kept = this.#stored(page, Boolean(whole));
    this.page = page;
    this.draft = kept ?? draftOf(page);
    this.edits = new Edits();
    this.loading = !whole && !kept && Boolean(page.reading || page.revision);
    this.stopwatch.restart();
    return true;
  }

  /** One edit. @param {Partial<Content>} content @param {[number, number]} [selection] As it was. @param {string} [typingIn] */
  change(content, selection, typingIn) {
    const before = this.draft;
    this.edits.note({ content: contentIn(before), selection }, typingIn);
    const layout = withoutLooseTags(before.layout, content.layout ?? before.layout);
    this.draft = { ...before, ...content, layout, undone: false };
    this.keep();
  }

  /** Gives the state that it went to, if there was one. @param {"undo" | "redo"} direction @param {[number, number]} selection */
  step(direction, selection) {
    const state = this.edits.step(direction, { content: contentIn(this.draft), selection });
    if (!state) return undefined;
    this.draft = { ...this.draft, ...state.content, undone: false };
    this.keep();
    return state;
  }

  /** Completes an earlier edit, so that both are undone as one. @param {(layout: Layout) => Layout} change */
  amend(change) {
    this.edits.amend(change);
    this.draft = { ...this.draft, layout: change(this.draft.layout) };
    this.keep();
  }

  /** Shows the page as it is, and keeps nothing. @param {Page} page */
  reset(page) {
    this.page = page;
    this.draft = draftOf(page);
    this.drafts.delete(page.id);
  }

  keep() {
    const { changed } = this;
    this.draft = { ...this.draft, sentAs: "", asItStands: !changed, refusal: changed ? this.draft.refusal : "" };
    if (changed || this.draft.undone) this.drafts.set(this.draft);
    else this.drafts.delete(this.page.id);
  }

  /**
   * Takes in what has become known of the page, and says what has to be shown anew.
   * @param {boolean} typing
   * @returns {"page" | "image" | "text" | undefined}
   */
  follow(typing) {
    const { whole, page } = this;
    if (!whole) return undefined;
    if (this.loading) return this.turnTo(whole.number) ? "page" : undefined;
    if (whole.image_hash !== this.draft.imageHash) return this.#followImage(whole);
    const asItStands = !this.changed && !this.draft.undone;
    const isDecided = whole.verified || Boolean(whole.proposed_by);
    if (this.empty && asItStands && !typing && (whole.reading || isDecided || whole.imported)) {
      this.reset(whole);
      this.stopwatch.restart();
      return "page";
    }
    // Someone has only passed it by, or filed a text in its history.
    if (whole.revision > page.revision && page.revision === this.draft.base && standingOf(whole) === standingOf(page))
      this.draft = { ...this.draft, base: whole.revision };
    if (whole === page || whole.revision !== this.draft.base) return undefined;
    if (this.draft.undone && isDecided) {
      this.edits.future.push({ content: contentIn(this.draft) });
      this.reset(whole);
      return "text";
    }
    // A newer reading comes only by way of BetterReading.
    if (asItStands && !isDecided && !whole.imported && whole.reading?.id !== this.draft.readingId) return undefined;
    this.page = whole;
    if (this.draft.undone) this.keep();
    if (!asItStands || !this.changed) return undefined;
    this.draft = { ...draftOf(whole), sentAs: this.draft.sentAs };
    return "text";
  }

  /** Takes in what the person did to this page in another tab. Says whether they did anything. */
  followOtherTab() {
    if (this.locked || !this.drafts.changedElsewhere(this.page.id)) return false;
    const theirs = this.#stored(this.page, true);
    // A draft that was sent is deleted once it has arrived.
    if (!theirs && this.draft.sentAs) return false;
    this.edits.note({ content: contentIn(this.draft) }, "another tab");
    this.draft = theirs ?? draftOf(this.page);
    return true;
  }

  /** Follows the page to its new number. Says whether it has one. */
  async followMove() {
    const { id } = this.page;
    const number = await this.pages.numberOf(id).catch(() => undefined); // offline, which the header says
    if (!number || id !== this.page.id || number === this.page.number) return false;
    this.page = { ...this.page, number };
    this.draft = { ...this.draft, number };
    return true;
  }

  /** Tells the server where the person is. It waits for the outbox, because a decision lets go of the page. */
  async hold() {
    if (this.readOnly || this.outbox.waiting.length) return;
    const fields = { page: this.page.id, reading_id: this.draft.readingId };
    await post(`${this.pages.path}/open`, fields).catch(() => {}); // the draft has the reading anyway
  }

  /** What was typed is kept. @param {Page} whole @returns {"image"} */
  #followImage(whole) {
    if (this.changed || this.draft.sentAs) {
      const { draft } = this;
      this.edits.amend((layout) => placedOn({ ...draft, layout }, whole).layout);
      // A split is a revision too, but where it leaves nobody's text there is nothing to compare.
      const hasText = whole.verified || whole.proposed_by || whole.imported || whole.confirmed_lines.length;
      const base = hasText || draft.sentAs ? draft.base : whole.revision;
      this.draft = { ...placedOn(draft, whole), base };
      this.page = whole;
      this.drafts.set(this.draft);
    } else {
      this.edits = new Edits();
      this.reset(whole);
    }
    return "image";
  }

  /** @param {Page} page @param {boolean} isWhole @returns {Draft | undefined} */
  #stored(page, isWhole) {
    const stored = this.drafts.open(page.id);
    if (!stored || stored.givenUp || this.readOnly) return undefined;
    if (!("rows" in stored)) return stored;
    return isWhole || !(page.reading || page.revision) ? fromRows(stored, page) : undefined;
  }
}

/** @param {Page} page */
const standingOf = (page) =>
  JSON.stringify([
    page.state,
    page.text,
    page.verified_by,
    page.proposed_by,
    page.lines,
    page.records,
    page.confirmed_lines,
  ]);
