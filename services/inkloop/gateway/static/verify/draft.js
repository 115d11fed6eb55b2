// A page's text as one person has it.

import { rowsOf, textOf } from "./rows.js";

/** @import { Page } from "../types.js" */
/** @import { Row } from "./rows.js" */

/**
 * @typedef {object} Draft
 * @property {number} number
 * @property {Row[]} rows
 * @property {Record<string, any>[]} [records]
 * @property {string} [readingId] The reading that it began from.
 * @property {number} base The revision that it builds on.
 * @property {string} [sentAs] The request that carries it. It is kept until that is answered.
 * @property {boolean} [givenUp] It is on its way only to the page's history.
 * @property {string} [refusal] Why the server did not take it.
 */

/** @param {Page} page @returns {Draft} */
export function draftOf(page) {
  const { number, records, reading, revision } = page;
  return { number, rows: rowsOf(page), records: structuredClone(records), readingId: reading?.id, base: revision };
}

/** Whether it says anything that the page does not. @param {Draft} draft @param {Page} page */
export function differs(draft, page) {
  return !sameText(textOf(draft.rows), page.text) || canonical(draft.records) !== canonical(page.records);
}

/** The server drops line breaks at the very end. @param {string} a @param {string} b */
export const sameText = (a, b) => a.replace(/\n+$/, "") === b.replace(/\n+$/, "");

/** A record's fields come in any order. @param {Draft["records"]} records */
const canonical = (records = []) => JSON.stringify(records.map((record) => Object.entries(record).sort()));
