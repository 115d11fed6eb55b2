// What changed between two texts, word by word or line by line.

import { h } from "../../dom.js";

const LARGEST_TABLE = 16_000_000;

/** @param {string} before @param {string} after @param {RegExp} pieces @returns {{ tag: "del" | "ins" | "span", text: string }[]} */
export function changes(before, after, pieces = /\s+|\S+/g) {
  const [a, b] = [before, after].map((text) => text.match(pieces) ?? []);
  const width = b.length + 1;
  if (a.length * width > LARGEST_TABLE)
    return [
      { tag: "del", text: before },
      { tag: "ins", text: after },
    ];
  // common[i * width + j] is the longest common subsequence of a from i and b from j.
  const common = new Uint16Array((a.length + 1) * width);
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      const at = i * width + j;
      common[at] = a[i] === b[j] ? common[at + width + 1] + 1 : Math.max(common[at + width], common[at + 1]);
    }
  }
  /** @type {ReturnType<typeof changes>} */
  const found = [];
  for (let [i, j] = [0, 0]; i < a.length || j < b.length;) {
    const removed = j === b.length || (i < a.length && common[(i + 1) * width + j] >= common[i * width + j + 1]);
    const tag = a[i] === b[j] ? "span" : removed ? "del" : "ins";
    const [text, last] = [tag === "ins" ? b[j] : a[i], found.at(-1)];
    if (last?.tag === tag) last.text += text;
    else found.push({ tag, text });
    if (tag !== "ins") i++;
    if (tag !== "del") j++;
  }
  return found;
}

/** @param {ReturnType<typeof changes>} parts */
export function drawChanges(parts) {
  return h(
    "div",
    { class: "changes" },
    parts.map(({ tag, text }) => h(tag, null, text)),
  );
}
