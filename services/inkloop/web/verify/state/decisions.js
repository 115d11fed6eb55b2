// What a person can decide about the open page, and how it will look once the server has heard.

import { draftOf, recordsDiffer } from "./draft.js";
import { bare, tagsOf, textOf } from "../layout/layout.js";
import { confirmedLines, contentOf, withoutMarks } from "../layout/readings.js";

/** @import { Page } from "../../types.js" */
/** @import { Layout, Line } from "../layout/layout.js" */
/** @import { Draft } from "./draft.js" */
/** @import { OpenPage } from "./open-page.js" */
/** @import { Decision } from "./outbox.js" */

/** @typedef {{ before: Page, after: number, confirmed?: Draft, onlyPassed?: boolean }} Made */

export class Decisions {
  /** @type {Made[]} */
  #made = [];

  /** @param {OpenPage} openPage */
  constructor(openPage) {
    this.openPage = openPage;
    this.outbox = openPage.outbox;
    this.me = openPage.pages.me.name;
  }

  /** Mending an outline is no new text, and needs no new approval. */
  get wouldApprove() {
    const { page, draft } = this.openPage;
    if (!page.proposed_by || page.proposed_by === this.me || page.verified) return false;
    return wordingOf(draft.layout) === wordingOf(contentOf(page).layout) && !recordsDiffer(draft, page);
  }

  /** Whether single lines can be confirmed, or else why not. */
  get againstLines() {
    const { latest, pages } = this.openPage;
    if (pages.document.require_approval) return "This document’s text needs approval. Confirm the whole page.";
    return latest.verified || latest.proposed_by || latest.imported
      ? "This page has a whole text. Confirm it as a whole."
      : "";
  }

