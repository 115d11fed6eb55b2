// A page as one person has it.

import { hasTable, isSame, newLine, textOf, tidied } from "../layout/layout.js";
import { shapeOnPage } from "../layout/drawing.js";
import { contentOf, isUntouched, sameText } from "../layout/readings.js";
import { centreOf, rounded } from "../layout/shapes.js";
import { editedText } from "../layout/spans.js";
import { typed } from "../layout/typing.js";

/** @import { Page, Point } from "../../types.js" */
/** @import { Layout, Mark } from "../layout/layout.js" */
/** @import { Verified } from "../layout/readings.js" */

/**
 * @typedef {object} Content What an edit changes, and an undo takes back.
 * @property {Layout} layout
 * @property {Record<string, any>[]} [records] Those that lie beside the text. A table's are its rows.
 * @property {boolean} [recordsEdited]
 * @property {string} [readingId] The reading that it began from.
 *
 * @typedef {object} Standing
 * @property {string} pageId
 * @property {number} number
 * @property {string} imageHash The image that its lines are placed on.
 * @property {boolean} [imageChanged] The page was turned or split after it was begun.
 * @property {Verified} verified
 * @property {number} base The revision that it builds on.
 * @property {string} [sentAs] The request that carries it. It is kept until that is answered.
 * @property {boolean} [givenUp] It is on its way only to the page's history.
 * @property {boolean} [undone] It was confirmed, that was undone, and it has not been edited since.
 * @property {boolean} [asItStands] It says nothing that the page does not.
 * @property {string} [refusal] Why the server did not take it.
 *
 * @typedef {Content & Standing} Draft
 * @typedef {{ text: string, given: string, marks: Mark[], polygon: Point[], verified?: string }} Row
 * @typedef {Omit<Draft, "layout" | "verified"> & { rows: Row[] }} RowsDraft As versions before layouts stored it.
 */

/** @param {Page} page @returns {Draft} */
export function draftOf(page) {
  const { id: pageId, number, image_hash: imageHash, reading, revision: base } = page;
  const { layout, verified } = contentOf(page);
  const records = hasTable(layout) ? undefined : page.records;
  return { pageId, number, imageHash, layout, verified, records, readingId: reading?.id, base };
}

/** @param {Content} draft @returns {Content} */
export const contentIn = ({ layout, records, recordsEdited, readingId }) => ({
  layout,
  records,
  recordsEdited,
  readingId,
});

/** Whether it says anything that the page does not. @param {Content} draft @param {Page} page */
export function differs(draft, page) {
  return !isSame(draft.layout, contentOf(page).layout) || recordsDiffer(draft, page);
}

/** @param {Pick<Content, "records" | "recordsEdited">} draft @param {Page} page */
export const recordsDiffer = ({ records, recordsEdited }, page) =>
  Boolean(recordsEdited) && canonical(records) !== canonical(page.records);

/** A record's fields come in any order, and an empty record is none. @param {Draft["records"]} records */
const canonical = (records = []) =>
  JSON.stringify(records.map((record) => Object.entries(record).sort()).filter((fields) => fields.length));

/**
 * The same lines on the page's new image. One that is not on it has no place, and is kept only if the person changed it.
 * @param {Draft} draft @param {Page} page
 * @returns {Draft}
 */
export function placedOn(draft, page) {
  const affine = page.earlier_images.find((image) => image.image_hash === draft.imageHash)?.affine;
  /** @param {Point[]} points */
  function moved(points) {
    if (!affine || !points.length) return [];
    const [a, b, c, d, e, f] = affine;
    const now = points.map(({ x, y }) => rounded({ x: a * x + b * y + c, y: d * x + e * y + f }));
    const { x, y } = centreOf(now);
    return x >= 0 && y >= 0 && x <= page.width && y <= page.height ? now : [];
  }
  const lines = draft.layout.lines.flatMap((line) => {
    const shape = shapeOnPage({ polygon: moved(line.polygon), baseline: moved(line.baseline) }, page);
    const isOnOtherHalf = affine && line.polygon.length && !shape.polygon.length;
    if (isOnOtherHalf && isUntouched(line, draft.verified)) return [];
    return { ...line, ...shape, pieces: undefined, cutFrom: undefined };
  });
  const regions = draft.layout.regions.map((region) => ({
    ...region,
    polygon: shapeOnPage({ polygon: moved(region.polygon), baseline: [] }, page).polygon,
    columns: region.columns.map((column) => ({ ...column, border: moved(column.border) })),
    cells: region.cells.map((cell) => ({ ...cell, polygon: moved(cell.polygon) })),
  }));
  return { ...draft, layout: { lines, regions }, imageHash: page.image_hash, imageChanged: true };
}

/** Each row becomes the page's line that has its outline. @param {RowsDraft} stored @param {Page} page @returns {Draft} */
export function fromRows({ rows, ...rest }, page) {
  const { layout: known } = contentOf(page);
  const outlines = rows.map((row) => JSON.stringify(row.polygon));
  /** @type {Verified} */
  const verified = {};
  let region = known.lines[0]?.region ?? "";
  const lines = rows.map(({ text, given, marks, polygon, verified: confirmed }, index) => {
    const isOwn = polygon.length && outlines.indexOf(outlines[index]) === outlines.lastIndexOf(outlines[index]);
    const line = isOwn ? known.lines.find((other) => JSON.stringify(other.polygon) === outlines[index]) : undefined;
    const isPlain = known.regions.some(({ id, kind }) => id === line?.region && kind !== "ignored");
    region = line && isPlain ? line.region : region;
    const own = newLine({ ...line, text, given, marks, region, polygon: isOwn ? polygon : [] });
    if (confirmed !== undefined) verified[own.id] = confirmed;
    return own;
  });
  const text = rows.map((row) => row.text).join("\n");
  const asTable = () => typed(known, { start: 0, end: editedText(known).length, text });
  const layout = hasTable(known)
    ? asTable()
    : tidied({ lines, regions: known.regions.filter(({ kind }) => kind !== "ignored") });
  const isAsItStands =
    sameText(text, textOf(known)) && rest.imageHash === page.image_hash && !Object.keys(verified).length;
  const recordsEdited = recordsDiffer({ records: rest.records, recordsEdited: true }, page);
  return { ...rest, layout: isAsItStands ? known : layout, verified, recordsEdited };
}
