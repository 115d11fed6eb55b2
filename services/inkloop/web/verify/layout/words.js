// Where a line's words are along its baseline.

import { compared } from "./compare.js";

/** @import { Word } from "../../types.js" */
/** @import { Line } from "./layout.js" */

const RIGHT_TO_LEFT = /^\P{L}*[\p{sc=Hebrew}\p{sc=Arabic}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;

/** @param {string} text */
export const isRightToLeft = (text) => RIGHT_TO_LEFT.test(text);

/** As it was written, whatever has been typed before it since. @param {string} text @param {Word[]} words */
export const runsBackwards = (text, words) => isRightToLeft(words.map((word) => word.text).join("") + text);

/** Where the engine has not said where the words are, the letters are counted, before the text changes. @param {Line} line @returns {Word[]} */
export function placedWords({ text, polygon, words, pieces, given, written }) {
  // The text of a line that is being typed from nothing does not fill its outline yet.
  if (!polygon.length || pieces || text !== (given ?? written) || words.some((word) => word.start !== undefined))
    return words;
  const share = (/** @type {number} */ at) => (isRightToLeft(text) ? 1 - at / text.length : at / text.length);
  return [...text.matchAll(/\S+/g)].map(({ 0: word, index }) => ({
    ...(words.find((read) => read.text === word) ?? {
      text: word,
      doubtful: false,
      from_lexicon: false,
      alternatives: [],
    }),
    start: share(index),
    end: share(index + word.length),
  }));
}

/** Those on a stretch of the baseline, with their places as shares of it. @param {Word[]} words @param {number} from @param {number} to */
export function wordsWithin(words, from, to) {
  return words.flatMap((word) => {
    if (word.start === undefined || word.end === undefined) return [];
    const [start, end] = [word.start, word.end].map((share) => (share - from) / (to - from));
    return start + end >= 0 && start + end < 2 ? { ...word, start, end } : [];
  });
}

/** The start of the word that is nearest to a place on the baseline, or an end of the text. @param {Line} line @param {number} share */
export function offsetAt({ text, words }, share) {
  const offsets = [0, ...[...text.matchAll(/(?<=\s)\S/g)].map((match) => match.index), text.length];
  const distances = offsets.map((offset) => Math.abs(shareAt(text, words, offset) - share));
  return offsets[distances.indexOf(Math.min(...distances))];
}

/**
 * How far along the baseline a place in the text is. The words that were placed say so, and between them the letters
 * are counted.
 * @param {string} text @param {Word[]} words @param {number} offset
 */
export function shareAt(text, words, offset) {
  const backwards = runsBackwards(text, words);
  const [before, after] = [text.slice(0, offset).trim(), text.slice(offset).trim()];
  const spaced = `${before} ${after}`;
  const typed = [...spaced.matchAll(/\S+/g)];
  const known = [{ at: 0, share: Number(backwards) }];
  for (const [read, now] of pairs(
    words.map((word) => word.text),
    typed.map(([word]) => word),
  )) {
    const { start, end } = words[read];
    if (start === undefined || end === undefined) continue;
    const [left, right] = [Math.min(start, end), Math.max(start, end)];
    const { index: at, 0: word } = typed[now];
    known.push({ at, share: backwards ? right : left }, { at: at + word.length, share: backwards ? left : right });
  }
  known.push({ at: spaced.length, share: Number(!backwards) });
  const at = before.length + 0.5; // through the middle of the space
  const next = known.findIndex((point) => point.at > at);
  const [a, b] = [known[next - 1], known[next]];
  return a.share + ((b.share - a.share) * (at - a.at)) / (b.at - a.at);
}

/**
 * Which typed word each read one has become: the same word, or its correction where as many were put as taken out.
 * @param {string[]} read @param {string[]} typed
 * @returns {[number, number][]}
 */
function pairs(read, typed) {
  /** @type {[number, number][]} */
  const found = [];
  let [i, j] = [0, 0];
  for (const { tag } of [...compared(read, typed), { tag: "end" }]) {
    if (tag === "span" || tag === "end") {
      const [lastI, lastJ] = found.at(-1) ?? [-1, -1];
      if (i - lastI === j - lastJ) for (let back = i - lastI - 1; back > 0; back--) found.push([i - back, j - back]);
      if (tag === "span") found.push([i, j]);
    }
    if (tag !== "ins") i++;
    if (tag !== "del") j++;
  }
  return found;
}
