// Where each line is in the text that a person edits. Offsets are UTF-16 units.

import { cellsOf, newLine, textLines } from "./layout.js";

/** @import { Layout, Line, Mark } from "./layout.js" */

/**
 * @typedef {object} Span
 * @property {Line} line For an empty cell or page, one that is not in the layout yet.
 * @property {number} start
 * @property {number} end
 * @property {string} separator What comes before it: a line break, a tab, or the space between a cell's lines.
 *
 * @typedef {{ start: number, text: string, isTable: boolean, kind: string, spans: Span[] }} Row One line of the text.
 */

const LETTER = /[\p{L}\p{M}\p{N}]/u;

/** @type {WeakMap<Layout, Row[]>} */
const known = new WeakMap();

/** Unlike in the page's text, a cell's emptied line keeps its space, so that it can be typed in again. @param {Layout} layout */
export function rowsOf(layout) {
  const rows = known.get(layout) ?? measured(layout);
  known.set(layout, rows);
  return rows;
}

/** @param {Layout} layout @returns {Row[]} */
function measured(layout) {
  const groups = textLines(layout);
  let end = -1;
  return (groups.length ? groups : [{ region: { id: "", kind: "text" }, lines: [newLine({})] }]).map(
    ({ region: { id: region, kind }, lines }) => {
      const isTable = kind === "table";
      const spans = (isTable ? cellsOf(lines) : [lines]).flatMap((cell, column) =>
        (cell.length ? cell : [newLine({ region, row: lines[0].row, column })]).map((line, index) => {
          const start = end + 1;
          end = start + line.text.length;
          return { line, start, end, separator: index ? " " : column ? "\t" : "\n" };
        }),
      );
      const text = spans.map(({ separator, line }) => separator + line.text).join("");
      return { start: spans[0].start, text: text.slice(1), isTable, kind, spans };
    },
  );
}

/** @param {Layout} layout */
export const spansOf = (layout) => rowsOf(layout).flatMap((row) => row.spans);

/** @param {Layout} layout */
export const editedText = (layout) =>
  rowsOf(layout)
    .map((row) => row.text)
    .join("\n");

/** @param {Layout} layout @param {number} offset */
export const rowAt = (layout, offset) =>
  Math.max(
    0,
    rowsOf(layout).findLastIndex(({ start }) => start <= offset),
  );

/** @param {Layout} layout @param {number} offset */
export function spanAt(layout, offset) {
  const { spans } = rowsOf(layout)[rowAt(layout, offset)];
  return spans.findLast(({ start }) => start <= offset) ?? spans[0];
}

/** Those that have some of a selection, or else the one with the caret. @param {Layout} layout @param {number} start @param {number} end */
export function spansIn(layout, start, end) {
  const covered = start < end ? spansOf(layout).filter((span) => span.start < end && span.end > start) : [];
  return covered.length ? covered : [spanAt(layout, start)];
}

/** The word at a caret, without the punctuation round it. @param {string} text @param {number} caret @returns {[number, number]} */
export function wordIn(text, caret) {
  const words = [...text.matchAll(/[^\s\p{P}]+(?:\p{P}[^\s\p{P}]+)*/gu)];
  const word = words.find(({ index, 0: own }) => index <= caret && caret <= index + own.length);
  return word ? [word.index, word.index + word[0].length] : [caret, caret];
}

/** The marks whose words are still there. @param {Line} line */
export function marksOf({ text, marks = [], given }) {
  if (text === given) return marks;
  return marks.filter(({ start, word }) => {
    const end = start + word.length;
    return text.slice(start, end) === word && !LETTER.test((text[start - 1] ?? "") + (text[end] ?? ""));
  });
}

/** What Tab stops at, with places in the whole text. @param {Layout} layout @param {(line: Line) => boolean} isVerified @returns {Mark[]} */
export function doubtsOf(layout, isVerified) {
  return spansOf(layout).flatMap(({ line, start }) =>
    (isVerified(line) ? [] : marksOf(line))
      .filter((mark) => mark.kind === "doubtful" || mark.kind === "suggested")
      .map((mark) => ({ ...mark, start: start + mark.start })),
  );
}
