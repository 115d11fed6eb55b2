// How tags follow the text that they lie on. They count in code points, and JavaScript in UTF-16 units.

import { textLines } from "./layout.js";

/** @import { Layout, Tag } from "./layout.js" */

const LETTERS = /^[\p{L}\p{M}\p{N}]+$/u;

/** @param {string} text @param {number} [units] */
export const toPoints = (text, units = text.length) => [...text.slice(0, units)].length;

/** @param {string} text @param {number} points */
export const toUnits = (text, points) => [...text].slice(0, points).join("").length;

/**
 * Letters that are typed on at either end of a tag belong to it, unless they turn out to be a word of their own.
 * @param {Tag[]} tags @param {number} from @param {number} to @param {string} typed What replaces that range.
 * @returns {Tag[]}
 */
export function tagsAfterTyping(tags, from, to, typed) {
  const length = toPoints(typed);
  const growth = length - (to - from);
  const isLetters = LETTERS.test(typed);
  const moved = tags.map(({ lead = 0, ...tag }) => {
    if (from === to && from === tag.start + lead && from < tag.end) {
      const end = tag.end + length;
      return isLetters ? { ...tag, end, lead: lead + length } : { ...tag, start: from + length, end };
    }
    if (from === to && from === tag.end) return isLetters ? { ...tag, end: tag.end + length } : tag;
    const start = tag.start >= to ? tag.start + growth : tag.start <= from ? tag.start : from + length;
    const end = tag.end <= from ? tag.end : tag.end >= to ? tag.end + growth : from;
    return { ...tag, start, end };
  });
  return moved.filter((tag) => tag.start < tag.end);
}

/** @param {Tag[]} tags @param {number} at @returns {[Tag[], Tag[]]} */
export function cutTags(tags, at) {
  const before = tags.filter((tag) => tag.start < at).map((tag) => ({ ...tag, end: Math.min(tag.end, at) }));
  const after = tags.filter((tag) => tag.end > at);
  return [
    before,
    after.map((tag) => ({
      ...tag,
      start: Math.max(0, tag.start - at),
      end: tag.end - at,
      continued: tag.start < at || tag.continued,
    })),
  ];
}

/** @param {Tag[]} first @param {Tag[]} second @param {number} at Where the second line begins. @returns {Tag[]} */
export function joinTags(first, second, at) {
  const tags = [...first];
  for (const tag of second) {
    const begun = tag.continued ? first.findLastIndex(({ kind }) => kind === tag.kind) : -1;
    if (begun >= 0) tags[begun] = { ...tags[begun], end: tag.end + at };
    else tags.push({ ...tag, start: tag.start + at, end: tag.end + at });
  }
  return tags;
}

/** A tag whose beginning has gone would otherwise continue some other one. @param {Layout} before @param {Layout} after @returns {Layout} */
export function withoutLooseTags(before, after) {
  if (!after.lines.some((line) => line.tags.some((tag) => tag.continued))) return after;
  const [then, now] = [before, after].map(tagsAbove);
  const lines = after.lines.map((line) => {
    /** @param {Tag} tag */
    const isLoose = (tag) => {
      const fits = (/** @type {Tag} */ above) => above.kind === tag.kind && above.value === tag.value;
      return tag.continued && then.get(line.id)?.some(fits) && !now.get(line.id)?.some(fits);
    };
    if (!line.tags.some(isLoose)) return line;
    return { ...line, tags: line.tags.map((tag) => (isLoose(tag) ? { ...tag, continued: false } : tag)) };
  });
  return { ...after, lines };
}

/** By a line's id, the tags of the written line before it. @param {Layout} layout */
function tagsAbove(layout) {
  const written = textLines(layout).flatMap(({ lines }) => lines.filter((line) => line.text));
  return new Map(written.map((line, index) => [line.id, written[index - 1]?.tags ?? []]));
}
