// Puts the parts of the verify screen together, and keeps them on the same page.

import { fill, h } from "../dom.js";
import { actionsOf } from "./actions/index.js";
import { BetterReading } from "./state/better-reading.js";
import { Choices } from "./text/choices.js";
import { Decisions } from "./state/decisions.js";
import { Editor } from "./text/editor.js";
import { Frame } from "./frame.js";
import { Following } from "./following.js";
import { followKeys } from "./keyboard.js";
import { followPointers } from "./scan/gestures.js";
import { hasTable } from "./layout/layout.js";
import { hostOf } from "./host.js";
import { Picking } from "./scan/picking.js";
import { Records } from "./text/records.js";
import { Strip } from "./scan/strip.js";
import { TableView } from "./table/view.js";
import { Tagging } from "./tags/tagging.js";
import { Tools } from "./scan/tools.js";
import { Viewer } from "./scan/viewer.js";

/** @import { Content } from "./state/draft.js" */
/** @import { OpenPage } from "./state/open-page.js" */
/** @import { Selection } from "./text/editor.js" */

export class Workbench {
  /** Tells the table and the tags of a change of "page", "layout" or "selection". */
  changes = new EventTarget();
  /** No other page needs this person. */
  finished = false;
  /** A page that has a table is shown as one, until the person switches. */
  prefersTable = true;
  showsTable = false;
  /** Counts page turns, so that a slow one cannot overtake a later one. */
  turn = 0;

