// Keeps the screen up with the server and with the person's other tabs.

import { textOf } from "./layout/layout.js";

/** @import { News } from "./state/outbox.js" */
/** @import { Workbench } from "./workbench.js" */

const POLL_MS = 1000;
const PAINT_MS = 50;
const HOLD_AGAIN_MS = 60_000;
const READING_MS = 2000; // a text that was up for less cannot have been checked
const REACTION_MS = 600;

export class Following {
  offline = false;
  /** A better reading has replaced the one that the page was opened with. */
  tookBetter = false;
  #heldAt = 0;
  #arrivedAt = 0;
  #changedUnderEyesAt = -Infinity;

  /** @param {Workbench} bench */
  constructor(bench) {
    const { openPage, signal } = bench;
    this.bench = bench;
    this.openPage = openPage;
    openPage.outbox.onNews = (news) => this.#hear(news);
    signal.addEventListener("abort", () => {
      openPage.outbox.onNews = undefined;
      openPage.pages.pictures.keepOnly([]);
    });
    // A tab that was asleep has missed the first of these.
    for (const sign of ["storage", "focus", "pageshow"])
      addEventListener(sign, () => this.#followOtherTab(), { signal });
  }

  /** Whether a key that is pressed now was meant for the text before this one. */
  get hasJustChanged() {
    return performance.now() - this.#changedUnderEyesAt < REACTION_MS;
  }

  /** A page has been put on screen. What can wait, waits until it is painted. */
  arrive() {
    const { bench } = this;
    const { turn } = bench;
    this.tookBetter = false;
    this.#arrivedAt = performance.now();
    this.#changedUnderEyesAt = -Infinity;
    this.#showPlace();
    this.#loadPicture();
    bench.frame.draw();
    setTimeout(() => {
      if (turn !== bench.turn || bench.signal.aborted) return;
      const { page, pages } = this.openPage;
      const address = `${pages.path}/pages/${page.id}`;
      if (location.pathname !== address) history.replaceState(null, "", address);
      this.hold();
      void this.catchUp();
    }, PAINT_MS);
  }

  hold() {
    this.#heldAt = Date.now();
    void this.openPage.hold();
  }

  async poll() {
    const { openPage, bench } = this;
    while (!bench.signal.aborted) {
      if (!document.hidden) {
        this.offline = await openPage.pages.refresh(openPage.page.number, bench.strip.range).then(
          () => false,
          () => true,
        );
        await this.catchUp();
        this.#loadPicture();
        if (openPage.stopwatch.running && Date.now() - this.#heldAt > HOLD_AGAIN_MS) this.hold();
      }
      await new Promise((resume) => setTimeout(resume, POLL_MS));
    }
  }

  async catchUp() {
    const { openPage, bench } = this;
    if (bench.signal.aborted) return;
    if (await openPage.followMove()) this.#showPlace();
    bench.strip.draw();
    await openPage.pages.prepare(openPage.page.number);
    this.followPage();
    void bench.better.look().then(() => this.#takeBetter());
  }

  followPage() {
    const { openPage, bench } = this;
    if (bench.signal.aborted) return;
    const change = openPage.follow(bench.isTyping);
    if (change === "page" || (change === "image" && !bench.isTyping)) return bench.open();
    if (change === "image") {
      bench.tools.putDown();
      bench.viewer.open(openPage.page, openPage.pages.pictures.ready(openPage.page));
      this.#loadPicture();
    }
    if (change) bench.showDraft(undefined, change === "image" ? "page" : "layout");
    else bench.draw();
  }

  /** A page that the person has not begun on takes a better reading by itself. */
  #takeBetter() {
    const { openPage, bench } = this;
    const { draft, edits, changed } = openPage;
    const fresh = bench.better.page;
    if (!fresh || bench.signal.aborted) return;
    const usesTools = bench.tools.isOn || bench.table.showsColumns;
    const isAtWork = bench.isTyping || usesTools || bench.editor.doubt || document.querySelector("dialog[open]");
    if (changed || draft.undone || !edits.isEmpty || Object.keys(draft.verified).length || isAtWork)
      return bench.draw();
    const content = bench.better.merged(fresh);
    openPage.page = fresh;
    openPage.draft = { ...draft, ...content };
    if (textOf(content.layout) !== textOf(draft.layout)) {
      this.tookBetter = true;
      if (performance.now() - this.#arrivedAt > READING_MS) this.#changedUnderEyesAt = performance.now();
    }
    bench.showDraft(undefined, bench.hasTable && !bench.showsTable ? "page" : "layout");
    this.hold();
  }

  #followOtherTab() {
    if (!this.openPage.followOtherTab()) return;
    this.bench.tools.putDown();
    this.bench.showDraft();
    this.bench.frame.say("This page is open in another tab too. Both show the same draft.");
  }

  #showPlace() {
    const { page, pages } = this.openPage;
    if (this.bench.signal.aborted) return;
    this.bench.strip.goTo(page.number);
    this.bench.element.dataset.page = String(page.number);
    document.title = `Page ${page.number} · ${pages.document.title} · inkloop`;
  }

  #loadPicture() {
    const { viewer, frame } = this.bench;
    const { latest: page, pages } = this.openPage;
    const isShown = () => this.openPage.page.id === page.id && this.openPage.page.image_hash === page.image_hash;
    if (viewer.picture || !page.image_url) return;
    pages.pictures.load(page).then(
      (picture) => isShown() && viewer.setPicture(picture),
      () => isShown() && frame.say("The image could not be fetched. Trying again."),
    );
  }

  /** @param {News} news */
  #hear({ page, refused, why, leftNoRevision }) {
    const { openPage, bench } = this;
    const pageId = (leftNoRevision ?? refused)?.pageId;
    const isHere = pageId === openPage.page.id;
    const isHandedBack = refused && !leftNoRevision && refused.action !== "details";
    if (page) openPage.pages.note(page);
    if (leftNoRevision) bench.decisions.closeUp(leftNoRevision);
    if (leftNoRevision && isHere) {
      openPage.draft = {
        ...openPage.draft,
        base: openPage.draft.base - 1,
        verified: refused ? {} : openPage.draft.verified,
      };
      bench.showDraft();
    }
    if (isHandedBack) bench.decisions.forget(refused);
    if (isHandedBack && isHere) {
      openPage.draft = { ...openPage.draft, base: refused.base, refusal: why, sentAs: "", undone: false };
      openPage.page = openPage.whole ?? openPage.latest;
      // A dialog would take the keys of someone who is typing. The notice offers it.
      if (!bench.isTyping)
        Promise.resolve(bench.run("compare")).then(
          () => this.#sayUnlessKept(refused, why),
          () => {},
        );
    } else if (refused) {
      this.#sayUnlessKept(refused, why);
    }
    if (page || refused) this.hold();
    bench.strip.draw();
    bench.draw();
  }

  /** A draft that is kept has a notice of its own. @param {NonNullable<News["refused"]>} refused @param {string} [why] */
  #sayUnlessKept({ pageId, number }, why) {
    if (!this.openPage.drafts.unconfirmed.get(pageId)?.refusal) this.bench.frame.say(`Page ${number}: ${why}`);
  }
}
