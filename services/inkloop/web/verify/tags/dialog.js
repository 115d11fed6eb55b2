// Asks what a tag says of its words.

import { h } from "../../dom.js";
import { labelled } from "../../forms.js";
import { openDialog } from "../dialogs/dialog.js";

/** @import { Occurrence } from "./occurrences.js" */

const MOST_CHARACTERS = 5000;

/** @type {Record<string, { name: string, value: string, hint?: string }>} */
export const KINDS = {
  person: {
    name: "Person",
    value: "Usual form of the name",
    hint: "The index lists it under this. Leave it empty for the words as written.",
  },
  place: {
    name: "Place",
    value: "Usual form of the name",
    hint: "The index lists it under this. Leave it empty for the words as written.",
  },
  date: { name: "Date", value: "Date in figures", hint: "Such as 1742-03-09, 1742-03 or 1742" },
  abbreviation: { name: "Abbreviation", value: "Expansion" },
  note: { name: "Note", value: "Note" },
};

/** An imported file may have other kinds. @param {string} kind */
export const kindOf = (kind) => (Object.hasOwn(KINDS, kind) ? KINDS[kind] : { name: kind, value: "Value" });

/**
 * It closes in the same keystroke that saves, so the next one is the text's.
 * @param {Occurrence} tagged
 * @param {{ save: (value: string) => void, remove?: () => void, isStillThere: () => boolean }} answers
 */
export function askValue({ kind, value, words }, { save, remove, isStillThere }) {
  const { name, value: label, hint } = kindOf(kind);
  const input = h("input", { value, dir: "auto", autocomplete: "off", maxLength: MOST_CHARACTERS });
  const problem = h("p", { class: "problem", role: "alert" });
  /** @param {() => void} act */
  const answer = (act) => (/** @type {Event} */ event) => {
    event.preventDefault();
    if (!isStillThere())
      return void (problem.textContent = "These words have changed meanwhile. Close this, and select them again.");
    dialog.close();
    act();
  };
  const form = h(
    "form",
    { class: "stack", onsubmit: answer(() => save(input.value.trim())) },
    h("p", { class: "tagged-words", dir: "auto" }, words),
    labelled(label, input, hint),
    h(
      "div",
      { class: "row" },
      remove && h("button", { type: "button", class: "danger", onclick: answer(remove) }, "Remove the tag"),
      h("button", { class: "primary" }, "Save"),
    ),
    problem,
  );
  const dialog = openDialog(name, "narrow", form);
  input.focus();
  input.select();
}
