// Tags the selected words, in the text or in a cell of the grid.

import { h } from "../../dom.js";

/** @import { Host } from "../host.js" */

export class Tagging {
  /** A row of buttons, which belongs under the text or the grid, whichever is shown. */
  element = h("div", { class: "tagging" });
  /** @type {{ group: string, keys: [action: string, checking: string, typing: string, meaning: string][] }} */
  keys = {
    group: "Tag",
    keys: [
      ["tagPerson", "", "Chord+N", "A person’s name"],
      ["tagPlace", "", "Chord+W", "A place: where"],
      ["tagDate", "", "Chord+Y", "A date"],
      ["tagAbbreviation", "", "Chord+B", "An abbreviation, with its expansion"],
      ["tagNote", "", "Chord+M", "A note"],
      ["acceptTag", "", "Chord+J", "Tag the occurrence that is offered"],
    ],
  };
  /** What each of those keys does, in a cell of the grid too. @type {Record<string, () => unknown>} */
  actions = {};

  /** @param {Host} host */
  constructor(host) {
    this.host = host;
  }
}
