// A document's thumbnails, of which a run is selected. Only those in view exist, so 10,000 cost what 20 do.

import { fill, h } from "../dom.js";
import { stateOf } from "../verify/states.js";
import { pageName } from "../screens/wording.js";

/** @import { Page } from "../types.js" */
/**
 * @typedef {object} Listeners
 * @property {() => void} onView Other pages have come into view, or are selected.
 * @property {(number: number) => void} onOpen
 * @property {(places: number) => void} [onMove] The selected pages are to move that far.
 */

const TILE_WIDTH = 160; // at least
const TILE_HEIGHT = 200;
const DRAGGED = "application/x-inkloop-pages";

export class PageGrid {
  count = 0;
  /** @type {Map<number, Page>} */
  pages = new Map();
  /** @type {Map<number, HTMLElement>} */
  #tiles = new Map();
  #track = h("div");
  #anchor = 1;
  #cursor = 1;

  /** @param {Listeners} listeners @param {AbortSignal} signal */
  constructor(listeners, signal) {
    this.listeners = listeners;
    const roles = { role: "listbox", "aria-label": "Pages", "aria-multiselectable": "true" };
    this.element = h("div", { class: "page-grid", tabIndex: 0, ...roles }, this.#track);
    this.element.addEventListener("keydown", (event) => this.#press(event));
    this.element.addEventListener("scroll", () => this.#changeView());
    const resizing = new ResizeObserver(() => this.#changeView());
    resizing.observe(this.element);
    signal.addEventListener("abort", () => resizing.disconnect());
  }

  /** The first and last page that is selected. */
  get run() {
    return [Math.min(this.#anchor, this.#cursor), Math.max(this.#anchor, this.#cursor)];
  }

  /** The first and last page in view, with a row to spare on each side. */
  get range() {
    const { scrollTop, clientHeight } = this.element;
    const [top, bottom] = [Math.floor(scrollTop / TILE_HEIGHT), Math.ceil((scrollTop + clientHeight) / TILE_HEIGHT)];
    return [Math.max(0, top - 1) * this.#columns + 1, Math.min(this.count, (bottom + 1) * this.#columns)];
  }

  get #columns() {
    return Math.max(1, Math.floor(this.element.clientWidth / TILE_WIDTH));
  }

  /** @param {number} anchor @param {number} [cursor] The end that the keys move. */
  select(anchor, cursor = anchor) {
    [this.#anchor, this.#cursor] = [anchor, cursor].map((it) => Math.max(1, Math.min(it, this.count)));
    this.draw();
    this.#tiles.get(this.#cursor)?.scrollIntoView({ block: "nearest" });
    this.#changeView();
  }

  draw() {
    const [first, last] = this.range;
    this.#track.style.height = `${Math.ceil(this.count / this.#columns) * TILE_HEIGHT}px`;
    for (const [number, tile] of this.#tiles) {
      if ((number >= first && number <= last) || number === this.#cursor) continue;
      tile.remove();
      this.#tiles.delete(number);
    }
    for (let number = first; number <= last; number++) this.#update(number);
    if (this.count) this.element.setAttribute("aria-activedescendant", this.#update(this.#cursor).id);
  }

  #changeView() {
    this.draw();
    this.listeners.onView();
  }

  /** @param {number} number */
  #isSelected(number) {
    return number >= this.run[0] && number <= this.run[1];
  }

  /** @param {number} number */
  #update(number) {
    const [tile, page, columns] = [this.#tiles.get(number) ?? this.#add(number), this.pages.get(number), this.#columns];
    Object.assign(tile.style, {
      top: `${Math.floor((number - 1) / columns) * TILE_HEIGHT}px`,
      left: `${(((number - 1) % columns) * 100) / columns}%`,
      width: `${100 / columns}%`,
    });
    [tile.ariaSelected, tile.ariaSetSize] = [String(this.#isSelected(number)), String(this.count)];
    if (!page) return tile;
    const { name, sign } = stateOf(page);
    const title = `${pageName(page)}, ${name}, from ${page.source}`;
    if (tile.title === title && tile.dataset.image === page.image_hash) return tile;
    // Each listing signs the address anew, and a new address would fetch the image again.
    const kept = tile.dataset.image === page.image_hash && tile.querySelector("img");
    const image = kept || (page.thumbnail_url && h("img", { src: page.thumbnail_url, alt: "", draggable: false }));
    fill(tile, image, h("span", null, `${pageName(page)} ${sign}`));
    tile.title = tile.ariaLabel = title;
    tile.dataset.image = page.image_hash;
    return tile;
  }

  /** @param {number} number */
  #add(number) {
    const props = { id: `page-${number}`, class: "page-tile", role: "option", "aria-posinset": number };
    const tile = h("div", { ...props, style: { height: `${TILE_HEIGHT}px` } }, h("span", null, `Page ${number}`));
    tile.addEventListener("click", (event) => this.select(event.shiftKey ? this.#anchor : number, number));
    tile.addEventListener("dblclick", () => this.listeners.onOpen(number));
    if (this.listeners.onMove) this.#letDrag(tile, number);
    this.#tiles.set(number, tile);
    this.#track.append(tile);
    return tile;
  }

  /** @param {HTMLElement} tile @param {number} number */
  #letDrag(tile, number) {
    const isAfter = (/** @type {DragEvent} */ event) =>
      event.clientX > tile.getBoundingClientRect().left + tile.offsetWidth / 2;
    tile.draggable = true;
    tile.addEventListener("dragstart", (event) => {
      if (!this.#isSelected(number)) this.select(number);
      event.dataTransfer?.setData(DRAGGED, "selected");
    });
    tile.addEventListener("dragover", (event) => {
      if (!event.dataTransfer?.types.includes(DRAGGED)) return;
      event.preventDefault();
      tile.dataset.drop = isAfter(event) ? "after" : "before";
    });
    tile.addEventListener("dragleave", () => delete tile.dataset.drop);
    tile.addEventListener("drop", (event) => {
      event.preventDefault();
      delete tile.dataset.drop;
      const [[first, last], before] = [this.run, number + Number(isAfter(event))];
      if (before < first) this.listeners.onMove?.(before - first);
      else if (before > last + 1) this.listeners.onMove?.(before - last - 1);
    });
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const columns = this.#columns;
    /** @type {Record<string, number>} */
    const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns };
    Object.assign(steps, { PageUp: -3 * columns, PageDown: 3 * columns, Home: -this.count, End: this.count });
    const [step, control] = [steps[event.key], event.ctrlKey || event.metaKey];
    if (event.altKey) return;
    if (event.key === "Enter") this.listeners.onOpen(this.#cursor);
    else if (control && event.key === "a") this.select(this.count, 1);
    else if (!step) return;
    else if (control) this.listeners.onMove?.(step);
    else this.select(event.shiftKey ? this.#anchor : this.#cursor + step, this.#cursor + step);
    event.preventDefault();
  }
}
