// Has the engine read a table again once its lines have moved.

import { ApiError, post } from "../../api.js";
import { h } from "../../dom.js";
import { messageOf } from "../../forms.js";
import { isSame } from "../layout/layout.js";
import { layoutOf } from "../layout/readings.js";
import { framesOf, outlineBetween } from "./frames.js";
import { withCellsRead, withTableRead } from "./rereading.js";

/** @import { Host } from "../host.js" */
/** @import { Layout } from "../layout/layout.js" */
/** @import { Frame } from "./frames.js" */
/** @import { Grid } from "./grid.js" */

const READ_AFTER_MS = 700;
const REACTION_MS = 600;

export class TableReader {
  element = h("div", { class: "table-reading", role: "status" });
  /** Layouts in which a person has changed nothing but columns. @type {WeakSet<Layout>} */
  #engines = new WeakSet();
  /** The tables that are to be read, by their keys. @type {Set<string>} */
  #unread = new Set();
  #reading = Promise.resolve();
  #timer = 0;
  #arrivedAt = -Infinity;

  /** @param {Host} host @param {Grid} grid */
  constructor(host, grid) {
    this.host = host;
    this.grid = grid;
    host.signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  /** Whether a key that is pressed now was meant for the text before this one. */
  get hasJustChanged() {
    return performance.now() - this.#arrivedAt < REACTION_MS;
  }

  /** An edit of the columns. @param {Layout} layout @param {string} [gesture] Steps of one gesture are undone together. */
  change(layout, gesture) {
    const before = this.#frames;
    this.#apply(layout, gesture);
    for (const key of this.#frames.keys()) if (!before.has(key)) this.#unread.add(key);
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => (this.#reading = this.#reading.then(() => this.#readAll())), READ_AFTER_MS);
  }

  /** A table has another key once its lines move, or its page or image is left. @returns {Map<string, Frame>} */
  get #frames() {
    const { layout, page, signal } = this.host;
    const frames = signal.aborted ? [] : framesOf(layout, page);
    return new Map(frames.map((frame) => [JSON.stringify([page.id, page.image_hash, frame.edges]), frame]));
  }

  get #isEngines() {
    const { layout, page, isVerified } = this.host;
    const isRead = !page.lines.length && !page.imported && page.text === page.reading?.text;
    return !layout.lines.some(isVerified) && (this.#engines.has(layout) || (isRead && isSame(layout, layoutOf(page))));
  }

  /** @param {Layout} layout @param {string} [gesture] */
  #apply(layout, gesture) {
    const wasEngines = this.#isEngines;
    this.host.change(layout, gesture);
    if (wasEngines) this.#engines.add(this.host.layout);
  }

  async #readAll() {
    await this.grid.columns.sent;
    for (const key of this.#unread) {
      this.#unread.delete(key);
      await this.#read(key).catch((error) => {
        if (error instanceof ApiError && !error.status) return; // no connection, which the header says
        this.host.say(`The lines are in their new cells, but were not read again. ${messageOf(error)}`);
      });
      this.element.textContent = "";
    }
  }

  /** @param {string} key */
  async #read(key) {
    const { host, grid } = this;
    const { id, image_hash, verified } = host.page;
    const asked = this.#frames.get(key);
    if (!asked || asked.isGuessed || verified) return;
    const { tables, edges } = asked;
    const columns = grid.columns
      .namesOf(tables[0], edges.length - 1)
      .map((name, index) => ({ name, border: edges[index] }));
    const table = { id: tables[0].id, kind: "table", polygon: outlineBetween(edges), columns };
    this.element.textContent = "Reading the cells again. You can go on.";
    const reply = await post(`${host.path}/pages/${id}/read-table`, { tables: [table], image_hash });
    const frame = this.#frames.get(key);
    if (!frame) return;
    // The row that someone is about to type in stays as they see it.
    const isInText = document.activeElement instanceof HTMLTextAreaElement;
    const inHand = new Set(isInText && grid.typing ? grid.entry.lines.map((line) => line.id) : []);
    const read =
      this.#isEngines && !isInText
        ? withTableRead(host.layout, frame, reply)
        : withCellsRead(host.layout, frame, reply, (line) => inHand.has(line.id) || host.isVerified(line));
    if (!isSame(read, host.layout)) {
      this.#apply(read);
      this.#arrivedAt = performance.now();
    }
    host.say("The cells that you have not touched were read again.");
  }
}
