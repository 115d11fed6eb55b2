// Tags the selected words, in the text or in a cell of the grid, and offers the other occurrences of a name.

import { fill, h } from "../../dom.js";
import { toolButton } from "../table/tools.js";
import { askValue, kindOf, KINDS } from "./dialog.js";
import { Offers } from "./offers.js";
import { isSameExtent, passagesOf, pointsOf, spansMeant, touches } from "./passages.js";
import { withoutTags, withTag, withValue, wordsOf } from "./passages.js";

/** @import { Host } from "../host.js" */
/** @import { Occurrence } from "./occurrences.js" */
/** @import { Passage } from "./passages.js" */

/** @type {Record<string, string>} */
const KEYS = { person: "Chord+N", place: "Chord+W", date: "Chord+K", abbreviation: "Chord+B", note: "Chord+M" };
const [ACCEPT, PASS, REMOVE] = ["Chord+Y", "Chord+V", "Chord+Z"];
const CONTEXT = 24; // characters on either side of what is offered
const SETTLE_MS = 200; // a new page is painted first

export class Tagging {
  #here = h("div", { class: "tags-here" });
  #offer = h("div", { class: "tag-offer", role: "status" });
  /** It belongs under the text or the grid, whichever is shown. */
  element = h("section", { class: "tagging", "aria-label": "Tags" });
  /** @type {{ group: string, keys: [action: string, checking: string, typing: string, meaning: string][] }} */
  keys = {
    group: "Tag",
    keys: [
      ["tagPerson", "", KEYS.person, "A person’s name"],
      ["tagPlace", "", KEYS.place, "A place: where"],
      ["tagDate", "", KEYS.date, "A date"],
      ["tagAbbreviation", "", KEYS.abbreviation, "An abbreviation, with its expansion"],
      ["tagNote", "", KEYS.note, "A note"],
      ["removeTag", "", REMOVE, "Remove the tag at the caret"],
      ["acceptTag", "", ACCEPT, "Yes, tag the occurrence that is offered"],
      ["passTag", "", PASS, "Pass over it"],
    ],
  };
  /** @type {Record<string, () => unknown>} */
  actions = {
    tagPerson: () => this.#tag("person"),
    tagPlace: () => this.#tag("place"),
    tagDate: () => this.#tag("date"),
    tagAbbreviation: () => this.#tag("abbreviation"),
    tagNote: () => this.#tag("note"),
    removeTag: () => this.#remove(this.#atCaret.at(-1)),
    acceptTag: () => this.#accept(this.offers.all.slice(0, 1)),
    passTag: () => this.#pass(),
  };
  #kinds = h("div", { class: "tag-kinds" });
  /** @type {WeakMap<Element, string>} */
  #drawn = new WeakMap();
  #frame = 0;

