// A table for the page's records, with a column for each field of the preset's schema.

import { fill, h } from "../../dom.js";

/** @typedef {{ type?: string, enum?: any[], items?: Field, description?: string }} Field */
/** @typedef {Record<string, any>} Entry */

export class Records {
  element = h("section", { class: "records", "aria-label": "Records", hidden: true });
  /** @type {Entry[]} */
  #records = [];
  #locked = false;

  /** @param {string} schema As JSON, or empty. @param {(records: Entry[]) => void} onEdit */
  constructor(schema, onEdit) {
    /** @type {{ properties?: Record<string, Field>, required?: string[] } | undefined} */
    this.schema = schema ? JSON.parse(schema) : undefined;
    this.onEdit = onEdit;
  }

  /** @param {Entry[] | undefined} records @param {boolean} locked */
  open(records, locked) {
    [this.#records, this.#locked] = [records ?? [], locked];
    this.element.hidden = !this.schema;
    if (this.schema) this.#draw();
  }

  focus() {
    /** @type {HTMLElement | null} */ (
      this.element.querySelector("td > *") ?? this.element.querySelector("button")
    )?.focus();
  }

  /** Points at the first cell that the schema would refuse. */
  check() {
    return [...this.element.querySelectorAll("input, select")].every((cell) =>
      /** @type {HTMLInputElement} */ (cell).reportValidity(),
    );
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
    this.#records.splice(index, removed, ...added);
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
        if (cell.value === "") Reflect.deleteProperty(record, name);
        else record[name] = options?.find((option) => String(option) === cell.value) ?? parsed(cell.value, field);
        this.onEdit(this.#records);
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