  /** @param {HTMLElement} root @param {OpenPage} openPage @param {AbortSignal} signal */
  constructor(root, openPage, signal) {
    this.openPage = openPage;
    this.signal = signal;
    this.decisions = new Decisions(openPage);
    this.better = new BetterReading(openPage);
    const goTo = (/** @type {number} */ number) =>
      void this.goTo(number).catch((error) => this.frame.say(error.message));
    /** @type {Frame} */
    this.frame = new Frame(this, goTo);
    this.strip = new Strip(openPage.pages, goTo);
    /** @type {Viewer} */
    this.viewer = new Viewer(() => this.tools.scene, signal);
    /** @type {Editor} */
    this.editor = new Editor(this.viewer.loupe, this.#editorListeners(), signal);
    this.picking = new Picking(this.editor);
    /** @type {Tools} */
    this.tools = new Tools(this);
    this.choices = new Choices(this.editor, openPage.pages.path);
    this.records = new Records((records, typingIn) => this.change({ records, recordsEdited: true }, typingIn));
    const host = hostOf(this);
    /** @type {TableView} */
    this.table = new TableView(host);
    /** @type {Tagging} */
    this.tagging = new Tagging(host);
    /** @type {Following} */
    this.following = new Following(this);
    /** @type {import("./actions/index.js").Actions} */
    this.actions = actionsOf(this);

    const { header, imageTools, placeLine, notices, news, message, layoutBar, bar } = this.frame;
    this.viewer.element.append(imageTools);
    this.viewer.loupe.append(placeLine);
    const parts = [this.editor, this.table, this.records, this.tagging].map((part) => part.element);
    const text = h("div", { class: "text-pane" }, notices, parts, news, message, layoutBar, bar);
    this.element = h(
      "div",
      { class: "verify" },
      header,
      this.strip.element,
      h("main", null, this.viewer.element, text),
    );
    fill(root, this.element);
    followKeys(this);
    followPointers(this.viewer, this.tools, () => this.draw());
    this.open();
    void this.following.poll();
  }

  get hasTable() {
    const { draft, pages, showsRecords } = this.openPage;
    return hasTable(draft.layout) || (pages.guide.is_table && !showsRecords) || this.table.showsColumns;
  }

  /** Whether the person's next key would be a letter of some text. */
  get isTyping() {
    const focused = document.activeElement;
    return (
      this.editor.editing || (focused !== this.editor.field && Boolean(focused?.matches("input, select, textarea")))
    );
  }

  /** The table's own come first while it is shown. @param {string} action */
  actionOf(action) {
    return (this.showsTable ? this.table.actions[action] : undefined) ?? this.actions[action];
  }

  /** @param {string} action @param {KeyboardEvent} [event] */
  run(action, event) {
    const result = this.actionOf(action)?.(event);
    if (result instanceof Promise) result.catch((error) => this.frame.say(error.message));
    return result;
  }

  /** @param {number} number */
  async goTo(number) {
    const { openPage } = this;
    if (!Number.isInteger(number) || number < 1 || number > openPage.pages.document.pages) return;
    const turn = ++this.turn;
    if (!openPage.pages.brief(number)) await openPage.pages.fetch(number);
    if (turn === this.turn && openPage.turnTo(number)) this.open();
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
    const { turn } = this;
    await pages.search(page.number).catch(() => {}); // offline, which the header says
    if (turn !== this.turn || this.isTyping) return;
    const [found] = pages.upcoming(page.number);
    if (found) return this.goTo(found);
    this.finished = true;
    this.draw();
  }

  /** Shows the open page from its start. */
  open() {
    const { page, draft, pages, locked } = this.openPage;
    if (this.signal.aborted) return;
    this.finished = false;
    this.tools.turn(false);
    this.picking.followText();
    this.frame.say("");
    this.frame.place.blur();
    this.viewer.open(page, pages.pictures.ready(page));
    this.editor.open(draft, locked);
    this.#showParts("page");
    this.focus();
    this.following.arrive();
  }

  /** One edit. @param {Partial<Content>} content @param {string} [typingIn] */
  change(content, typingIn) {
    if (this.openPage.locked) return;
    this.openPage.change(content, this.editor.selection, typingIn);
    this.showDraft();
  }

  /** Shows the draft, and leaves the person where they are. @param {Selection} [selection] @param {"page" | "layout"} [change] */
  showDraft(selection, change = "layout") {
    this.editor.show(this.openPage.draft, selection);
    this.#showParts(change);
  }

  /** Switches between the table and the scan with its text. @param {boolean} shown */
  showTable(shown) {
    if (shown === this.showsTable) return;
    const { lineId } = this.table;
    this.prefersTable = shown;
    this.tools.turn(false);
    this.editor.stopTyping();
    if (!shown && !this.editor.spans.some(({ line }) => line.id === lineId)) this.editor.selectLine(lineId);
    this.#showParts("page");
  }

  focus() {
    if (this.showsTable) this.table.focus();
    else this.editor.focus();
  }

  followSelection() {
    this.viewer.showLine(this.picking.line);
    this.choices.followCaret();
    this.changes.dispatchEvent(new Event("selection"));
    this.draw();
  }

  draw() {
    this.frame.draw();
    this.viewer.redraw();
  }

  /** @param {"page" | "layout"} change */
  #showParts(change) {
    const { draft, pages, locked, showsRecords } = this.openPage;
    const wasShown = this.showsTable;
    // Someone who is typing must stay in the text.
    this.showsTable = this.hasTable && this.prefersTable && !this.editor.editing && (wasShown || change === "page");
    this.element.classList.toggle("tabular", this.showsTable);
    this.table.element.hidden = !this.showsTable;
    this.editor.element.hidden = this.showsTable;
    this.records.show(pages.guide.record_schema, showsRecords ? (draft.records ?? NO_RECORDS) : undefined, locked);
    this.changes.dispatchEvent(new Event(change));
    if (wasShown !== this.showsTable) this.focus();
    this.followSelection();
  }

  /** @returns {import("./text/editor.js").Listeners} */
  #editorListeners() {
    return {
      onEdit: (layout, before, after, typingIn) => {
        this.picking.followText();
        this.openPage.change({ layout }, before, typingIn);
        this.showDraft(after);
        this.choices.complete();
      },
      onUndo: (direction) => this.run(direction),
      onMove: () => {
        this.table.selectLine(this.editor.spans[0].line.id, 0, 0);
        this.picking.followText();
        this.followSelection();
      },
      onMode: () => {
        this.tools.putDown();
        this.followSelection();
      },
    };
  }
}

/** @type {NonNullable<Content["records"]>} */
const NO_RECORDS = [];
