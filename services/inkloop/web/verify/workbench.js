// Puts the parts of the verify screen together, and keeps them on the same page.

import { fill, h } from "../dom.js";
import { actionsOf } from "./actions.js";
import { Choices } from "./text/choices.js";
import { Editor } from "./text/editor.js";
import { Frame } from "./frame.js";
import { lineNear } from "./scan/geometry.js";
import { actionOf, REPEATING } from "./keys.js";
import { noticesOf } from "./notices.js";
import { Records } from "./text/records.js";
import { Strip } from "./scan/strip.js";
import { Viewer } from "./scan/viewer.js";

/** @import { Guide } from "../types.js" */
/** @import { OpenPage } from "./state/open-page.js" */
/** @import { Outbox } from "./state/outbox.js" */

const POLL_MS = 1000;
const HOLD_AGAIN_MS = 60_000;

export class Workbench {
  #offline = false;
  #finished = false;
  #heldAt = 0;
  /** Counts page turns, so that a slow one cannot overtake a later one. */
  #turn = 0;
  /** The key whose press ran the last action. */
  #pressed = "";

  /** @param {HTMLElement} root @param {OpenPage} openPage @param {Guide} guide @param {AbortSignal} signal */
  constructor(root, openPage, guide, signal) {
    this.openPage = openPage;
    this.guide = guide;
    this.signal = signal;
    const goTo = (/** @type {number} */ number) => void this.#reporting(() => this.goTo(number));
    this.frame = new Frame(openPage.pages.document.id, (action) => this.run(action), goTo);
    this.strip = new Strip(openPage.pages, goTo);
    /** @type {Viewer} */
    this.viewer = new Viewer((point) => {
      const line = lineNear(this.editor.rows, point);
      if (line >= 0) this.editor.goToLine(line);
    }, signal);
    /** @type {Editor} */
    this.editor = new Editor(
      this.viewer.loupe,
      { onEdit: () => this.#keep(), onMove: () => this.#followCaret() },
      signal,
    );
    this.choices = new Choices(this.editor, openPage.pages.path);
    this.records = new Records(guide.record_schema, (records) => {
      openPage.draft.records = records;
      openPage.keep();
      this.draw();
    });
    this.actions = actionsOf(this);

    const { header, imageTools, notices, message, bar } = this.frame;
    this.viewer.element.append(imageTools);
    const text = h("div", { class: "text-pane" }, notices, this.editor.element, this.records.element, message, bar);
    this.element = h(
      "div",
      { class: "verify" },
      header,
      this.strip.element,
      h("main", null, this.viewer.element, text),
    );
    fill(root, this.element);
    document.addEventListener("keydown", (event) => this.#press(event), { signal });
    openPage.outbox.onNews = (news) => this.#hear(news);
    signal.addEventListener("abort", () => {
      openPage.outbox.onNews = undefined;
      openPage.pages.pictures.keepOnly([]);
    });
    this.#open();
    void this.#poll();
  }

  /** @param {string} action @param {KeyboardEvent} [event] */
  run(action, event) {
    const result = this.actions[action]?.(event);
    if (result instanceof Promise) void this.#reporting(() => result);
    return result;
  }

  /** @param {number} number */
  async goTo(number) {
    const { openPage } = this;
    if (!Number.isInteger(number) || number < 1 || number > openPage.pages.document.pages) return;
    const turn = ++this.#turn;
    if (!openPage.pages.brief(number)) await openPage.pages.fetch(number);
    if (turn === this.#turn && openPage.turnTo(number)) this.#open();
  }

  /** @param {string} id */
  async goToPage(id) {
    await this.goTo(await this.openPage.pages.numberOf(id));
  }

  /** Goes to the next page that needs this person. */
  async goOn() {
    const { pages, page } = this.openPage;
    const [next] = pages.upcoming(page.number);
    await this.goTo(next ?? page.number);
    if (next) return;
    const turn = this.#turn;
    await pages.search(page.number).catch(() => {}); // offline, which the header says
    if (turn !== this.#turn || this.editor.editing) return;
    const [found] = pages.upcoming(page.number);
    if (found) return this.goTo(found);
    this.#finished = true;
    this.draw();
  }

  draw() {
    const { openPage } = this;
    const notices = noticesOf(openPage);
    if (this.#finished && !openPage.pages.upcoming(openPage.page.number).length) {
      const text = openPage.pages.document.splitting ? "More pages are being split." : "No other page is waiting for you.";
      notices.unshift({ tone: "ok", text, offers: [["overview", "Overview and export"]] });
    }
    this.frame.draw(openPage, { editing: this.editor.editing, offline: this.#offline, notices });
  }

  #open() {
    const { openPage, editor } = this;
    const { page, draft, pages } = openPage;
    const locked = openPage.readOnly || openPage.loading;
    if (this.signal.aborted) return;
    this.#finished = false;
    this.frame.say("");
    this.viewer.open(page, pages.pictures.ready(page));
    this.records.open(draft.records, locked);
    this.frame.place.blur();
    editor.open(draft.rows, locked);
    editor.focus();
    this.#showPlace();
    this.#loadPicture();
    // The rest waits until the page is painted.
    const turn = this.#turn;
    setTimeout(() => turn === this.#turn && this.#settleIn(), 50);
  }

  #settleIn() {
    if (this.signal.aborted) return;
    const { page, pages } = this.openPage;
    const address = `${pages.path}/pages/${page.id}`;
    if (location.pathname !== address) history.replaceState(null, "", address);
    this.#hold();
    void this.#catchUp();
  }

  #hold() {
    this.#heldAt = Date.now();
    void this.openPage.hold();
  }

  #loadPicture() {
    const { latest: page, pages } = this.openPage;
    const isShown = () => this.openPage.page.id === page.id && this.openPage.page.image_hash === page.image_hash;
    if (this.viewer.picture || !page.image_url) return;
    pages.pictures.load(page).then(
      (picture) => isShown() && this.viewer.setPicture(picture),
      () => isShown() && this.frame.say("The image could not be fetched. Trying again."),
    );
  }

  async #poll() {
    const { openPage } = this;
    while (!this.signal.aborted) {
      if (!document.hidden) {
        this.#offline = await openPage.pages.refresh(openPage.page.number, this.strip.range).then(
          () => false,
          () => true,
        );
        await this.#catchUp();
        this.#loadPicture();
        if (openPage.stopwatch.running && Date.now() - this.#heldAt > HOLD_AGAIN_MS) this.#hold();
      }
      await new Promise((resume) => setTimeout(resume, POLL_MS));
    }
  }

  async #catchUp() {
    const { openPage, editor } = this;
    if (this.signal.aborted) return;
    if (await openPage.followMove()) this.#showPlace();
    this.strip.draw();
    await openPage.pages.prepare(openPage.page.number);
    if (openPage.followImage()) this.#showNewImage();
    else if (!editor.editing && openPage.fillIn()) this.#open();
    else this.draw();
  }

  #showPlace() {
    if (this.signal.aborted) return;
    const { page, pages } = this.openPage;
    this.strip.goTo(page.number);
    this.element.dataset.page = String(page.number);
    document.title = `Page ${page.number} · ${pages.document.title} · inkloop`;
  }

