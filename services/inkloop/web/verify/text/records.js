// A table for the page's records, with a column for each field of the preset's schema.

import { fill, h } from "../../dom.js";

/** @typedef {{ type?: string, enum?: any[], items?: Field, description?: string }} Field */
/** @typedef {Record<string, any>} Entry */

export class Records {
  element = h("section", { class: "records", "aria-label": "Records", hidden: true });
  /** @type {Entry[]} Never mutated, since the undo history has them too. */
  #records = [];
  #locked = false;
  /** @type {{ properties?: Record<string, Field>, required?: string[] } | undefined} */
  schema;

  /** @param {(records: Entry[], typingIn?: string) => void} onEdit */
  constructor(onEdit) {
    this.onEdit = onEdit;
  }

  /** @param {string} schema As JSON, or empty. @param {Entry[] | undefined} records Undefined hides it. @param {boolean} locked */
  show(schema, records, locked) {
    this.element.hidden = !records;
    if (!records || (records === this.#records && locked === this.#locked)) return;
    const controls = () => [...this.element.querySelectorAll("input, select, button")];
    const focused = controls().findIndex((control) => control === document.activeElement);
    this.schema = schema ? JSON.parse(schema) : undefined;
    this.#records = records;
    this.#locked = locked;
    this.#draw();
    const again = focused < 0 ? undefined : (controls()[focused] ?? controls().at(-1));
    if (again instanceof HTMLElement) again.focus();
    if (again instanceof HTMLInputElement) again.setSelectionRange(again.value.length, again.value.length);
  }

  focus() {
    /** @type {HTMLElement | null} */ (
      this.element.querySelector("td > *") ?? this.element.querySelector("button")
    )?.focus();
  }

  /** Points at the first cell that the schema would refuse. An empty row is not sent. */
  check() {
    const rows = this.element.hidden ? [] : [...this.element.querySelectorAll("tbody tr")];
    const filled = rows.filter((_, index) => Object.keys(this.#records[index]).length);
    const cells = filled.flatMap((row) => [...row.querySelectorAll("input, select")]);
    return cells.every((cell) => /** @type {HTMLInputElement} */ (cell).reportValidity());
  }

  #draw() {
    const names = [...new Set([...Object.keys(this.schema?.properties ?? {}), ...this.#records.flatMap(Object.keys)])];
    const rows = this.#records.map((record, index) => {
      const remove = {
        class: "quiet",
        "aria-label": `Remove record ${index + 1}`,
        onclick: () => this.#splice(index, 1),
      };
      const cells = names.map((name) => h("td", null, this.#cell(record, name, index)));
      return h("tr", null, cells, !this.#locked && h("td", null, h("button", remove, "×")));
    });
    const add = h("button", { class: "quiet", onclick: () => this.#splice(rows.length, 0, {}) }, "Add a record");
    const head = h(
      "thead",
      null,
      h(
        "tr",
        null,
        names.map((name) => h("th", { scope: "col" }, name)),
      ),
    );
    fill(
      this.element,
      h(
        "div",
        { class: "row" },
        h("h2", null, "Records"),
        !rows.length && h("small", null, "None on this page"),
        !this.#locked && add,
      ),
      rows.length > 0 && h("div", { class: "grid" }, h("table", null, head, h("tbody", null, rows))),
    );
  }

  /** @param {number} index @param {number} removed @param {...Entry} added */
  #splice(index, removed, ...added) {
    this.#records = this.#records.toSpliced(index, removed, ...added);
    this.onEdit(this.#records);
    this.#draw();
    const first = this.element.querySelectorAll("td:first-child > *")[index];
    if (first instanceof HTMLElement) first.focus();
    else this.focus();
  }

  /** @param {Entry} record @param {string} name @param {number} index */
  #cell(record, name, index) {
    const field = this.schema?.properties?.[name] ?? {};
    const options = field.enum ?? (field.type === "boolean" ? [true, false] : undefined);
    const props = {
      value: written(record[name]),
      required: this.schema?.required?.includes(name) ?? false,
      title: field.description,
      "aria-label": `${name}, record ${index + 1}`,
      oninput: () => {
        const edited = { ...this.#records[index] };
        if (cell.value === "") Reflect.deleteProperty(edited, name);
        else edited[name] = options?.find((option) => String(option) === cell.value) ?? parsed(cell.value, field);
        this.#records = this.#records.with(index, edited);
        this.onEdit(this.#records, `record ${index} ${name}`);
      },
    };
    const cell = options
      ? h(
          "select",
          { ...props, disabled: this.#locked },
          ["", ...options].map((it) => h("option", null, String(it))),
        )
      : h("input", { ...props, dir: "auto", readOnly: this.#locked });
    return cell;
  }
}

/** @param {any} value @returns {string} */
export function written(value) {
  if (Array.isArray(value) && value.every((item) => typeof item !== "object")) return value.join("; ");
  return value && typeof value === "object" ? JSON.stringify(value) : String(value ?? "");
}

/** What cannot be parsed stays text, and the server says what is wrong with it. @param {string} text @param {Field} field @returns {any} */
function parsed(text, field) {
  if (field.type === "array" && field.items?.type !== "object") {
    return text.split(";").flatMap((item) => (item.trim() ? [parsed(item.trim(), field.items ?? {})] : []));
  }
  if (!field.type || field.type.includes("string")) return text;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
