// What a person does to a page's columns. The document's columns follow.

import { isUnnamed, unnamed, withColumnAdded, withEdgeRemoved, withNames } from "./columns.js";
import { withoutTable, withSecondTable, withTable } from "./columns.js";
import { framesOf } from "./frames.js";
import { withEdges } from "./sorting.js";

/** @import { Host } from "../host.js" */
/** @import { Layout } from "../layout/layout.js" */
/** @import { Edge, Frame } from "./frames.js" */
/** @import { DocumentColumns } from "./naming.js" */
/** @import { TableReader } from "./reader.js" */

const MOST_COLUMNS = 100;

export class Shaping {
  /** By what they did to the page, the changes of names made here. Undoing one undoes it for the document. @type {Map<string, [string[], string[]]>} */
  #namings = new Map();
  #names = "";

  /** @param {Host} host @param {DocumentColumns} columns @param {TableReader} reader */
  constructor(host, columns, reader) {
    this.host = host;
    this.columns = columns;
    this.reader = reader;
    host.on("layout", () => this.#followNames());
  }

  get frames() {
    return framesOf(this.host.layout, this.host.page);
  }

  /** @param {Frame} frame */
  namesOf(frame) {
    return this.columns.namesOf(frame.tables[0], frame.edges.length - 1);
  }

  /** On another page. */
  forget() {
    this.#namings.clear();
  }

  makeTable() {
    const { layout, page, guide } = this.host;
    const names = guide.columns.length ? guide.columns : [unnamed(0), unnamed(1)];
    this.reader.change(withTable(layout, page, names));
  }

  /** @param {Frame} frame */
  addTable(frame) {
    this.reader.change(withSecondTable(this.host.layout, this.host.page, frame, this.namesOf(frame)));
  }

  /** @param {Frame} frame */
  removeTable(frame) {
    this.reader.change(withoutTable(this.host.layout, frame));
  }

  /** @param {Frame} frame @param {Edge[]} edges @param {string} [gesture] Steps of one gesture are undone together. */
  move(frame, edges, gesture) {
    const names = this.namesOf(frame);
    // A table that was made here makes the document a register once its first line is in place.
    if (!this.host.guide.is_table) this.columns.follow([], names);
    this.reader.change(withEdges(this.host.layout, frame, edges, names), gesture);
  }

  /** @param {Frame} frame @param {number} column @param {number} share Where in it the new line goes. */
  addColumn(frame, column, share) {
    const before = this.namesOf(frame);
    if (before.length >= MOST_COLUMNS) return this.host.say(`A table has at most ${MOST_COLUMNS} columns.`);
    const free = Array.from({ length: before.length + 1 }, (_, index) => `new column${index ? ` ${index + 1}` : ""}`);
    const after = this.#settled(
      before,
      before.toSpliced(column + 1, 0, free.find((name) => !before.includes(name)) ?? ""),
    );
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
    if (columns.length === after.length && !columns.every(isUnnamed) && before.length !== columns.length)
      return columns;
    return before.every(isUnnamed) ? after.map((_, index) => unnamed(index)) : after;
  }

  /** @param {string[]} before @param {string[]} after @param {Layout} layout */
  #rename(before, after, layout) {
    const [then, now] = [namesIn(this.host.layout), namesIn(layout)];
    this.#namings.set(then + now, [before, after]).set(now + then, [after, before]);
    this.#names = now;
    this.columns.follow(before, after);
    this.reader.change(layout);
  }

  #followNames() {
    const now = namesIn(this.host.layout);
    const undone = this.#namings.get(this.#names + now);
    this.#names = now;
    if (undone) this.columns.follow(...undone);
  }
}

/** @param {Layout} layout */
const namesIn = ({ regions }) =>
  JSON.stringify([...new Set(regions.flatMap(({ columns }) => columns.map(({ name }) => name).join("\t") || []))]);