  /** @param {Host} host */
  constructor(host) {
    this.host = host;
    this.offers = new Offers(host, () => this.#drawSoon());
    const buttons = Object.entries(KINDS).map(([kind, { name }]) =>
      toolButton(
        h("span", { class: "tagged", "data-tag": kind }, name),
        () => this.#tag(kind),
        { class: "quiet" },
        KEYS[kind],
      ),
    );
    fill(this.#kinds, buttons);
    fill(this.element, this.#offer, h("div", { class: "tag-tools" }, this.#kinds, this.#here));
    host.on("selection", () => this.#drawSoon());
    host.on("layout", () => (this.offers.note(), this.#drawSoon()));
    host.on("page", () => {
      this.offers.note();
      this.#drawSoon();
      setTimeout(() => host.readOnly || host.signal.aborted || this.offers.fetchIndex(), SETTLE_MS);
    });
  }

  get #atCaret() {
    return passagesOf(this.host.layout).filter(({ spans }) => touches(spans, this.host.selection));
  }

  /** On words that have such a tag, the key opens it. @param {string} kind */
  #tag(kind) {
    const { host } = this;
    const { layout, selection } = host;
    if (host.readOnly) return;
    const spans = spansMeant(layout, selection);
    const isCaret = selection.every(({ start, end }) => start === end);
    const own = this.#atCaret.find(
      (passage) => passage.kind === kind && (isCaret || isSameExtent(passage.spans, spans)),
    );
    if (own) return this.#edit(own);
    if (!spans.length) return host.say("Select the words to tag, or put the caret in one.");

    const isName = (/** @type {string} */ other) => other === "person" || other === "place";
    /** A wider selection takes a tag's place, and so does a place that was taken for a person. @param {Passage} other */
    const isReplaced = (other) =>
      other.kind === kind
        ? touches(other.spans, spans)
        : isName(kind) && isName(other.kind) && isSameExtent(other.spans, spans);
    const replaced = () => passagesOf(host.layout).filter(isReplaced);
    const known = [...replaced(), ...this.offers.all.filter((offer) => isSameExtent(offer.spans, spans))];
    const tagged = {
      kind,
      spans,
      words: wordsOf(layout, spans),
      value: known.find((other) => other.kind === kind)?.value ?? "",
    };
    const save = (/** @type {string} */ value) =>
      host.change(withTag(withoutTags(host.layout, replaced()), spans, { kind, value }));
    if (kind === "abbreviation" || kind === "note") askValue(tagged, { save, isStillThere: this.#watch(tagged) });
    else save(tagged.value);
  }

  /** @param {Passage} passage */
  #edit(passage) {
    const { host } = this;
    askValue(passage, {
      isStillThere: () => Boolean(this.#now(passage)),
      save: (value) =>
        value === passage.value || host.change(withValue(host.layout, this.#now(passage) ?? passage, value)),
      remove: () => this.#remove(passage),
    });
  }

  /** @param {Passage | undefined} passage */
  #remove(passage) {
    const now = passage && this.#now(passage);
    if (!now) return this.host.say("There is no tag at the caret.");
    this.host.change(withoutTags(this.host.layout, [now]));
    const again = this.offers.all.find(({ spans }) => isSameExtent(spans, now.spans));
    if (again) this.offers.pass(again);
  }

  /** The same passage in the layout as it is now. @param {Passage} passage */
  #now({ kind, spans }) {
    return passagesOf(this.host.layout).find((other) => other.kind === kind && isSameExtent(other.spans, spans));
  }

  /** @param {Occurrence} occurrence */
  #watch({ spans, words }) {
    const { id } = this.host.page;
    return () => this.host.page.id === id && wordsOf(this.host.layout, spans) === words;
  }

  /** @param {Occurrence[]} offered */
  #accept(offered) {
    if (!offered.length) return this.host.say("No tag is offered.");
    this.host.change(offered.reduce((layout, offer) => withTag(layout, offer.spans, offer), this.host.layout));
  }

  #pass() {
    const [offer] = this.offers.all;
    if (offer) this.offers.pass(offer);
    this.#drawSoon();
  }

  #drawSoon() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#draw());
  }

  #draw() {
    const { readOnly } = this.host;
    const here = this.#atCaret;
    const offered = readOnly ? [] : this.offers.all;
    this.#kinds.hidden = readOnly;
    this.#once(this.#here, [here, readOnly], () => here.map((passage) => this.#chip(passage)));
    const context = offered.length ? this.#contextOf(offered[0]) : [];
    this.#once(this.#offer, [context, offered[0]?.kind, offered[0]?.value, offered.length], () =>
      offered.length ? this.#offerOf(offered[0], context, offered.length) : [],
    );
  }

  /** Redrawing what has not changed would be read aloud again. @param {Element} element @param {unknown} from @param {() => import("../../dom.js").Content[]} draw */
  #once(element, from, draw) {
    if (this.#drawn.get(element) !== JSON.stringify(from)) fill(element, draw());
    this.#drawn.set(element, JSON.stringify(from));
  }

  /** @param {Passage} passage */
  #chip(passage) {
    const { kind, words, value } = passage;
    const text = [
      h("span", { class: "tagged", "data-tag": kind }, kindOf(kind).name),
      ": ",
      h("bdi", null, value || words),
    ];
    if (this.host.readOnly) return h("span", { class: "tag-chip" }, text);
    return h(
      "span",
      { class: "tag-chip" },
      toolButton(text, () => this.#edit(passage), { class: "quiet", title: "Edit this tag" }),
      toolButton("×", () => this.#remove(passage), { class: "quiet", "aria-label": `Remove the tag on ${words}` }),
    );
  }

  /** @param {Occurrence} offer */
  #contextOf({ spans, words }) {
    const [first, last] = [spans[0], spans[spans.length - 1]];
    const before = pointsOf(this.host.layout, first.id).slice(0, first.start);
    const after = pointsOf(this.host.layout, last.id).slice(last.end);
    return [before.slice(-CONTEXT).join(""), words, after.slice(0, CONTEXT).join("")];
  }

  /** @param {Occurrence} offer @param {string[]} context @param {number} count */
  #offerOf({ kind, value }, [before, words, after], count) {
    const show = () => {
      const [{ id, start, end }] = this.offers.all[0].spans;
      this.host.selectLine(id, start, end);
    };
    const quoted = h("bdi", null, before, h("b", { class: "tagged", "data-tag": kind }, words), after);
    return [
      h("span", { class: "muted" }, `${kindOf(kind).name}${value ? ` “${value}”` : ""}?`),
      toolButton(quoted, show, { class: "quiet quoted", title: "Go there" }),
      toolButton("Tag it", this.actions.acceptTag, null, ACCEPT),
      toolButton("Pass", this.actions.passTag, null, PASS),
      count > 1 && toolButton(`Tag all ${count}`, () => this.#accept(this.offers.all)),
    ];
  }
}
