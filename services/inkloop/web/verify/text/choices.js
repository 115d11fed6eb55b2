// Numbered words under the caret: other readings of a doubt, or completions from the lexicon.

import { get, post } from "../../api.js";
import { fill, h } from "../../dom.js";
import { CHORD } from "../keys.js";

/** @import { LexiconWord } from "../../types.js" */
/** @import { Editor } from "./editor.js" */

const BEGUN_WORD = /[\p{L}\p{M}]{2,}$/u;
const TYPING_PAUSE_MS = 120;

export class Choices {
  element = h("div", { class: "choices", role: "status", hidden: true });
  /** @type {{ start: number, end: number, words: string[] } | undefined} */
  #offer;
  #timer = 0;

  /** @param {Editor} editor @param {string} documentPath */
  constructor(editor, documentPath) {
    this.editor = editor;
    this.path = `${documentPath}/lexicon`;
    this.element.addEventListener("pointerdown", (event) => event.preventDefault()); // the caret stays in the text
    editor.element.append(this.element);
  }

  followCaret() {
    const doubt = this.editor.doubt;
    this.#offer = undefined;
    this.element.hidden = true;
    if (!doubt?.choices.length) return;
    const prefix = this.editor.editing ? `${CHORD}+` : "";
    const suggested = doubt.kind === "suggested";
    this.#show({ start: doubt.start, end: doubt.start + doubt.word.length, words: doubt.choices }, [
      suggested && button(`${prefix}0`, "Drop suggestion", () => this.drop()),
    ]);
  }

  /** Looks for the word that is being typed. */
  complete() {
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(async () => {
      const { field, editing } = this.editor;
      const { value, selectionStart: end, selectionEnd } = field;
      const prefix = BEGUN_WORD.exec(value.slice(Math.max(0, end - 60), end))?.[0];
      if (!editing || !prefix || end !== selectionEnd || /\p{L}/u.test(value[end] ?? "")) return;
      /** @type {{ words: LexiconWord[] }} */
      const reply = await get(this.path, { prefix, page_size: 8 }).catch(() => ({ words: [] }));
      const words = reply.words.filter((it) => !it.struck && it.word !== prefix).map((it) => it.word);
      const stillThere = this.editor.field.value === value && this.editor.field.selectionStart === end;
      if (words.length && stillThere) this.#show({ start: end - prefix.length, end, words: words.slice(0, 5) }, []);
    }, TYPING_PAUSE_MS);
  }

  /** @param {number} number From 1. */
  take(number) {
    const offer = this.#offer;
    if (offer?.words[number - 1]) this.editor.type(offer.words[number - 1], offer.start, offer.end);
  }

  drop() {
    const { doubt, layout, selection, listeners } = this.editor;
    if (doubt?.kind !== "suggested") return;
    const lines = layout.lines.map((line) => ({
      ...line,
      marks: line.marks?.filter((it) => it.kind !== doubt.kind || it.word !== doubt.word),
    }));
    listeners.onEdit({ ...layout, lines }, selection, [selection[1], selection[1]]);
    // If this is lost, the suggestion only comes once more.
    post(`${this.path}/dismiss`, { wrong: doubt.word.normalize(), right: doubt.choices[0] }).catch(() => {});
  }

  /** @param {{ start: number, end: number, words: string[] }} offer @param {(HTMLElement | false)[]} more */
  #show(offer, more) {
    this.#offer = offer;
    const prefix = this.editor.editing ? `${CHORD}+` : "";
    const buttons = offer.words
      .slice(0, 9)
      .map((word, index) => button(`${prefix}${index + 1}`, word, () => this.take(index + 1)));
    fill(this.element, buttons, more);
    this.element.hidden = false;
    const [word, pane] = [this.editor.copy.boxAt(offer.start), this.editor.element];
    const frame = pane.getBoundingClientRect();
    const left = Math.min(word.left - frame.left, pane.clientWidth - this.element.offsetWidth - 8);
    this.element.style.translate = `${Math.max(8, left)}px ${word.bottom - frame.top + pane.scrollTop + 8}px`;
  }
}

/** @param {string} key @param {string} label @param {() => void} onclick */
function button(key, label, onclick) {
  return h("button", { tabIndex: -1, onclick }, h("kbd", null, key), " ", h("bdi", null, label));
}
