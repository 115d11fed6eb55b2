// All that one tag covers, over as many lines as it goes on, as core/tags.py has it. No I/O.

import { textLines } from "../layout/layout.js";
import { wordIn } from "../layout/spans.js";
import { toPoints, toUnits } from "../layout/tags.js";
import { joined } from "./occurrences.js";

/** @import { Selected } from "../host.js" */
/** @import { Layout, Tag } from "../layout/layout.js" */
/** @import { Meaning, Occurrence } from "./occurrences.js" */
/** @typedef {Occurrence & { tags: Tag[] }} Passage */

/** @param {Layout} layout */
export const writtenLines = (layout) => textLines(layout).flatMap(({ lines }) => lines);

/** @param {Layout} layout @returns {Passage[]} */
export function passagesOf(layout) {
  /** @type {Passage[]} */
  const found = [];
  for (const line of writtenLines(layout)) {
    for (const tag of line.tags.toSorted((a, b) => a.start - b.start)) {
      const begun = tag.continued ? found.findLast(({ kind }) => kind === tag.kind) : undefined;
      const passage = begun ?? { kind: tag.kind, value: tag.value, spans: [], tags: [], words: "" };
      if (!begun) found.push(passage);
      passage.spans.push({ id: line.id, start: tag.start, end: tag.end });
      passage.tags.push(tag);
    }
  }
  return found.map((passage) => ({ ...passage, words: wordsOf(layout, passage.spans) }));
}

/** @param {Layout} layout @param {string} id */
export const pointsOf = (layout, id) => [...(layout.lines.find((line) => line.id === id)?.text ?? "")];

/** @param {Layout} layout @param {Selected[]} spans */
export const wordsOf = (layout, spans) =>
  joined(spans.map(({ id, start, end }) => pointsOf(layout, id).slice(start, end).join("")));

/** A bare caret touches what it stands at either end of. @param {Selected[]} spans @param {Selected[]} selection */
export function touches(spans, selection) {
  return spans.some((span) =>
    selection.some(({ id, start, end }) => {
      const reach = Number(start === end);
      return id === span.id && start < span.end + reach && span.start < end + reach;
    }),
  );
}

/** @param {Selected[]} a @param {Selected[]} b */
export const isSameExtent = (a, b) =>
  a.length === b.length &&
  a.every(({ id, start, end }, at) => id === b[at].id && start === b[at].start && end === b[at].end);

/** What is selected, without the spaces round it, or else the word at the caret. @param {Layout} layout @param {Selected[]} selection @returns {Selected[]} */
export function spansMeant(layout, selection) {
  const isCaret = selection.length === 1 && selection[0].start === selection[0].end;
  return selection.flatMap(({ id, start, end }) => {
    const points = pointsOf(layout, id);
    if (isCaret) {
      const text = points.join("");
      const [from, to] = wordIn(text, toUnits(text, start));
      return from < to ? { id, start: toPoints(text, from), end: toPoints(text, to) } : [];
    }
    const selected = points.slice(start, end).join("");
    const from = end - toPoints(selected.trimStart());
    return selected.trim() ? { id, start: from, end: from + toPoints(selected.trim()) } : [];
  });
}

/** @param {Layout} layout @param {Selected[]} spans @param {Meaning} meaning @returns {Layout} */
export function withTag(layout, spans, { kind, value }) {
  const lines = layout.lines.map((line) => {
    const index = spans.findIndex(({ id }) => id === line.id);
    if (index < 0) return line;
    const { start, end } = spans[index];
    const tag = { kind, start, end, value, continued: index > 0, attributes: {} };
    return { ...line, tags: [...line.tags, tag].sort((a, b) => a.start - b.start) };
  });
  return { ...layout, lines };
}

/** @param {Layout} layout @param {Passage[]} passages @param {(tag: Tag) => Tag[]} change @returns {Layout} */
function withEach(layout, passages, change) {
  const own = passages.flatMap((passage) => passage.tags);
  const lines = layout.lines.map((line) => {
    if (!line.tags.some((tag) => own.includes(tag))) return line;
    return { ...line, tags: line.tags.flatMap((tag) => (own.includes(tag) ? change(tag) : tag)) };
  });
  return { ...layout, lines };
}

/** @param {Layout} layout @param {Passage[]} passages */
export const withoutTags = (layout, passages) => withEach(layout, passages, () => []);

/** What an imported file said of it stays. @param {Layout} layout @param {Passage} passage @param {string} value */
export const withValue = (layout, passage, value) => withEach(layout, [passage], (tag) => [{ ...tag, value }]);
