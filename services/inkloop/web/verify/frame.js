// The screen's header, notices and bar of actions.

import { fill, h } from "../dom.js";
import { keyLabel } from "./keys.js";
import { newsOf, noticesOf } from "./notices.js";
import { layoutOffersOf, offersOf } from "./offers.js";
import { stateOf } from "./states.js";

/** @import { Notice, Offer } from "./notices.js" */
/** @import { Workbench } from "./workbench.js" */

/** The second click of a double one may land on a page that the first has only just brought up. Only these take it. */
const CLICKED_ON = [
  "pageBack",
  "pageOn",
  "zoomIn",
  "zoomOut",
  "rotate",
  "contrast",
  "nextDoubt",
  "moveUp",
  "moveDown",
  "redo",
];

export class Frame {
  title = h("h1");
  place = h("input", {
    "aria-label": "Page number",
    inputMode: "numeric",
    autocomplete: "off",
    onfocus: () => this.place.select(),
  });
  count = h("span", { class: "muted" });
  state = h("span", { class: "state" });
  progress = h("span", { class: "muted done" });
  saving = h("span", { class: "saving", role: "status" });
  notices = h("div", { class: "page-notices", role: "status" });
  /** It lies under the text, where its coming and going moves nothing that is being read. */
  news = h("div", { class: "reading-news", role: "status" });
  message = h("div", { class: "message", role: "status" });
  layoutBar = h("div", { class: "bar layout-bar", role: "group", "aria-label": "Layout" });
  bar = h("div", { class: "bar" });
  /** @type {WeakMap<Element, string>} */
  #drawn = new WeakMap();

  /** @param {Workbench} bench @param {(number: number) => void} goTo */
  constructor(bench, goTo) {
    const { pages, readOnly } = bench.openPage;
    this.bench = bench;
    this.placeLine = h("div", { class: "place-line" }, "This line has no place on the image.");
    // The copy of the text is hidden from screen readers, which find this in the layout's bar.
    if (!readOnly)
      this.placeLine.append(h("button", { ...this.#pressing("place"), class: "quiet", tabIndex: -1 }, "Draw it"));
    const onsubmit = (/** @type {Event} */ event) => (event.preventDefault(), goTo(Number(this.place.value)));
    const [back, on] = [this.#tool("pageBack", "‹", "Previous page (←)"), this.#tool("pageOn", "›", "Next page (→)")];
    /** @type {Offer[]} */
    const dialogs = [
      ["flag", "Flag or cite"],
      ["history", "History"],
      ["steps", "Steps"],
      ["guide", "Guidelines"],
      ["help", "Keys"],
    ];
    this.header = h(
      "header",
      null,
      h(
        "a",
        { href: `${pages.path}/overview`, title: "Overview of the document" },
        h("span", { "aria-hidden": "true" }, "←"),
        this.title,
      ),
      h("form", { class: "place", onsubmit }, back, this.place, this.count, on),
      this.state,
      this.progress,
      this.saving,
      h(
        "div",
        { class: "menu" },
        dialogs.map((offer) => this.#button(offer, "quiet")),
      ),
    );
    this.imageTools = h(
      "div",
      { class: "image-tools" },
      this.#tool("zoomOut", "−", "Zoom out (-)"),
      this.#tool("zoomIn", "+", "Zoom in (+)"),
      this.#tool("fit", "↔", "Fit the width or the page (Z)"),
      this.#tool("rotate", "↻", "Rotate (O)"),
      this.#tool("contrast", "◐", "Contrast (K)"),
    );
  }

  draw() {
    const { bench } = this;
    const { openPage, following } = bench;
    const { latest: page, outbox, drafts } = openPage;
    const { title, pages, counts } = openPage.pages.document;
    const { state, name } = stateOf(page);
    const unsent = outbox.waiting.length;
    const trouble = following.offline || outbox.failing;
    const lost = unsent ? `No connection · ${unsent} to send` : "No connection";
    const others = drafts.unconfirmed.size;
    const elsewhere = others === 1 ? "1 page has unconfirmed changes" : `${others} pages have unconfirmed changes`;
    const kept = openPage.changed ? "Draft kept" : others ? elsewhere : "Saved";
    const approval = page.approved_by ? `, approved by ${page.approved_by}` : "";
    this.#put(this.title, title);
    this.#put(this.count, `of ${pages.toLocaleString()}${page.label ? ` · ${page.label}` : ""}`);
    this.#put(this.state, page.verified ? `${name} by ${page.verified_by}${approval}` : name);
    this.#put(this.progress, `${(counts.confirmed + counts.corrected).toLocaleString()} verified`);
    this.#put(this.saving, trouble ? lost : openPage.readOnly ? "Read only" : unsent ? "Saving…" : kept);
    this.saving.classList.toggle("trouble", trouble);
    this.state.dataset.state = state;
    if (document.activeElement !== this.place) this.place.value = String(page.number);

    this.#list(this.notices, noticesOf(bench));
    this.#list(this.news, newsOf(bench));
    const [offers, tools] = [offersOf(bench), layoutOffersOf(bench)];
    this.#once(this.bar, offers, () =>
      offers.map((offer, index) => this.#button(offer, index || openPage.readOnly ? "" : "primary")),
    );
    this.#once(this.layoutBar, tools, () => tools.map((offer) => this.#button(offer, "")));
  }

  /** @param {Element} element @param {Notice[]} notices */
  #list(element, notices) {
    this.#once(element, notices, () =>
      notices.map(({ tone, text, offers = [] }) =>
        h(
          "div",
          { class: `notice-line ${tone}` },
          h("span", null, text),
          offers.map((offer) => this.#button(offer, "")),
        ),
      ),
    );
  }

  /** @param {string} text */
  say(text) {
    this.message.textContent = text;
  }

  /** @param {Element} element @param {string} text */
  #put(element, text) {
    if (element.textContent !== text) element.textContent = text;
  }

  /** Redrawing what has not changed would take the focus away, and be read aloud again. @param {Element} element @param {object} from @param {() => Element[]} draw */
  #once(element, from, draw) {
    if (this.#drawn.get(element) === JSON.stringify(from)) return;
    this.#drawn.set(element, JSON.stringify(from));
    const hadFocus = element.contains(document.activeElement);
    fill(element, draw());
    if (hadFocus) this.bench.focus();
  }

  /** @param {Offer} offer @param {string} kind */
  #button([action, label, key, isPressed], kind) {
    return h(
      "button",
      { ...this.#pressing(action), class: kind, "aria-pressed": isPressed },
      label,
      key && h("kbd", { "aria-hidden": "true" }, keyLabel(key)),
    );
  }

  /** @param {string} action @param {string} sign @param {string} title */
  #tool(action, sign, title) {
    return h("button", { ...this.#pressing(action), class: "quiet tool", title, "aria-label": title }, sign);
  }

  /** A click leaves the focus in the text, so that Enter still confirms. @param {string} action */
  #pressing(action) {
    return {
      type: "button",
      onclick: (/** @type {MouseEvent} */ event) => {
        event.stopPropagation();
        if (event.detail < 2 || CLICKED_ON.includes(action)) this.bench.run(action);
      },
      onmousedown: (/** @type {Event} */ event) => event.preventDefault(),
    };
  }
}
