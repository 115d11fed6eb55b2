// What a column's other cells offer for the one that is being typed, and what a ditto stands for.

import { get } from "../../api.js";
import { folded } from "../tags/occurrences.js";

/** @typedef {{ start: number, end: number, words: string[] }} Offer Each of `words` replaces that part of the cell. */

const MOST = 5;
const BEGUN_WORD = /[\p{L}\p{M}]{2,}$/u;
const WORD = /[\p{L}\p{M}]{3,}/gu;

/** The values that the document's verified pages have in each column. */
export class ColumnValues {
  /** @type {Map<string, string[]>} */
  #known = new Map();
  #fresh = new Set();

  /** @param {string} path The document's. @param {() => void} onArrival */
  constructor(path, onArrival) {
    this.path = `${path}/columns/values`;
    this.onArrival = onArrival;
  }

  /** What is known serves until the new lists come, and without a connection. */
  outdate() {
    this.#fresh.clear();
  }

  /** @param {string} column Its name. */
  of(column) {
    if (!this.#fresh.has(column)) {
      this.#fresh.add(column);
      get(this.path, { column }).then(
        ({ values }) => (this.#known.set(column, values), this.onArrival()),
        () => {},
      );
    }
    return this.#known.get(column) ?? [];
  }
}

/**
 * Whole values that begin as the cell does, and then words that begin as the word at the caret does.
 * @param {string} text The cell's. @param {number} caret @param {string[]} values The likeliest first.
 * @returns {Offer | undefined}
 */
export function completions(text, caret, values) {
  const start = text.lastIndexOf("\n", caret - 1) + 1;
  const typed = text.slice(start, caret);
  if (!typed.trim() || /[\p{L}\p{N}]/u.test(text[caret] ?? "")) return undefined;
  /** @param {string} prefix @param {string[]} all */
  const beginning = (prefix, all) => all.filter((own) => own !== prefix && folded(own).startsWith(folded(prefix)));
  const whole = typed === text ? beginning(typed, values) : [];
  if (whole.length) return { start, end: caret, words: [...new Set(whole)].slice(0, MOST) };
  const begun = BEGUN_WORD.exec(typed)?.[0];
  const words = begun ? beginning(begun, [...new Set(values.flatMap((value) => value.match(WORD) ?? []))]) : [];
  return begun && words.length ? { start: caret - begun.length, end: caret, words: words.slice(0, MOST) } : undefined;
}
