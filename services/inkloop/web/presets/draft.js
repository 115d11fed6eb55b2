// A preset as its forms hold it, and as the YAML that publishes it. What no form shows is carried along unchanged.

/** @import { PresetVersion } from "../types.js" */
/** @typedef {Record<string, any>} Schema */
/** @typedef {{ term: string, note: string }} Term */
/** @typedef {{ name: string, type: string, description: string, required: boolean, schema: Schema }} Field */
/**
 * @typedef {object} Draft
 * @property {number} base The version that it began as.
 * @property {string} name
 * @property {string} description
 * @property {string} instructions
 * @property {Term[]} terms
 * @property {Field[]} fields
 * @property {boolean} table
 * @property {{ name: string }[]} columns
 * @property {string} steps
 * @property {Record<string, any>} rest
 */

/** Numbers and dates are text, so that a record can hold them as the page writes them. @type {Record<string, Schema>} */
const TYPES = {
  text: { type: "string" },
  number: { type: "string", format: "number" },
  date: { type: "string", format: "date" },
  list: { type: "array", items: { type: "string" } },
};
const TYPE_KEYWORDS = ["type", "format", "items", "enum"];
const NO_FIELDS = { type: "object", additionalProperties: false };
/** JSON leaves these as they are, and YAML would refuse them or take them for line breaks. */
const NOT_YAML = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** @param {PresetVersion} preset @returns {Draft} */
export function draftOf(preset) {
  const stored = without(JSON.parse(preset.canonical), ["steps"]);
  const { name, description, instructions, glossary, table = false, columns: names, ...rest } = stored;
  const { properties = {}, required = [] } = rest.record_schema ?? {};
  const fields = Object.entries(properties).map(([name, schema]) => ({
    name,
    type: typeOf(schema),
    description: schema.description ?? "",
    required: required.includes(name),
    schema,
  }));
  const terms = Object.entries(glossary).map(([term, note]) => ({ term, note }));
  const columns = names.map((/** @type {string} */ name) => ({ name }));
  const { version: base, steps_yaml: steps } = preset;
  return { base, name, description, instructions, terms, fields, table, columns, steps, rest };
}

/** A draft from before the forms showed columns has them in `rest`. @param {Draft} kept @returns {Draft} */
export function resumed(kept) {
  const { table = false, columns: names, ...rest } = kept.rest;
  return names ? { ...kept, table, columns: names.map((/** @type {string} */ name) => ({ name })), rest } : kept;
}

/** @returns {Field} */
export const newField = () => ({ name: "", type: "text", description: "", required: false, schema: TYPES.text });

/** One of TYPES, or `other`. @param {Schema} schema */
export function typeOf(schema) {
  if (schema.type === "array") return "list";
  if (schema.type !== "string" || schema.enum) return "other";
  return ["number", "date"].includes(schema.format) ? schema.format : "text";
}

/** The steps come first, so that a fault's line is the line in their text area. @param {Draft} draft */
export function yamlOf({ name, description, instructions, terms, fields, table, columns: listed, steps, rest }) {
  const filled = terms.filter(({ term, note }) => term || note);
  const glossary = keyed(
    "term",
    filled.map(({ term, note }) => [term, note]),
  );
  const record_schema = recordSchema(fields, rest.record_schema);
  const columns = listed.map((column) => column.name.trim()).filter(Boolean);
  checkNames("column", columns);
  const others = Object.entries({ ...rest, name, description, instructions, glossary, table, columns, record_schema });
  const lines = others.map(([key, value]) => `${key}: ${JSON.stringify(value).replace(NOT_YAML, escaped)}\n`);
  return `${steps}${steps.endsWith("\n") ? "" : "\n"}${lines.join("")}`;
}

/** @param {Field[]} all @param {Schema | null} before */
function recordSchema(all, before) {
  const fields = all.filter(({ name, description }) => name || description);
  const had = Object.keys(before?.properties ?? {});
  if (!fields.length && !had.length) return before;
  /** @type {Schema} */
  const schema = { ...(before ?? NO_FIELDS) };
  if (!fields.length && !Object.keys(without(schema, [...Object.keys(NO_FIELDS), "properties", "required"])).length)
    return null;
  const ticked = fields.filter((field) => field.required).map((field) => field.name);
  /** @type {string[]} */
  const wereRequired = schema.required ?? [];
  const kept = wereRequired.filter((name) => ticked.includes(name) || !had.includes(name));
  schema.properties = keyed(
    "field",
    fields.map((field) => [field.name, fieldSchema(field)]),
  );
  if (ticked.length || schema.required) schema.required = [...new Set([...kept, ...ticked])];
  return schema;
}

/** @param {Field} field */
function fieldSchema({ type, description, schema }) {
  const typed = type === typeOf(schema) ? schema : { ...TYPES[type], ...without(schema, TYPE_KEYWORDS) };
  if (description === (schema.description ?? "")) return typed;
  return description ? { ...typed, description } : without(typed, ["description"]);
}

/** An object would silently keep only the last of two entries. @param {string} noun @param {[string, unknown][]} entries */
function keyed(noun, entries) {
  checkNames(
    noun,
    entries.map(([key]) => key),
  );
  return Object.fromEntries(entries);
}

/** @param {string} noun @param {string[]} keys */
export function checkNames(noun, keys) {
  const seen = new Set();
  for (const key of keys) {
    if (!key.trim()) throw new Error(`A ${noun} has no name. Give it one, or remove it.`);
    if (seen.has(key)) throw new Error(`The ${noun} “${key}” is there twice. Rename or remove one.`);
    seen.add(key);
  }
}

/** @param {Record<string, any>} object @param {string[]} keys */
function without(object, keys) {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
}

/** @param {string} character */
function escaped(character) {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}
