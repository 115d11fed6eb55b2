// Two people's texts for one page, side by side. Whichever is chosen, the other stays in the history.

import { h } from "../../dom.js";
import { openDialog } from "./dialog.js";
import { changes, drawChanges } from "../text/diff.js";
import { textOf } from "../layout/layout.js";

/** @import { Page } from "../../types.js" */
/** @import { Draft } from "../state/draft.js" */

/** @param {Draft} mine @param {Page} theirs @param {Record<"useMine" | "keepTheirs" | "goOn", () => void>} choices */
export function showConflict(mine, theirs, { useMine, keepTheirs, goOn }) {
  const lines = theirs.confirmed_lines.map((line) => line.text).join("\n");
  const parts = changes(lines || theirs.text, textOf(mine.layout));
  const author = theirs.verified_by || theirs.proposed_by;
  /** @param {string} label @param {() => void} choose */
  const button = (label, choose) => h("button", { onclick: () => (dialog.close(), choose()) }, label);
  /** @param {string} title @param {string} without @param {Draft["records"]} records @param {HTMLElement[]} buttons */
  const side = (title, without, records, buttons) =>
    h(
      "div",
      { class: "stack" },
      h("div", { class: "row" }, h("h3", null, title), buttons),
      drawChanges(parts.filter((part) => part.tag !== without)),
      records?.map((record) =>
        h(
          "small",
          null,
          Object.entries(record)
            .map((field) => field.join(": "))
            .sort()
            .join(" · "),
        ),
      ),
    );
  const dialog = openDialog(
    `Page ${theirs.number} changed while you worked on it`,
    "wide",
    h("p", null, "Choose the text that stands. The other stays in the page’s history."),
    h(
      "div",
      { class: "sides" },
      side("Yours", "del", mine.records, [button("Use mine", useMine), button("Go on editing", goOn)]),
      side(author ? `By ${author}` : "As it stands", "ins", theirs.records, [button("Keep theirs", keepTheirs)]),
    ),
  );
}
