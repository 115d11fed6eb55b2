// The copy of the text that lies under the textarea, with its doubts and tags underlined.

import { h } from "../../dom.js";
import { marksOf, rowAt, rowsOf } from "../layout/spans.js";
import { toUnits } from "../layout/tags.js";

/** @import { Layout, Line } from "../layout/layout.js" */
/** @import { Row } from "../layout/spans.js" */
/** @typedef {{ start: number, end: number, mark?: string, tag?: string }} Underline */

export class Copy {
  element = h("div", {
    class: "copy",
    "aria-hidden": "true",
    onclick: (/** @type {MouseEvent} */ event) => this.onClick(this.#selected(), event.detail === 2),
  });
  /** @type {{ key: string, element: HTMLElement }[]} */
  #drawn = [];
  /** @type {Layout} */
  #layout = { lines: [], regions: [] };

  /** @param {HTMLElement} loupe @param {(range: [number, number] | undefined, isDouble: boolean) => void} onClick */
  constructor(loupe, onClick) {
    this.loupe = loupe;
    this.onClick = onClick;
  }

  /** @param {Layout} layout @param {(line: Line) => boolean} isVerified @param {number} current */
  draw(layout, isVerified, current) {
    const before = this.#drawn;
    this.#layout = layout;
    this.#drawn = rowsOf(layout).map((row, index) => {
      const written = row.spans.filter(({ line }) => line.text);
      const isDone = written.length > 0 && written.every(({ line }) => isVerified(line));
      const underlines = underlinesOf(row, isVerified);
      const key = JSON.stringify([row.text, row.kind, isDone, underlines]);
      return before[index]?.key === key ? before[index] : { key, element: drawRow(row, underlines, isDone) };
    });
    const elements = this.#drawn.map(({ element }, index) => {
      element.classList.toggle("current", index === current);
      element.classList.toggle("above", index < current);
      return element;
    });
    elements.splice(current, 0, this.loupe);
    const { children } = this.element;
    if (elements.length !== children.length || elements.some((element, index) => element !== children[index]))
      this.element.replaceChildren(...elements);
  }

  /** @param {number} index */
  reveal(index) {
    this.loupe.scrollIntoView({ block: "nearest" });
    this.#drawn[index].element.scrollIntoView({ block: "nearest" });
  }

  /** Where a place in the text is on the screen. @param {number} offset */
  boxAt(offset) {
    const index = rowAt(this.#layout, offset);
    const { element } = this.#drawn[index];
    const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    let left = offset - rowsOf(this.#layout)[index].start;
    while (texts.nextNode()) {
      const length = texts.currentNode.textContent?.length ?? 0;
      if (left < length) {
        const range = new Range();
        range.setStart(texts.currentNode, left);
        range.setEnd(texts.currentNode, left + 1);
        return range.getBoundingClientRect();
      }
      left -= length;
    }
    return element.getBoundingClientRect();
  }

  /** @returns {[number, number] | undefined} */
  #selected() {
    const selection = getSelection();
    const range = selection?.rangeCount ? selection.getRangeAt(0) : undefined;
    const start = range && this.#offsetOf(range.startContainer, range.startOffset);
    return range && start !== undefined
      ? [start, this.#offsetOf(range.endContainer, range.endOffset) ?? start]
      : undefined;
  }

  /** @param {Node} node @param {number} offset */
  #offsetOf(node, offset) {
    const index = this.#drawn.findIndex(({ element }) => element.contains(node));
    if (index < 0) return undefined;
    const before = new Range();
    before.setStart(this.#drawn[index].element, 0);
    before.setEnd(node, offset);
    return rowsOf(this.#layout)[index].start + before.toString().length;
  }
}

/** @param {Row} row @param {(line: Line) => boolean} isVerified @returns {Underline[]} */
export function underlinesOf(row, isVerified) {
  return row.spans.flatMap(({ line, start }) => {
    const offset = start - row.start;
    const at = (/** @type {number} */ points) => offset + toUnits(line.text, points);
    const marks = (isVerified(line) ? [] : marksOf(line)).map(({ kind, start: from, word }) => {
      return { start: offset + from, end: offset + from + word.length, mark: kind };
    });
    return [...marks, ...line.tags.map((tag) => ({ start: at(tag.start), end: at(tag.end), tag: tag.kind }))];
  });
}

/** @param {Row} row @param {Underline[]} underlines @param {boolean} isVerified */
export function drawRow({ text, kind }, underlines, isVerified) {
  const ends = [...new Set([text.length, ...underlines.flatMap(({ start, end }) => [start, end])])].sort(
    (a, b) => a - b,
  );
  const pieces = ends.map((end, index) => {
    const start = ends[index - 1] ?? 0;
    const over = start < end ? underlines.filter((it) => it.start <= start && end <= it.end) : [];
    const mark = over.flatMap((it) => it.mark ?? []).join(" ");
    const tag = over.findLast((it) => it.tag)?.tag;
    const words = mark ? h("mark", { class: mark }, text.slice(start, end)) : text.slice(start, end);
    return tag ? h("span", { class: "tagged", "data-tag": tag }, words) : words;
  });
  return h("div", { class: isVerified ? "text-line verified" : "text-line", "data-kind": kind }, pieces);
}
