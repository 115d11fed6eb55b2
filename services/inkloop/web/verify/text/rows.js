// The lines of the text on screen, each with its place on the image and its marked words. No I/O.

import { lineInPlace } from "../scan/geometry.js";

/** @import { ConfirmedLine, Line, Page, Point } from "../../types.js" */

/**
 * @typedef {object} Mark
 * @property {"doubtful" | "from-lexicon" | "suggested"} kind
 * @property {string} word
 * @property {number} start In UTF-16 units of its row.
 * @property {string[]} choices
 *
 * @typedef {object} Row
 * @property {string} text
 * @property {string} given The text before the person touched it. `marks` refer to it.
 * @property {Mark[]} marks
 * @property {Point[]} polygon
 * @property {string} [verified] The text that was confirmed as a single line.
 */

const LETTER = /[\p{L}\p{M}\p{N}]/u;

/** @param {Row[]} rows */
export const textOf = (rows) => rows.map((row) => row.text).join("\n");

/** @param {Row} row */
export const isVerified = (row) => row.verified === row.text;

/** @param {Row} row */
const isUntouched = (row) => row.text === row.given && !isVerified(row);

/** @param {Page} page @returns {Row[]} */
export function rowsOf(page) {
  const placed = [page.lines, page.reading?.lines ?? []].find(
    (lines) => lines.length && lines.map((line) => line.text).join("\n") === page.text,
  );
  const rows = (placed ?? page.text.split("\n").map((text) => ({ text, polygon: [], words: [] }))).map(rowOf);
  if (page.verified) return rows.map((row) => ({ ...row, marks: [] }));
  if (page.text === page.reading?.text) addSuggestions(rows, page);
  addVerified(rows, page.confirmed_lines);
  return rows;
}

/** @param {Line} line @returns {Row} */
function rowOf({ text, polygon, words }) {
  /** @type {Mark[]} */
  const marks = [];
  let end = 0;
  for (const word of words) {
    const start = text.indexOf(word.text, end);
    if (start < 0) continue;
    end = start + word.text.length;
    const kind = word.doubtful ? "doubtful" : "from-lexicon";
    if (word.doubtful || word.from_lexicon) marks.push({ kind, word: word.text, start, choices: word.alternatives });
  }
  return { text, given: text, marks, polygon };
}

/** @param {Row[]} rows @param {Page} page */
function addSuggestions(rows, page) {
  const points = [...page.text];
  for (const suggestion of page.suggestions) {
    const before = points.slice(0, suggestion.start).join("").split("\n");
    const [row, start] = [rows[before.length - 1], before[before.length - 1].length];
    const word = points.slice(suggestion.start, suggestion.end).join("");
    row.marks = row.marks.filter((it) => it.start + it.word.length <= start || it.start >= start + word.length);
    row.marks.push({ kind: "suggested", word, start, choices: [suggestion.right] });
    row.marks.sort((a, b) => a.start - b.start);
  }
}

/** @param {Row[]} rows @param {ConfirmedLine[]} lines */
function addVerified(rows, lines) {
  for (const { index, text, polygon } of lines) {
    const place = polygon.length ? lineInPlace(rows, polygon) : index;
    // A line that was typed in, or split from another, has no row of its own yet.
    const replaces = rows[place] && !isVerified(rows[place]) && Boolean(polygon.length || !rows[place].polygon.length);
    rows.splice(replaces ? place : index, Number(replaces), { text, given: text, verified: text, marks: [], polygon });
  }
}

/** @param {Row[]} rows @returns {ConfirmedLine[]} */
export function verifiedLines(rows) {
  return rows.flatMap((row, index) => (isVerified(row) ? { index, text: row.text, polygon: row.polygon } : []));
}

/**
 * The rows after any edit: typing, a split, a join, a paste or an undo.
 * @param {Row[]} rows
 * @param {string} text
 * @param {Row[]} first The rows before all edits. A line that comes back gets its place and marks back.
 * @returns {Row[]}
 */
export function edited(rows, text, first) {
  const lines = text.split("\n");
  const most = Math.min(rows.length, lines.length);
  let [head, tail] = [0, 0];
  while (head < most && rows[head].text === lines[head]) head++;
  while (head + tail < most && rows.at(-1 - tail)?.text === lines.at(-1 - tail)) tail++;
  const old = rows.slice(head, rows.length - tail);
  const changed = lines.slice(head, lines.length - tail).map((line, index, all) => {
    const returned = all.length !== old.length && first.find((row) => line && row.given === line);
    const heirs = all.length === old.length ? [] : [old[index], ...old.toReversed()];
    const source = heirs.find((row) => row?.polygon.length) ?? old[index];
    return { ...(returned || source || { given: "", marks: [], polygon: [] }), text: line };
  });
  return [...rows.slice(0, head), ...changed, ...rows.slice(rows.length - tail)];
}

/** Takes a newer reading's text for the rows that nobody touched. @param {Row[]} rows @param {Row[]} fresh */
export function refreshed(rows, fresh) {
  if (!textOf(rows)) return fresh;
  return rows.map((row, index) => {
    if (!isUntouched(row)) return row;
    if (row.polygon.length) return fresh[lineInPlace(fresh, row.polygon)] ?? row;
    return rows.length === fresh.length ? fresh[index] : row;
  });
}

/** The marks whose words are still there, at their present places. @param {Row} row @returns {Mark[]} */
export function marksOf(row) {
  if (isVerified(row)) return [];
  if (row.text === row.given) return row.marks;
  const moved = row.marks.flatMap((mark) => {
    const [then, now] = [placesOf(mark.word, row.given), placesOf(mark.word, row.text)];
    const start = now[then.indexOf(mark.start)];
    return then.length === now.length && start !== undefined ? { ...mark, start } : [];
  });
  return moved.sort((a, b) => a.start - b.start);
}

/** @param {string} word @param {string} text */
function placesOf(word, text) {
  const places = [];
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + word.length)) {
    if (!LETTER.test((text[at - 1] ?? "") + (text[at + word.length] ?? ""))) places.push(at);
  }
  return places;
}

/** Where a row begins in the whole text. @param {Row[]} rows @param {number} index */
export const startOf = (rows, index) => rows.slice(0, index).reduce((sum, row) => sum + row.text.length + 1, 0);

/** What Tab stops at, with places in the whole text. @param {Row[]} rows @returns {Mark[]} */
export function doubtsOf(rows) {
  return rows.flatMap((row, index) =>
    marksOf(row)
      .filter((mark) => mark.kind !== "from-lexicon")
      .map((mark) => ({ ...mark, start: startOf(rows, index) + mark.start })),
  );
}

/** The share of a reading's words that its engine doubts. @param {Page} page */
export function doubtfulShare(page) {
  const words = page.reading?.lines.flatMap((line) => line.words) ?? [];
  return words.filter((word) => word.doubtful).length / (words.length || 1);
}
