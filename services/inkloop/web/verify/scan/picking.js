// The lines that the layout tools work on. They are those selected in the text, until others are picked on the scan.

import { byRegion } from "../layout/layout.js";

/** @import { Line } from "../layout/layout.js" */
/** @import { Editor } from "../text/editor.js" */

export class Picking {
  /** @type {{ anchor: string, head: string, isRegion: boolean } | undefined} All from one line to another. */
  #own;

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  /** In reading order. */
  get lines() {
    const { lines } = this.editor.layout;
    const ends = [this.#own?.anchor, this.#own?.head].map((id) => lines.findIndex((line) => line.id === id));
    if (ends.includes(-1)) return this.editor.spans.map((span) => span.line).filter((line) => lines.includes(line));
    const all = lines.slice(Math.min(...ends), Math.max(...ends) + 1);
    return this.#own?.isRegion ? lines.filter((line) => line.region === all[0].region) : all;
  }

  get ids() {
    return this.lines.map((line) => line.id);
  }

  /** The one that was picked last. @returns {Line | undefined} */
  get line() {
    const { lines } = this;
    return lines.find((line) => line.id === this.#own?.head) ?? lines[0];
  }

  /** The region with its lines, if that is what is picked. */
  get group() {
    const id = this.#own?.isRegion ? this.line?.region : undefined;
    return byRegion(this.editor.layout).find(({ region }) => region.id === id);
  }

  followText() {
    this.#own = undefined;
  }

  /** @param {string} id @param {boolean} [extend] */
  pick(id, extend = false) {
    const anchor = extend ? (this.#own?.anchor ?? this.line?.id ?? id) : id;
    this.editor.selectLine(id);
    this.#own = { anchor, head: id, isRegion: false };
  }

  /** Ignored lines are reached too. @param {1 | -1} direction @param {boolean} extend */
  step(direction, extend) {
    const { lines } = this.editor.layout;
    const from = this.group ? this.lines.at(direction > 0 ? -1 : 0) : this.line;
    const next = lines[lines.findIndex((line) => line === from) + direction];
    if (next) this.pick(next.id, extend);
  }

  toggleRegion() {
    const id = this.line?.id;
    if (id) this.#own = { anchor: id, head: id, isRegion: !this.group };
  }
}
