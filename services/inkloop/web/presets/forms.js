// The forms for all of a preset but its steps. Each control writes into the draft as it changes.

import { fill, h } from "../dom.js";
import { field, labelled } from "../forms.js";
import { note, panel, row, table, tick } from "../screens/parts.js";
import { newField, typeOf } from "./draft.js";

/** @import { Child } from "../dom.js" */
/** @import { Draft, Field } from "./draft.js" */
/** @typedef {{ draft: Draft, readOnly: boolean, onEdit: () => void }} Editing */

const TYPE_NAMES = { text: "Text", number: "Number", date: "Date", list: "List" };

/**
 * The props that tie a control to one value of the draft.
 * @template {object} Holder
 * @param {Omit<Editing, "draft">} editing @param {Holder} holder @param {keyof Holder & string} key
 */
export function bound({ readOnly, onEdit }, holder, key) {
  const property = typeof holder[key] === "boolean" ? "checked" : "value";
  const oninput = (/** @type {{ target: HTMLInputElement }} */ { target }) => {
    Reflect.set(holder, key, target[property]);
    onEdit();
  };
  return { [property]: holder[key], readOnly, oninput };
}

/** @param {Editing} editing @param {boolean} isNew */
export function aboutPanel(editing, isNew) {
  const { draft } = editing;
  const name = { ...bound(editing, draft, "name"), autofocus: true, autocomplete: "off", spellcheck: false };
  return panel(
    "Guidelines",
    isNew && field("Name", name, "Small letters, digits, - and _"),
    field("Description", { ...bound(editing, draft, "description"), dir: "auto" }),
    labelled(
      "Instructions",
      h("textarea", { ...bound(editing, draft, "instructions"), rows: 6, dir: "auto" }),
      "A language model is given them, and verifiers see them under Guidelines.",
    ),
  );
}

/** @param {Editing} editing */
export function glossaryPanel(editing) {
  const list = { noun: "term", headings: ["Term", "Note"], blank: () => ({ term: "", note: "" }) };
  return panel(
    "Glossary",
    note("Names, places and abbreviations to expect."),
    rows(editing, editing.draft.terms, list, (term, named) => [
      h("input", { ...bound(editing, term, "term"), ...named("Term"), dir: "auto" }),
      h("input", { ...bound(editing, term, "note"), ...named("Note"), dir: "auto" }),
    ]),
  );
}

/** @param {Editing} editing */
export function columnsPanel(editing) {
  const { draft, readOnly: disabled } = editing;
  return panel(
    "Columns",
    note("A register’s columns, from the left. Each entry becomes a row of the spreadsheet."),
    columnList(editing, draft.columns),
    tick("Read pages as tables, even if no column is named", { ...bound(editing, draft, "table"), disabled }),
  );
}

/** @param {Omit<Editing, "draft">} editing @param {{ name: string }[]} columns */
export function columnList(editing, columns) {
  const list = { noun: "column", headings: ["Name"], blank: () => ({ name: "" }), ordered: true };
  return rows(editing, columns, list, (column, named) => [
    h("input", { ...bound(editing, column, "name"), ...named("Name"), dir: "auto", autocomplete: "off" }),
  ]);
}

/** @param {Editing} editing */
export function fieldsPanel(editing) {
  const { draft, readOnly: disabled } = editing;
  const list = { noun: "field", headings: ["Name", "Type", "Description", "Required"], blank: newField };
  return panel(
    "Record fields",
    note("What to take from each entry of a page, beside its text."),
    rows(editing, draft.fields, list, (field, named) => [
      h("input", { ...bound(editing, field, "name"), ...named("Name"), dir: "auto" }),
      h("select", { ...bound(editing, field, "type"), ...named("Type"), readOnly: null, disabled }, typesFor(field)),
      h("input", { ...bound(editing, field, "description"), ...named("Description"), dir: "auto" }),
      h("input", { type: "checkbox", ...bound(editing, field, "required"), ...named("Required"), disabled }),
    ]),
  );
}

/** A type that the form cannot make stays on offer, as the schema has it. @param {Field} field */
function typesFor({ schema }) {
  const other = schema.enum ? `One of ${schema.enum.join(", ")}` : `As it is (${schema.type ?? "any"})`;
  const names = { ...TYPE_NAMES, ...(typeOf(schema) === "other" && { other }) };
  return Object.entries(names).map(([value, name]) => h("option", { value }, name));
}

/**
 * A table whose rows can be added and removed.
 * @template Item
 * @param {Omit<Editing, "draft">} editing
 * @param {Item[]} items
 * @param {{ noun: string, headings: string[], blank: () => Item, ordered?: boolean }} list
 * @param {(item: Item, named: (heading: string) => object) => Child[]} cells
 */
function rows({ readOnly, onEdit }, items, { noun, headings, blank, ordered }, cells) {
  const element = h("div", { class: `entries ${noun}-entries` });
  const onclick = () => splice(items.length, 0, blank());
  const add = h("button", { type: "button", onclick }, `Add a ${noun}`);

  /** @param {number} index @param {number} removed @param {...Item} added */
  function splice(index, removed, ...added) {
    items.splice(index, removed, ...added);
    onEdit();
    draw();
    (element.querySelectorAll("tbody tr")[index]?.querySelector("input") ?? add).focus();
  }

  function draw() {
    const drawn = items.map((item, index) => {
      const which = `${noun} ${index + 1}`;
      const remove = { type: "button", class: "quiet", "aria-label": `Remove ${which}` };
      const insert = { ...remove, "aria-label": `Insert before ${which}`, onclick: () => splice(index, 0, blank()) };
      return [
        ...cells(item, (heading) => ({ "aria-label": `${heading}, ${which}` })),
        !readOnly && [
          ordered && h("button", insert, "+"),
          h("button", { ...remove, onclick: () => splice(index, 1) }, "×"),
        ],
      ];
    });
    fill(element, items.length ? table([...headings, ""], drawn) : readOnly && "None.");
  }

  draw();
  return [element, !readOnly && row(add)];
}
