// Changes to a page's columns, and what follows from them: the document's columns, and a new reading of the cells.

import { ApiError, post } from "../../api.js";
import { messageOf } from "../../forms.js";
import { isSame } from "../layout/layout.js";
import { layoutOf } from "../layout/readings.js";
import { frameNames, isUnnamed, unnamed, withColumnAdded, withEdgeRemoved, withNames } from "./columns.js";
import { withoutTable, withSecondTable, withTable } from "./columns.js";
import { framesOf, outlineBetween } from "./frames.js";
import { DocumentColumns } from "./naming.js";
import { withCellsRead, withTableRead } from "./rereading.js";
import { withEdges } from "./sorting.js";

/** @import { Host } from "../host.js" */
/** @import { Layout } from "../layout/layout.js" */
/** @import { Edge, Frame } from "./frames.js" */

const READ_AFTER_MS = 700;
const MOST_COLUMNS = 100;

export class Shaping {
  /** Layouts in which a person has changed nothing but columns. @type {WeakSet<Layout>} */
  #engines = new WeakSet();
  /** The changes of names that were made here, so that undoing one undoes it for the document. @type {Set<string>} */
  #namings = new Set();
  /** @type {string[]} */
  #names = [];
  /** The edges of the tables that are to be read. @type {Set<string>} */
  #unread = new Set();
  #timer = 0;
  #reading = Promise.resolve();

  /** @param {Host} host @param {(isReading: boolean) => void} onReading */
  constructor(host, onReading) {
    this.host = host;
    this.onReading = onReading;
    this.columns = new DocumentColumns(host);
    host.on("layout", () => this.#followNames());
    host.signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  get frames() {
    return framesOf(this.host.layout, this.host.page);
  }

  /** @param {Frame} frame */
  namesOf(frame) {
    return frameNames(frame, this.host.guide.columns);
  }

  /** On another page. */
  forget() {
    this.#namings.clear();
    this.#unread.clear();
  }

  makeTable() {
    const { layout, page, guide } = this.host;
    const names = guide.columns.length ? guide.columns : [unnamed(0), unnamed(1)];
    this.#change(withTable(layout, page, names));
  }

  /** @param {Frame} frame */
  addTable(frame) {
    this.#change(withSecondTable(this.host.layout, this.host.page, frame, this.namesOf(frame)));
  }

  /** @param {Frame} frame */
  removeTable(frame) {
    this.#change(withoutTable(this.host.layout, frame));
  }

  /** @param {Frame} frame @param {Edge[]} edges @param {string} [gesture] Steps of one gesture are undone together. */
  move(frame, edges, gesture) {
    const names = this.namesOf(frame);
    // A table that was made here makes the document a register once its first line is in place.
    if (!this.host.guide.is_table) this.columns.follow([], names);
    this.#change(withEdges(this.host.layout, frame, edges, names), gesture);
  }

  /** @param {Frame} frame @param {number} column @param {number} share Where in it the new line goes. */
  addColumn(frame, column, share) {
    const before = this.namesOf(frame);
    if (before.length >= MOST_COLUMNS) return this.host.say(`A table has at most ${MOST_COLUMNS} columns.`);
    const free = Array.from({ length: before.length + 1 }, (_, index) => `new column${index ? ` ${index + 1}` : ""}`);
    const after = this.#settled(before, before.toSpliced(column + 1, 0, free.find((name) => !before.includes(name)) ?? ""));
    this.#rename(before, after, withColumnAdded(this.host.layout, this.host.page, column, share, after));
  }

  /** Its text joins the column on its left, or for the first that on its right. @param {Frame} frame @param {number} column */
  removeColumn(frame, column) {
    const before = this.namesOf(frame);
    if (before.length < 2) return this.host.say("A table needs one column.");
    const after = this.#settled(before, before.toSpliced(column, 1));
    this.#rename(before, after, withEdgeRemoved(this.host.layout, this.host.page, Math.max(1, column), after));
  }

  /** @param {Frame} frame @param {number} column @param {string} name */
  nameColumn(frame, column, name) {
    const before = this.namesOf(frame);
    if (!name || name === before[column]) return;
    if (before.includes(name)) return this.host.say(`Another column is named “${name}”. Give each its own name.`);
    const after = before.with(column, name);
    this.#rename(before, after, withNames(this.host.layout, this.host.page, after));
  }

  /** A page that was found with too few or too many columns takes the document's names once it has as many. @param {string[]} before @param {string[]} after */
  #settled(before, after) {
    const { columns } = this.host.guide;
    if (columns.length === after.length && !columns.every(isUnnamed) && before.length !== columns.length) return columns;
    return before.every(isUnnamed) ? after.map((_, index) => unnamed(index)) : after;
  }

  /** @param {string[]} before @param {string[]} after @param {Layout} layout */
  #rename(before, after, layout) {
    this.#names = after;
    this.#namings.add(JSON.stringify([before, after])).add(JSON.stringify([after, before]));
    this.columns.follow(before, after);
    this.#change(layout);
  }