  confirm() {
    const { openPage, me, wouldApprove } = this;
    const { page, draft, pages } = openPage;
    const fields = { ...this.#content(), seconds: openPage.stopwatch.seconds };
    const text = textOf(draft.layout);
    const state = text === page.reading?.text ? "confirmed" : "corrected";
    const people = wouldApprove
      ? { verified_by: page.proposed_by, approved_by: me }
      : { verified_by: me, approved_by: "" };
    const outcome =
      !wouldApprove && (pages.document.require_approval || page.proposed_by === me)
        ? { state: "transcribed", verified: false, verified_by: "", approved_by: "", proposed_by: me }
        : { state, verified: true, proposed_by: "", ...people };
    this.#made.push({ before: page, after: draft.base + 1, confirmed: draft });
    const records = fields.records ?? page.records;
    const sentAs = this.#decide("confirm", fields, { ...outcome, text, records, imported: false, confirmed_lines: [] });
    openPage.draft = { ...openPage.draft, layout: withoutMarks(draft.layout), verified: {}, undone: false, sentAs };
    openPage.drafts.set(openPage.draft);
    openPage.page = this.outbox.expected(page);
  }

  /** Confirms some lines, or takes that back. @param {Line[]} lines @param {boolean} isVerified */
  verifyLines(lines, isVerified) {
    const { openPage } = this;
    const { layout, readingId } = openPage.draft;
    const others = Object.entries(openPage.draft.verified).filter(([id]) => !lines.some((line) => line.id === id));
    const verified = Object.fromEntries([...others, ...(isVerified ? lines.map(({ id, text }) => [id, text]) : [])]);
    const all = confirmedLines(layout, verified);
    this.#decide("lines", { lines: all, reading_id: readingId }, { confirmed_lines: all });
    openPage.draft = { ...openPage.draft, verified };
    openPage.page = this.outbox.expected(openPage.page);
    openPage.keep();
  }

  /** What was typed stays as a draft. A text that awaits approval goes on waiting, for someone else. */
  skip() {
    const { openPage } = this;
    const { page, draft, pages } = openPage;
    const onlyPassed = Boolean(page.proposed_by);
    this.#made.push({ before: page, after: draft.base + 1, onlyPassed });
    this.#decide("skip", {}, onlyPassed ? {} : { state: "skipped", imported: false });
    if (onlyPassed) pages.passed.add(page.id);
    openPage.keep();
  }

  /**
   * Takes back one's decision on this page, or else one's last.
   * @returns {{ pageId?: string, refusal?: string }}
   */
  undo() {
    const { page, latest, draft, pages, drafts } = this.openPage;
    const decider = latest.approved_by || latest.verified_by || latest.proposed_by;
    const isMineHere = latest.state === "skipped" || decider === this.me;
    const isApprovedHere = !isMineHere && latest.verified_by === this.me;
    const index = this.#made.findLastIndex(({ before }) => !(isMineHere || isApprovedHere) || before.id === page.id);
    if (index < 0 && !isMineHere && !isApprovedHere) return { refusal: "There is nothing to undo." };
    // What stood before an earlier visit is known only once the server has answered.
    const reopened = {
      ...page,
      state: "transcribed",
      verified: false,
      verified_by: "",
      approved_by: "",
      proposed_by: "",
    };
    /** @type {Made} */
    const made = this.#made[index] ?? { before: reopened, after: draft.base, confirmed: decider ? draft : undefined };
    const { id: pageId, number } = made.before;
    const now = pages.find(pageId);
    if (now?.approved_by && now.approved_by !== this.me)
      return {
        refusal: `${now.approved_by} has approved page ${now.number}. Correct it, and it needs approval again.`,
      };
    if (index >= 0) this.#made.splice(index, 1);
    pages.passed.delete(pageId);
    if (made.onlyPassed) return { pageId };

    const base = pageId === page.id ? draft.base : made.after;
    const { state, verified, verified_by, approved_by, proposed_by, imported } = made.before;
    const { text, lines, regions, records, confirmed_lines } = made.before;
    const standing = { state, verified, verified_by, approved_by, proposed_by, imported };
    const outcome = { ...standing, text, lines, regions, records, confirmed_lines };
    this.outbox.add({ action: "undo", pageId, number, base, fields: {}, outcome });
    // The text comes back as it was confirmed, so that one slip does not cost a page of typing.
    const stored = drafts.get(pageId);
    const editedSince = stored && !stored.sentAs && !stored.undone ? stored : undefined;
    const kept = editedSince ?? (made.confirmed && { ...made.confirmed, undone: true });
    if (kept) drafts.set({ ...kept, base: base + 1, sentAs: "" });
    return { pageId };
  }

  /** A refused decision cannot be undone: its revision number may now be someone else's. @param {Decision} refused */
  forget(refused) {
    this.#made = this.#made.filter(({ before }) => before.id !== refused.pageId);
  }

  /** @param {Decision} dropped It left no revision, so those after it have lower numbers than was thought. */
  closeUp({ pageId, base }) {
    for (const made of this.#made) if (made.before.id === pageId && made.after > base + 1) made.after--;
  }

  /** Makes the draft build on a revision that the person has now seen. @param {Page} theirs */
  buildOn(theirs) {
    const { openPage } = this;
    openPage.page = theirs;
    openPage.draft = { ...openPage.draft, base: theirs.revision, refusal: "", undone: false };
    openPage.keep();
  }

  /** Files the draft in the page's history, and leaves what stands there now. @param {Page} theirs */
  giveWayTo(theirs) {
    const { openPage } = this;
    this.buildOn(theirs);
    if (!textOf(openPage.draft.layout).trim()) return openPage.reset(theirs);
    const sentAs = this.#decide("confirm", { ...this.#content(), set_aside: true }, {});
    openPage.drafts.set({ ...openPage.draft, sentAs, givenUp: true });
    openPage.page = this.outbox.expected(theirs);
    openPage.draft = draftOf(openPage.page);
  }

  #content() {
    const { layout, records, readingId, imageHash } = this.openPage.draft;
    const filled = records?.filter((record) => Object.keys(record).length);
    const shown = this.openPage.showsRecords ? filled : undefined;
    return { layout: bare(layout), image_hash: imageHash, records: shown, reading_id: readingId };
  }

  /** @param {Decision["action"]} action @param {Decision["fields"]} fields @param {Partial<Page>} outcome */
  #decide(action, fields, outcome) {
    const { openPage } = this;
    const { id: pageId, number } = openPage.page;
    const { base } = openPage.draft;
    openPage.draft = { ...openPage.draft, base: base + 1, refusal: "" };
    return this.outbox.add({ action, pageId, number, base, fields, outcome });
  }
}

/** @param {Layout} layout */
const wordingOf = (layout) => JSON.stringify([textOf(layout).replace(/\n+$/, ""), layout.lines.flatMap(tagsOf)]);
