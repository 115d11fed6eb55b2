// A layout as the grid's rows, and back. No I/O.

import { byRegion, inRegion, partOf, runs } from "../layout/layout.js";

/** @import { Layout, Line, Region } from "../layout/layout.js" */
/**
 * @typedef {object} Entry A table's row, or one line outside the tables.
 * @property {Region} region
 * @property {Line[]} lines Never empty.
 * @property {Region["cells"]} [shapes] Its cells, as an imported table drew them.
 *
 * @typedef {{ entry: number, column: number }} Place A cell, by its entry's index.
 */

/** @param {Entry} entry */
export const isRow = (entry) => entry.region.kind === "table";

/** @param {Entry} entry */
export const isShown = (entry) => entry.region.kind !== "ignored";

/** @param {Entry} entry @param {number} column */
export const cellOf = (entry, column) =>
  isRow(entry) ? entry.lines.filter((line) => line.column === column) : entry.lines;

/** @param {Entry} entry @param {(line: Line) => boolean} isVerified */
export function isConfirmed({ lines }, isVerified) {
  const written = lines.filter((line) => line.text.trim());
  return written.length > 0 && written.every(isVerified);
}

/** As the spreadsheet has it. @param {Line[]} cell */
export const valueOf = (cell) => cell.flatMap((line) => line.text.match(/\S+/g) ?? []).join(" ");

/** The next entry that the grid shows, or -1. @param {Entry[]} entries @param {number} index @param {1 | -1} direction */
export function neighbour(entries, index, direction) {
  let next = index + direction;
  while (entries[next] && !isShown(entries[next])) next += direction;
  return entries[next] ? next : -1;
}

/** @param {Layout} layout @returns {Entry[]} */
export function entriesOf(layout) {
  return byRegion(layout).flatMap(({ region, lines }) =>
    runs(lines, (line) => (region.kind === "table" ? line.row : line)).map((own) => ({
      region,
      lines: own,
      shapes: region.cells.filter((shape) => shape.row === own[0].row),
    })),
  );
}

/**
 * Numbers the rows afresh. A region's lines must follow one another, so a heading within a table parts it in two, and
 * the parts close up again when the heading goes.
 * @param {Entry[]} entries
 * @param {Layout} before Its regions that had no line stay.
 * @returns {Layout}
 */
export function layoutOf(entries, before) {
  /** @type {Layout} */
  const { lines, regions } = { lines: [], regions: [] };
  let row = 0;
  entries.forEach((entry, index) => {
    if (!index || !goesOn(entries[index - 1].region, entry.region)) {
      const isUsed = regions.some((region) => region.id === entry.region.id);
      regions.push({ ...(isUsed ? partOf(entry.region) : entry.region), cells: [] });
      row = 0;
    }
    const region = regions[regions.length - 1];
    for (const line of isRow(entry) ? tidyRow(entry.lines) : entry.lines) {
      const cell = isRow(entry) ? { row, column: line.column } : { row: 0, column: 0 };
      const stays = line.region === region.id && line.row === cell.row && line.column === cell.column;
      lines.push(stays ? line : { ...inRegion(line, region.id), ...cell });
    }
    if (isRow(entry)) region.cells.push(...(entry.shapes ?? []).map((shape) => ({ ...shape, row })));
    row++;
  });
  const spokenFor = new Set([...before.lines.map((line) => line.region), ...regions.map((region) => region.id)]);
  return { lines, regions: [...regions, ...before.regions.filter((region) => !spokenFor.has(region.id))] };
}

/** @param {Region} region @param {Region} next */
function goesOn(region, next) {
  if (region.id === next.id) return true;
  const areTables = region.kind === "table" && next.kind === "table";
  return areTables && !next.polygon.length && JSON.stringify(region.columns) === JSON.stringify(next.columns);
}

/** In the order of columns. A cell with no text and no place needs no line, but a row needs one. @param {Line[]} lines */
function tidyRow(lines) {
  const used = new Set(lines.flatMap((line) => (line.text || line.polygon.length ? line.column : [])));
  const kept = lines.filter((line) => used.has(line.column));
  return kept.length ? kept.sort((a, b) => a.column - b.column) : [{ ...lines[0], column: 0 }];
}
