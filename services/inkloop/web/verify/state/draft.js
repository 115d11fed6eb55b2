// A page's text as one person has it.

import { rowsOf, textOf } from "../text/rows.js";

/** @import { Page } from "../../types.js" */
/** @import { Row } from "../text/rows.js" */

/**
 * @typedef {object} Draft
 * @property {string} pageId
 * @property {number} number
 * @property {string} imageHash The image that its rows are placed on.
 * @property {boolean} [imageChanged] The page was turned or split after it was begun.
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
  const { id: pageId, number, image_hash: imageHash, reading, revision: base } = page;
  const records = structuredClone(page.records);
  return { pageId, number, imageHash, rows: rowsOf(page), records, readingId: reading?.id, base };
}

/**
 * The same text on the page's new image. A line that the page no longer has gets no place.
 * @param {Draft} draft
 * @param {Page} page
 * @returns {Draft}
 */
export function placedOn(draft, page) {
  const unused = rowsOf(page);
  const rows = draft.rows.map((row) => {
    const place = unused.findIndex((it) => it.given === row.given);
    return { ...row, polygon: place < 0 ? [] : unused.splice(place, 1)[0].polygon };
  });
  return { ...draft, rows, imageHash: page.image_hash, imageChanged: true };
}

/** Whether it says anything that the page does not. @param {Draft} draft @param {Page} page */
export function differs(draft, page) {
  return !sameText(textOf(draft.rows), page.text) || canonical(draft.records) !== canonical(page.records);
}

/** The server drops line breaks at the very end. @param {string} a @param {string} b */
export const sameText = (a, b) => a.replace(/\n+$/, "") === b.replace(/\n+$/, "");

/** A record's fields come in any order. @param {Draft["records"]} records */
const canonical = (records = []) => JSON.stringify(records.map((record) => Object.entries(record).sort()));
