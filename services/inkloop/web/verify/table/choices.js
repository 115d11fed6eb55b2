// Numbered words under the current cell: other readings of a doubt, or completions from the column.

import { post } from "../../api.js";
import { fill, h } from "../../dom.js";
import { CHORD } from "../keys.js";
import { ColumnValues, completions } from "./completion.js";
import { isDitto } from "./dittos.js";
import { cellOf, isRow, valueOf } from "./entries.js";
import { toolButton } from "./tools.js";

/** @import { Offer } from "./completion.js" */
/** @import { Grid } from "./grid.js" */

export class CellChoices {
  element = h("div", { class: "choices", role: "status", hidden: true });
  /** @type {Offer | undefined} */
  #offer;
  #hasTyped = false;

  /** @param {Grid} grid */
  constructor(grid) {
    this.grid = grid;
    this.values = new ColumnValues(grid.host.path, () => this.follow(this.#hasTyped));
    grid.element.append(this.element);
  }

  /** The first that the selection touches. */
  get #doubt() {
    const [start, end] = this.grid.range;
    return this.grid
      .doubtsAt(this.grid.place)
      .find((doubt) => doubt.choices.length && doubt.start <= end && start <= doubt.start + doubt.word.length);
  }

  /** @param {boolean} hasTyped */
  follow(hasTyped) {
    const { field, typing, host, entry, range } = this.grid;
    this.#hasTyped = hasTyped;
    this.#offer = undefined;
    this.element.hidden = true;
    if (!field || !entry || !typing || host.readOnly) return;
    const [doubt, values] = [this.#doubt, this.#columnValues()];
    const completion = hasTyped && range[0] === range[1] ? completions(field.value, range[1], values) : undefined;
    this.#offer =
      completion ?? (doubt && { start: doubt.start, end: doubt.start + doubt.word.length, words: doubt.choices });
    if (!this.#offer) return;
    /** @type {(key: number, label: string, onclick: () => void) => HTMLElement} */
    const button = (key, label, onclick) =>
      toolButton([h("kbd", null, `${CHORD}+${key}`), " ", h("bdi", null, label)], onclick, { tabIndex: -1 });
    fill(
      this.element,
      this.#offer.words.slice(0, 9).map((word, index) => button(index + 1, word, () => this.take(index + 1))),
      !completion && doubt?.kind === "suggested" && button(0, "Drop suggestion", () => this.drop()),
    );
    this.element.hidden = false;
    const pane = this.grid.element;
    const [cell, frame] = [field.getBoundingClientRect(), pane.getBoundingClientRect()];
    const left = Math.max(0, Math.min(cell.left - frame.left, pane.clientWidth - this.element.offsetWidth - 8));
    this.element.style.translate = `${left + pane.scrollLeft}px ${cell.bottom - frame.top + pane.scrollTop + 2}px`;
  }

  /** @param {number} number From 1. */
  take(number) {
    const text = this.#offer?.words[number - 1];
    if (!this.#offer || !text) return;
    const { start, end } = this.#offer;
    this.grid.edit([{ start, end, text }], start + text.length);
    this.follow(false);
  }

  drop() {
    const { entries, place, range, host } = this.grid;
    const doubt = this.#doubt;
    if (doubt?.kind !== "suggested") return;
    const unmarked = entries.map((entry) => ({
      ...entry,
      lines: entry.lines.map((line) => ({
        ...line,
        marks: line.marks?.filter(({ kind, word }) => kind !== doubt.kind || word !== doubt.word),
      })),
    }));
    this.grid.change(unmarked, { place, range });
    // If this is lost, the suggestion only comes once more.
    post(`${host.path}/lexicon/dismiss`, { wrong: doubt.word.normalize(), right: doubt.choices[0] }).catch(() => {});
  }

  /** What a person wrote on this page, then what is verified, and then what the engine read here. */
  #columnValues() {
    const { entries, entry, place, namesOf } = this.grid;
    if (!isRow(entry)) return [];
    const cells = entries
      .filter((other) => other !== entry && isRow(other))
      .map((other) => cellOf(other, place.column));
    const [read, written] = [true, false].map((isRead) =>
      cells.filter((cell) => cell.every((line) => line.text === line.given) === isRead).map(valueOf),
    );
    return [...written, ...this.values.of(namesOf(entry.region)[place.column]), ...read].filter(
      (value) => value && !isDitto(value),
    );
  }
}