  /** Someone who is typing must stay in the text, or their next letters would be taken as commands. */
  #showNewImage() {
    const { page, pages, draft } = this.openPage;
    if (!this.editor.editing) return this.#open();
    this.viewer.open(page, pages.pictures.ready(page));
    this.editor.replace(draft.rows);
    this.#loadPicture();
  }

  /** @type {NonNullable<Outbox["onNews"]>} */
  #hear({ page, refused, why }) {
    const { openPage } = this;
    const kept = refused && openPage.outbox.drafts.get(refused.pageId);
    if (page) openPage.pages.note(page);
    if (refused) openPage.forget(refused);
    if (refused && !kept) this.frame.say(`Page ${refused.number}: ${why}`);
    if (refused?.pageId === openPage.page.id) {
      Object.assign(openPage.draft, { base: refused.base, refusal: why, sentAs: "" });
      openPage.page = openPage.whole ?? openPage.latest;
      this.run("compare");
    }
    if (page || refused) this.#hold();
    this.strip.draw();
    this.draw();
  }

  #keep() {
    this.openPage.draft.rows = this.editor.rows;
    this.openPage.keep();
    this.choices.complete();
  }

  #followCaret() {
    this.viewer.showLine(this.editor.rows[this.editor.line].polygon);
    this.choices.followCaret();
    this.draw();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { target } = event;
    // A held key must not go on to type into the text, or press a button, that its first press brought up.
    if (event.repeat && event.code === this.#pressed) return event.preventDefault();
    this.#pressed = "";
    if (!(target instanceof Element) || document.querySelector("dialog[open]")) return;
    const inText = target === this.editor.field;
    const inCell = !inText && target.matches("input, select");
    const action = actionOf(event, inCell || (inText && this.editor.editing));
    if (!action || !(action in this.actions)) return;
    if (
      !inText &&
      (event.key === "Tab" || (target.matches("a, button") && ["Enter", " "].includes(event.key) && !event.ctrlKey))
    )
      return;
    if (inCell && action !== "confirm" && action !== "stopEditing") return;
    const repeats = REPEATING.includes(action);
    if (!repeats) this.#pressed = event.code;
    if ((event.repeat && !repeats) || this.run(action, event) !== false) event.preventDefault();
  }

  /** @param {() => Promise<unknown>} work */
  async #reporting(work) {
    await work().catch((error) => this.frame.say(error.message));
  }
}
