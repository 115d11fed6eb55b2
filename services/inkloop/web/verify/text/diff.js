// What changed between two texts, word by word or line by line.

import { h } from "../../dom.js";
import { compared } from "../layout/compare.js";

/** @import { Change } from "../layout/compare.js" */

/** @param {string} before @param {string} after @param {RegExp} pieces @returns {Change[]} */
export function changes(before, after, pieces = /\s+|\S+/g) {
  /** @type {Change[]} */
  const found = [];
  for (const { tag, text } of compared(before.match(pieces) ?? [], after.match(pieces) ?? [])) {
    const last = found.at(-1);
    if (last?.tag === tag) last.text += text;
    else found.push({ tag, text });
  }
  return found;
}

/** @param {Change[]} parts */
export function drawChanges(parts) {
  return h(
    "div",
    { class: "changes" },
    parts.map(({ tag, text }) => h(tag, null, text)),
  );
}