  #followNames() {
    if (!this.#namings.size) return;
    const now = this.frames.map((frame) => this.namesOf(frame));
    const undone = now.find((names) => this.#namings.has(JSON.stringify([this.#names, names])));
    if (!undone || now.some((names) => names.join("\t") === this.#names.join("\t"))) return;
    this.columns.follow(this.#names, undone);
    this.#names = undone;
  }

  #isEngines() {
    const { layout, page } = this.host;
    const isRead = !page.lines.length && !page.confirmed_lines.length && !page.imported && page.text === page.reading?.text;
    return this.#engines.has(layout) || (isRead && isSame(layout, layoutOf(page)));
  }

  /** @param {Layout} layout @param {string} [gesture] */
  #change(layout, gesture) {
    const [isEngines, before] = [this.#isEngines(), this.frames.map(keyOf)];
    this.host.change(layout, gesture);
    if (isEngines) this.#engines.add(this.host.layout);
    for (const key of this.frames.map(keyOf)) if (!before.includes(key)) this.#unread.add(key);
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => (this.#reading = this.#reading.then(() => this.#readAll())), READ_AFTER_MS);
  }

  async #readAll() {
    await this.columns.sent;
    for (const key of this.#unread) {
      this.#unread.delete(key);
      await this.#read(key).catch((error) => {
        if (error instanceof ApiError && !error.status) return; // no connection, which the header says
        this.host.say(`The lines are in their new cells, but were not read again. ${messageOf(error)}`);
      });
    }
  }

  /** An answer that comes after the lines have moved again is dropped. @param {string} key */
  async #read(key) {
    const { host } = this;
    const { id, image_hash } = host.page;
    const frameNow = () => {
      const isSamePage = host.page.id === id && host.page.image_hash === image_hash && !host.signal.aborted;
      return isSamePage ? this.frames.find((frame) => keyOf(frame) === key) : undefined;
    };
    const asked = frameNow();
    if (!asked || asked.isGuessed || host.page.verified) return;
    const columns = this.namesOf(asked).map((name, index) => ({ name, border: asked.edges[index] }));
    const table = { id: asked.tables[0].id, kind: "table", polygon: outlineBetween(asked.edges), columns };
    this.onReading(true);
    const asking = post(`${host.path}/pages/${id}/read-table`, { tables: [table], image_hash });
    const reply = await asking.finally(() => this.onReading(false));
    const frame = frameNow();
    if (!frame) return;
    const isEngines = this.#isEngines();
    const read = (isEngines ? withTableRead : withCellsRead)(host.layout, frame, reply);
    if (!isSame(read, host.layout)) host.change(read);
    if (isEngines) this.#engines.add(host.layout);
    host.say("The cells that you have not touched were read again.");
  }
}

/** @param {Frame} frame */
const keyOf = (frame) => JSON.stringify(frame.edges);
