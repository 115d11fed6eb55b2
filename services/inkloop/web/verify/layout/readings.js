// From a page as the server gives it to a layout to work on, and from one reading to a better one.

import { inRegion, newLine, regionOf, textOf, tidied } from "./layout.js";
import { overlaps } from "./shapes.js";
import { spanAt } from "./spans.js";
import { toUnits } from "./tags.js";

/** @import { ConfirmedLine, Page } from "../../types.js" */
/** @import { Layout, Line, Mark } from "./layout.js" */
/** @typedef {Record<string, string>} Verified By a line's id, the text with which it was confirmed singly. */

const SAME_PLACE = 0.5;

/** @type {WeakMap<Page, { layout: Layout, verified: Verified }>} */
const known = new WeakMap();

/** @param {Page} page */
export function contentOf(page) {
  const content = known.get(page) ?? withConfirmed(layoutOf(page), page.verified ? [] : page.confirmed_lines);
  known.set(page, content);
  return content;
}

/** The server drops line breaks at the very end. @param {string} a @param {string} b */
export const sameText = (a, b) => a.replace(/\n+$/, "") === b.replace(/\n+$/, "");

/** @param {Page} page @returns {Layout} */
export function layoutOf(page) {
  const { reading, text } = page;
  if (page.lines.length && sameText(textOf(page), text)) {
    // The reading still knows where the words of an unmoved line are.
    const words = new Map(reading?.lines.map((line) => [JSON.stringify(line.polygon), line.words]));
    const lines = page.lines.map((line) => {
      const read = line.polygon.length ? words.get(JSON.stringify(line.polygon)) : undefined;
      return { ...line, words: (read ?? []).map(sure), written: line.text };
    });
    return tidied({ lines, regions: page.regions });
  }
  if (!reading?.lines.length || !sameText(textOf(reading), text)) return plainLayout(text);
  const layout = tidied({ lines: reading.lines.map(asRead), regions: reading.regions });
  return page.verified ? withoutMarks(layout) : withSuggestions(layout, page);
}

/** @param {Line["words"][number]} word */
const sure = (word) => ({ ...word, doubtful: false, from_lexicon: false, alternatives: [] });

/** @param {string} text */
export const plainLayout = (text) =>
  tidied({ lines: text ? text.split("\n").map((own) => ({ text: own, given: own })) : [], regions: [] });

/** @param {Layout} layout @returns {Layout} */
export const withoutMarks = (layout) => ({
  ...layout,
  lines: layout.lines.map((line) => ({ ...line, marks: [], words: line.words.map(sure) })),
});

/** With its doubtful words marked. @param {Line} line @returns {Line} */
export function asRead(line) {
  /** @type {Mark[]} */
  const marks = [];
  let end = 0;
  for (const word of line.words) {
    const start = line.text.indexOf(word.text, end);
    if (start < 0) continue;
    end = start + word.text.length;
    const kind = word.doubtful ? "doubtful" : "from-lexicon";
    if (word.doubtful || word.from_lexicon) marks.push({ kind, word: word.text, start, choices: word.alternatives });
  }
  return { ...line, given: line.text, marks };
}

/** @param {Layout} layout Its lines are new, and are changed here. @param {Page} page */
function withSuggestions(layout, { text, suggestions }) {
  for (const suggestion of suggestions) {
    const offset = toUnits(text, suggestion.start);
    const { line, start: lineStart } = spanAt(layout, offset);
    const [start, word] = [offset - lineStart, text.slice(offset, toUnits(text, suggestion.end))];
    if (!line.text.startsWith(word, start)) continue;
    const apart = (line.marks ?? []).filter(
      (it) => it.start + it.word.length <= start || it.start >= start + word.length,
    );
    line.marks = [...apart, { kind: "suggested", word, start, choices: [suggestion.right] }];
    line.marks.sort((a, b) => a.start - b.start);
  }
  return layout;
}

/** @param {Layout} layout @param {ConfirmedLine[]} confirmed */
function withConfirmed(layout, confirmed) {
  /** @type {Verified} */
  const verified = {};
  const lines = [...layout.lines];
  for (const { index, text, polygon, baseline = [] } of confirmed) {
    const found = polygon.length ? lineInPlace(lines, { polygon, baseline }) : lines[index];
    // A line that was typed in, drawn or cut from another has none in the reading.
    const old = found && !(found.id in verified) && (polygon.length || !found.polygon.length) ? found : undefined;
    const { region, row, column } = old ?? lines[Math.min(index, lines.length) - 1] ?? lines[0] ?? newLine({});
    const line = newLine({ id: old?.id, text, polygon, baseline, region, row, column });
    lines.splice(old ? lines.indexOf(old) : index, old ? 1 : 0, line);
    verified[line.id] = text;
  }
  return { layout: confirmed.length ? tidied({ ...layout, lines }) : layout, verified };
}

/** @param {Layout} layout @param {Verified} verified @returns {ConfirmedLine[]} */
export function confirmedLines(layout, verified) {
  return layout.lines.flatMap((line, index) => {
    const { id, text, polygon, baseline } = line;
    return verified[id] === text && regionOf(layout, line).kind !== "ignored" ? { index, text, polygon, baseline } : [];
  });
}

/** @param {Line[]} lines @param {Pick<Line, "polygon" | "baseline">} shape @returns {Line | undefined} */
function lineInPlace(lines, shape) {
  const shares = overlaps(shape, lines);
  return lines[shares.indexOf(Math.max(SAME_PLACE, ...shares))];
}

/** Whether it has no more than what the engine read. @param {Line} line @param {Verified} verified */
export const isUntouched = (line, verified) =>
  line.text === line.given && !line.tags.length && verified[line.id] !== line.text;

/** Takes a newer reading for the lines that nobody touched. @param {Layout} layout @param {Layout} fresh @param {Verified} verified */
export function refreshed(layout, fresh, verified) {
  if (!layout.lines.some((line) => line.text || line.polygon.length)) return fresh;
  const lines = layout.lines.map((line, index) => {
    if (line.drawn || !isUntouched(line, verified)) return line;
    const inOrder = fresh.lines.length === layout.lines.length ? fresh.lines[index] : undefined;
    const better = line.polygon.length ? lineInPlace(fresh.lines, line) : inOrder;
    if (!better || (better.polygon.length && lineInPlace(layout.lines, better) !== line)) return line;
    const text = regionOf(layout, line).kind === "table" ? better.text.replaceAll("\t", " ") : better.text;
    return { ...inRegion(better, line.region), id: line.id, row: line.row, column: line.column, text };
  });
  return { ...layout, lines };
}

/** Marks the words that a newer reading has changed. @param {Layout} old @param {Layout} layout @returns {Layout} */
export function withChangesMarked(old, layout) {
  const lines = layout.lines.map((line, index) => {
    const before = old.lines.includes(line)
      ? line
      : line.polygon.length
        ? lineInPlace(old.lines, line)
        : old.lines[index];
    const known = new Set(before?.text.split(/\s+/));
    const marks = [...(line.marks ?? [])];
    for (const { 0: word, index: start } of line.text.matchAll(/\S+/g)) {
      if (!known.has(word)) marks.push({ kind: "reread", word, start, choices: [] });
    }
    return { ...line, marks: marks.sort((a, b) => a.start - b.start) };
  });
  return { ...layout, lines };
}

/** The share of a reading's words that its engine doubts. @param {Page} page */
export function doubtfulShare(page) {
  const words = page.reading?.lines.flatMap((line) => line.words) ?? [];
  return words.filter((word) => word.doubtful).length / (words.length || 1);
}
