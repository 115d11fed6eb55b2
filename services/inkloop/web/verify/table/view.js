// A register's page: its grid under the current cell's picture, or the scan with its column lines.

import { fill, h } from "../../dom.js";
import { hasTable } from "../layout/layout.js";
import { editing, looking, TABLE_KEYS } from "./actions.js";
import { CellChoices } from "./choices.js";
import { ColumnsView } from "./columns-view.js";
import { isRow } from "./entries.js";
import { Grid } from "./grid.js";
import { followKey } from "./moving.js";
import { DocumentColumns } from "./naming.js";
import { CellPicture, sightOf } from "./picture.js";
import { TableReader } from "./reader.js";
import { Shaping } from "./shaping.js";
import { toolButton } from "./tools.js";

/** @import { Actions } from "../actions/index.js" */
/** @import { Host } from "../host.js" */

const PICTURE_RETRY_MS = 2000;
const TOOLS = {
  joinRow: "Join above",
  splitRow: "Split",
  rowAbove: "Row above",
  rowBelow: "Row below",
  deleteRow: "Delete row",
  toLeft: "Move left",
  toRight: "Move right",
  heading: "Heading",
  breakLine: "New line",
};

export class TableView {
  element = h("section", { class: "table-view", "aria-label": "Table" });
  keys = TABLE_KEYS;
  #tools = h("div", { class: "table-tools" });
  #pageId = "";
  #imageHash = "";
  /** @type {[id: string, start: number, end: number] | undefined} Selected in the text while the grid was hidden. */
  #wanted;

  /** @param {Host} host */
  constructor(host) {
    this.host = host;
    const columns = new DocumentColumns(host);
    /** @type {Grid} */
    this.grid = new Grid(host, columns, (hasTyped) => this.#followCaret(hasTyped));
    this.choices = new CellChoices(this.grid);
    this.picture = new CellPicture(host);
    this.reader = new TableReader(host, this.grid);
    this.shaping = new Shaping(host, columns, this.reader);
    this.columns = new ColumnsView(host, this.shaping, () => this.closeColumns());
    this.looking = looking(this.grid);
    this.editing = { ...this.looking, ...editing(this.grid, this.choices) };
    this.rows = h("div", { class: "rows-view" }, this.#tools, this.picture.element, this.grid.element);
    fill(this.element, this.rows, this.columns.element, this.reader.element);

    const buttons = Object.entries(TOOLS).map(([action, label]) => {
      const [, , key, title] = TABLE_KEYS.keys.find(([name]) => name === action) ?? [];
      return toolButton(label, () => this.actions[action](), { title, "data-action": action }, key);
    });
    fill(
      this.#tools,
      buttons,
      toolButton("Columns", () => this.openColumns(), { class: "at-end" }, "Chord+C"),
    );
    this.grid.element.addEventListener("keydown", (event) => followKey(this.grid, event) && event.preventDefault());
    // A press beside the cells leaves the caret in its own.
    this.rows.addEventListener(
      "mousedown",
      (event) => event.target instanceof HTMLTextAreaElement || event.preventDefault(),
    );
    host.on("page", () => this.#draw());
    host.on("layout", () => this.#draw());
  }

  /** @returns {Actions} */
  get actions() {
    const { host } = this;
    if (host.readOnly) return this.looking;
    if (this.showsColumns) {
      // Text that is not on screen is neither changed nor confirmed.
      const idle = Object.fromEntries(Object.keys(this.editing).map((action) => [action, () => false]));
      return { ...idle, confirm: () => (this.closeColumns(), host.say("Look at the rows, and confirm again.")) };
    }
    const wait = () => host.say("The text has just changed. Look at it, and confirm again.");
    return this.reader.hasJustChanged ? { ...this.editing, confirm: wait } : this.editing;
  }

  get showsColumns() {
    return !this.columns.element.hidden && this.#pageId === this.host.page.id;
  }

  /** The written line that the caret is in, or in an empty cell the first of its row. */
  get lineId() {
    return (this.grid.line ?? this.grid.entry?.lines[0])?.id ?? "";
  }

  get selection() {
    return this.showsColumns ? [] : this.grid.selection;
  }

  /** @param {string} id @param {number} start In code points. @param {number} end */
  selectLine(id, start, end) {
    if (this.element.hidden) this.#wanted = [id, start, end];
    else this.grid.selectLine(id, start, end);
  }

  focus() {
    if (this.showsColumns) this.columns.focus();
    else this.grid.focus();
  }

  openColumns() {
    const { host, grid } = this;
    if (host.readOnly) return;
    if (!host.page.image_hash) return host.say("This page has no image to draw columns on.");
    this.rows.hidden = true;
    this.columns.open(grid.entry?.region.id, grid.place.column);
    host.showTable(true);
    this.focus();
  }

  closeColumns() {
    const { host } = this;
    this.columns.finishName();
    this.#showRows();
    this.grid.sheet.measureAgain();
    this.#draw();
    host.showTable(hasTable(host.layout) || host.guide.is_table);
    host.focus();
  }

  #showRows() {
    this.columns.element.hidden = true;
    this.rows.hidden = false;
  }

  #draw() {
    const { host, grid } = this;
    if (host.page.id !== this.#pageId) {
      this.#pageId = host.page.id;
      this.#wanted = undefined;
      this.#showRows();
      this.shaping.forget();
      this.choices.values.outdate();
      grid.reset();
    }
    if (this.element.hidden) {
      grid.typing = false;
      return this.#showRows();
    }
    if (host.page.image_hash !== this.#imageHash) void this.#loadPicture();
    this.#tools.hidden = host.readOnly;
    if (this.showsColumns) return this.columns.draw();
    grid.draw();
    if (this.#wanted) grid.selectLine(...this.#wanted);
    this.#wanted = undefined;
  }

  async #loadPicture() {
    const { host } = this;
    const hash = (this.#imageHash = host.page.image_hash);
    const isWanted = () => host.page.image_hash === hash && !host.signal.aborted;
    for (const part of [this.picture, this.columns]) part.setPicture(undefined);
    while (hash && isWanted()) {
      const picture = await host.picture().catch(() => undefined); // the screen says so
      if (picture && isWanted()) return [this.picture, this.columns].forEach((part) => part.setPicture(picture));
      await new Promise((resume) => setTimeout(resume, PICTURE_RETRY_MS));
    }
  }

  /** @param {boolean} hasTyped */
  #followCaret(hasTyped) {
    const { entries, entry, place, line } = this.grid;
    const frame = this.shaping.frames.find(({ tables }) => tables.some(({ id }) => id === entry.region.id));
    this.picture.show(sightOf(entries, place, frame, line));
    this.choices.follow(hasTyped);
    const toggle = this.#tools.querySelector("[data-action=heading]")?.firstChild;
    if (toggle) toggle.nodeValue = isRow(entry) ? "Heading" : "Make a row";
    this.host.followSelection();
  }
}
