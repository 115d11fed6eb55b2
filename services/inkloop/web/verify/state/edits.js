// The edits of one page, to undo and redo: of its text, layout, tags, cells and records alike.

/** @import { Content } from "./draft.js" */
/** @typedef {{ content: Content, selection?: [number, number] }} State */

const MOST_STEPS = 500;

export class Edits {
  /** @type {State[]} */
  past = [];
  /** @type {State[]} */
  future = [];
  /** @type {string | undefined} */
  #typingIn;

  get isEmpty() {
    return !this.past.length && !this.future.length;
  }

  /** @param {State} before @param {string} [typingIn] Edits that follow one another with the same are one step. */
  note(before, typingIn) {
    if (!typingIn || typingIn !== this.#typingIn) this.past.push(before);
    if (this.past.length > MOST_STEPS) this.past.shift();
    this.future = [];
    this.#typingIn = typingIn;
  }

  /** Gives the state to go to, if there is one. @param {"undo" | "redo"} direction @param {State} now */
  step(direction, now) {
    const [from, to] = direction === "undo" ? [this.past, this.future] : [this.future, this.past];
    if (from.length) to.push(now);
    this.#typingIn = undefined;
    return from.pop();
  }

  /** Changes every state, as if it had always been so. @param {(layout: Content["layout"]) => Content["layout"]} change */
  amend(change) {
    for (const state of [...this.past, ...this.future])
      state.content = { ...state.content, layout: change(state.content.layout) };
  }
}
