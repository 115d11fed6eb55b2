// The screen's header, notices and bar of actions.

import { fill, h } from "../dom.js";
import { keyLabel } from "./keys.js";
import { doubtsOf } from "./text/rows.js";
import { stateOf } from "./states.js";

/** @import { OpenPage } from "./state/open-page.js" */
/** @import { Notice, Offer } from "./notices.js" */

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
  message = h("div", { class: "message", role: "status" });
  bar = h("div", { class: "bar" });
  /** @type {WeakMap<Element, string>} */
  #drawn = new WeakMap();

  /** @param {string} documentId @param {(action: string) => void} run @param {(number: number) => void} goTo */
  constructor(documentId, run, goTo) {
    this.run = run;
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
        { href: `/documents/${documentId}/overview`, title: "Overview of the document" },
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

  /** @param {OpenPage} openPage @param {{ editing: boolean, offline: boolean, notices: Notice[] }} now */
  draw(openPage, { editing, offline, notices }) {
    const { latest: page, outbox } = openPage;
    const { title, pages, counts } = openPage.pages.document;
    const { state, name } = stateOf(page);
    const unsent = outbox.waiting.length;
    const trouble = offline || outbox.failing;
    const lost = unsent ? `No connection · ${unsent} to send` : "No connection";
    const kept = openPage.changed ? "Draft kept" : "Saved";
    this.#put(this.title, title);
    this.#put(this.count, `of ${pages.toLocaleString()}${page.label ? ` · ${page.label}` : ""}`);
    this.#put(this.state, page.verified ? `${name} by ${page.verified_by}` : name);
    this.#put(this.progress, `${(counts.confirmed + counts.corrected).toLocaleString()} verified`);
    this.#put(this.saving, trouble ? lost : openPage.readOnly ? "Read only" : unsent ? "Saving…" : kept);
    this.saving.classList.toggle("trouble", trouble);
    this.state.dataset.state = state;
    if (document.activeElement !== this.place) this.place.value = String(page.number);

    this.#once(this.notices, notices, () =>
      notices.map(({ tone, text, offers = [] }) =>
        h(
          "div",
          { class: `notice-line ${tone}` },
          h("span", null, text),
          offers.map((it) => this.#button(it, "")),
        ),
      ),
    );
    const offers = openPage.readOnly ? [] : offersOf(openPage, editing);
    this.#once(this.bar, offers, () => offers.map((offer, index) => this.#button(offer, index ? "" : "primary")));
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
    fill(element, draw());
  }

  /** @param {Offer} offer @param {string} kind */
  #button([action, label, key], kind) {
    return h(
      "button",
      { ...this.#pressing(action), class: kind },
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
      onclick: () => this.run(action),
      onmousedown: (/** @type {Event} */ event) => event.preventDefault(),
    };
  }
}

/** @param {OpenPage} openPage @param {boolean} editing @returns {Offer[]} */
function offersOf(openPage, editing) {
  const { page, changed, draft } = openPage;
  const mine = page.proposed_by === openPage.pages.me.name;
  const nothingToConfirm = !changed && (page.verified || mine || openPage.empty);
  const label = nothingToConfirm ? "Next" : page.proposed_by && !mine && !changed ? "Approve" : "Confirm";
  const doubts = doubtsOf(draft.rows).length;
  /** @type {(Offer | false)[]} */
  const offers = [
    ["confirm", label, editing ? "Ctrl+Enter" : "Enter"],
    editing ? ["stopEditing", "Done", "Escape"] : ["edit", "Edit", "E"],
    doubts > 0 && ["nextDoubt", doubts === 1 ? "1 doubt" : `${doubts} doubts`, "Tab"],
    !page.verified && !openPage.empty && ["confirmLine", "Line", editing ? "Shift+Enter" : "Space"],
    editing && ["palette", "Ω"],
    !editing && !page.verified && ["skip", "Skip", "S"],
    !editing && ["undo", "Undo"],
  ];
  return offers.filter((offer) => offer !== false);
}
