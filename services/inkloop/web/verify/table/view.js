// A register's page: its grid, or the scan with its column lines.

import { h } from "../../dom.js";

/** @import { Host } from "../host.js" */

export class TableView {
  element = h("section", { class: "table-view", "aria-label": "Table", tabIndex: -1 });
  /** The written line that the caret is in. */
  lineId = "";

  /** @param {Host} host */
  constructor(host) {
    this.host = host;
  }

  /**
   * The keys go to `element` itself, where they are commands as in the text outside typing. In a cell, which is a
   * textarea, they are typed. The table calls `preventDefault` on the keys that it takes.
   */
  focus() {
    this.element.focus();
  }
}
