// The keys, the guidelines and the special characters.

import { h } from "../../dom.js";
import { openDialog } from "./dialog.js";
import { KEYS, keyLabel } from "../keys.js";

/** @import { Guide } from "../../types.js" */
/** @import { KeyGroup } from "../keys.js" */

const COMMON_CHARACTERS = "ſßæœþðȝꝑꝓꝰ⁊¶§£½¼¾°†—¬⸗";

/** @param {KeyGroup} section */
function keyTable({ group, keys }) {
  const rows = keys.map(([, checking, typing, meaning]) => {
    const names = `${checking} ${typing}`
      .split(" ")
      .filter(Boolean)
      .map((name) => h("kbd", null, keyLabel(name)));
    return h("tr", null, h("td", null, meaning), h("td", null, names));
  });
  return h("table", { class: "keys" }, h("caption", null, group), h("tbody", null, rows));
}

/** @param {KeyGroup[]} groups */
export function showHelp(groups) {
  const legend = h(
    "p",
    { class: "row" },
    h("mark", { class: "doubtful" }, "doubtful"),
    h("mark", { class: "suggested" }, "corrected elsewhere"),
    h("mark", { class: "from-lexicon" }, "from the lexicon"),
    h("mark", { class: "reread" }, "read anew"),
    h("small", null, "Where there are two keys, the second also works while you type."),
  );
  openDialog("Keys", "wide", legend, h("div", { class: "sides" }, groups.map(keyTable)));
}

/** @param {Guide} guide */
export function showGuide({ instructions, glossary }) {
  const terms = Object.entries(glossary).sort();
  openDialog(
    "Guidelines",
    "medium",
    h("p", null, "Type what is written. Keep the spelling, the line breaks and the punctuation."),
    instructions.split(/\n\s*\n/).map((paragraph) => paragraph && h("p", { dir: "auto" }, paragraph)),
    terms.length > 0 &&
      h(
        "table",
        { class: "keys" },
        h("caption", null, "Glossary"),
        h(
          "tbody",
          null,
          terms.map((term) =>
            h(
              "tr",
              null,
              term.map((it) => h("td", null, it)),
            ),
          ),
        ),
      ),
    KEYS.filter((section) => section.group === "Mark").map(keyTable),
  );
}

/** @param {Guide} guide @param {string} text The page's own. @param {(character: string) => void} onPick */
export function showPalette(guide, text, onPick) {
  const own = [...text].filter((character) => character > "~" && character.trim());
  const buttons = [...new Set([...guide.characters, ...own, ...COMMON_CHARACTERS, "\t"])].map((character, index) => {
    const onclick = () => (dialog.close(), onPick(character));
    return h(
      "button",
      { onclick, "aria-label": character === "\t" ? "Tab" : character },
      character.replace(/^\p{M}/u, "◌$&").replace("\t", "⇥"),
      index < 9 && h("small", null, index + 1),
    );
  });
  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const step = Number(event.key === "ArrowRight") - Number(event.key === "ArrowLeft");
    if (step) buttons.at((buttons.findIndex((it) => it === event.target) + step) % buttons.length)?.focus();
    if (!/^[1-9]$/.test(event.key)) return;
    event.preventDefault();
    buttons[Number(event.key) - 1].click();
  }
  const dialog = openDialog("Special characters", "narrow", h("div", { class: "palette", onkeydown }, buttons));
}
