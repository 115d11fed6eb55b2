// The thumbnails. Only those in view exist, so a long document costs what a short one does.

import { h } from "../../dom.js";
import { comesFirst, stateOf } from "../states.js";

/** @import { Pages } from "../state/pages.js" */

const PITCH = 108; // pixels from one thumbnail to the next
const SPARE = 2;

export class Strip {
  track = h("div");
  element = h("nav", { class: "strip", "aria-label": "Pages", onscroll: () => this.draw() }, this.track);
  /** @type {Map<number, HTMLButtonElement>} */
  #shown = new Map();
  #current = 0;

  /** @param {Pages} pages @param {(number: number) => void} onPick */
  constructor(pages, onPick) {
    this.pages = pages;
    this.onPick = onPick;
  }

  /** The first and last page in view. */
  get range() {
    const first = Math.max(1, Math.floor(this.element.scrollTop / PITCH) + 1 - SPARE);
    return [first, first + Math.ceil(this.element.clientHeight / PITCH) + 2 * SPARE];
  }

  /** @param {number} number */
  goTo(number) {
    if (number === this.#current) return; // the page was only refreshed, so the strip stays where it was scrolled to
    this.#current = number;
    this.track.style.height = `${this.pages.document.pages * PITCH}px`;
    this.element.scrollTop = (number - 0.5) * PITCH - this.element.clientHeight / 3;
    this.draw();
  }

  draw() {
    const [[first, last], count] = [this.range, this.pages.document.pages];
    this.track.style.height = `${count * PITCH}px`;
    for (const [number, button] of this.#shown) {
      if (number >= first && number <= Math.min(last, count)) continue;
      button.remove();
      this.#shown.delete(number);
    }
    for (let number = first; number <= Math.min(last, count); number++) this.#update(number);
  }

  /** @param {number} number */
  #update(number) {
    const button = this.#shown.get(number) ?? this.#add(number);
    const page = this.pages.brief(number);
    button.ariaCurrent = number === this.#current ? "page" : null;
    button.tabIndex = number === this.#current ? 0 : -1;
    if (!page) return;
    const { state, name, sign } = stateOf(page);
    const [first, held] = [comesFirst(page), page.held_by && `open with ${page.held_by}`];
    const draft = this.pages.outbox.drafts.unconfirmed.has(page.id) && "unconfirmed changes";
    const notes = [page.label, name, first && "first in review", page.flag && "flagged", held, draft];
    const title = [`Page ${number}`, ...notes].filter(Boolean).join(", ");
    if (button.title === title && button.dataset.image === page.image_hash) return;
    button.title = button.ariaLabel = title;
    Object.assign(button.dataset, { state, sign: (first ? "▲" : sign) + (page.flag ? "⚑" : "") + (draft ? "●" : "") });
    button.classList.toggle("first", first || Boolean(draft));
    button.classList.toggle("held", Boolean(page.held_by));
    // Each listing signs the address anew, and a new address would fetch the image again.
    if (button.dataset.image === page.image_hash) return;
    button.dataset.image = page.image_hash;
    button.querySelector("img")?.remove();
    if (page.thumbnail_url) button.prepend(h("img", { src: page.thumbnail_url, alt: "" }));
  }

  /** @param {number} number */
  #add(number) {
    const style = { top: `${(number - 1) * PITCH}px` };
    const button = h("button", { style, onclick: () => this.onPick(number) }, h("span", null, number));
    this.#shown.set(number, button);
    this.track.append(button);
    return button;
  }
}
