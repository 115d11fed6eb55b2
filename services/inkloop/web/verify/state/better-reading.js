// A reading of the open page that is newer than the one that its draft began from.

import { get, post } from "../../api.js";
import { contentIn, draftOf } from "./draft.js";
import { isUntouched, layoutOf, refreshed, withChangesMarked } from "../layout/readings.js";
import { textOf } from "../layout/layout.js";

/** @import { Page } from "../../types.js" */
/** @import { Content } from "./draft.js" */
/** @import { OpenPage } from "./open-page.js" */

const OUTBOX_POLL_MS = 50;

export class BetterReading {
  /** @type {{ page: Page, improves: Set<string> } | undefined} With the ids of the lines that it reads otherwise. */
  #found;
  #asking = false;

  /** @param {OpenPage} openPage */
  constructor(openPage) {
    this.openPage = openPage;
  }

  /** Whether the text on screen began as a reading, and nobody has decided on it. */
  get #applies() {
    const { latest, draft, locked, overtaken } = this.openPage;
    const isDecided = latest.verified || latest.proposed_by || latest.imported || latest.state === "skipped";
    return !locked && !overtaken && !isDecided && Boolean(draft.readingId);
  }

  get isComing() {
    return this.#applies && !this.openPage.latest.settled;
  }

  get page() {
    const { page, draft, latest } = this.openPage;
    const fresh = this.#found?.page;
    const fits = fresh?.id === page.id && fresh.image_hash === draft.imageHash && fresh.reading?.id !== draft.readingId;
    return fits && !this.openPage.overtaken && !latest.verified && !latest.proposed_by ? fresh : undefined;
  }

  /** How many untouched lines it would change. */
  get improvements() {
    const { layout, verified } = this.openPage.draft;
    if (!this.page) return 0;
    return layout.lines.filter((line) => this.#found?.improves.has(line.id) && isUntouched(line, verified)).length;
  }

  /** Fetches it, if the list of pages tells of one. */
  async look() {
    const { latest, draft, outbox, path, pages } = this.openPage;
    const newest = pages.newestReadings.get(latest.id) ?? latest.reading?.id;
    const isKnown = [draft.readingId, this.page?.reading?.id].includes(newest);
    if (this.#asking || !this.#applies || !latest.settled || isKnown || outbox.waiting.length) return;
    this.#asking = true;
    // Without `wait`, the server gives the reading that the person holds.
    const fresh = await get(path, { wait: true }).catch(() => undefined); // offline, which the header says
    this.#asking = false;
    if (fresh) this.#note(fresh);
  }

  /** Waits for the page's newest reading. @param {boolean} again Even where that costs money. @param {AbortSignal} signal */
  async fetch(again, signal) {
    const { path, page, outbox } = this.openPage;
    const isLeft = () => signal.aborted || this.openPage.page.id !== page.id;
    while (outbox.waiting.length && !isLeft()) await new Promise((resume) => setTimeout(resume, OUTBOX_POLL_MS));
    if (again && !isLeft()) await post(`${path}/reread`);
    while (!isLeft()) {
      /** @type {Page} */
      const fresh = await get(path, { wait: true });
      if (fresh.settled) return this.#note(fresh);
    }
  }

  /**
   * The draft with it. It replaces an untouched page as a whole, and otherwise the untouched lines.
   * @param {Page} fresh
   * @returns {Content}
   */
  merged(fresh) {
    const { draft, changed } = this.openPage;
    const own = contentIn(draftOf(fresh));
    const isWhole = !changed && !Object.keys(draft.verified).length;
    const layout = isWhole ? own.layout : refreshed(draft.layout, layoutOf(fresh), draft.verified);
    const { records, recordsEdited } = draft.recordsEdited ? draft : own;
    const isNews = textOf(draft.layout) && textOf(layout) !== textOf(draft.layout);
    return { ...own, records, recordsEdited, layout: isNews ? withChangesMarked(draft.layout, layout) : layout };
  }

  /** @param {Page} fresh */
  #note(fresh) {
    const { pages, page, draft } = this.openPage;
    pages.newestReadings.set(fresh.id, fresh.reading?.id);
    pages.noteWhole(fresh);
    if (fresh.id !== page.id) return;
    const { lines } = refreshed(draft.layout, layoutOf(fresh), draft.verified);
    const improved = draft.layout.lines.filter((line, index) => line.text !== lines[index]?.text);
    this.#found = { page: fresh, improves: new Set(improved.map((line) => line.id)) };
  }
}
