// A page as lines in places, as core/layout.py has it. Nothing in this folder touches the DOM or changes what it is given.

/** @import { Messages, Point, Word } from "../../types.js" */

/**
 * @typedef {object} Mark An underlined word.
 * @property {"doubtful" | "from-lexicon" | "suggested" | "reread"} kind
 * @property {string} word
 * @property {number} start In UTF-16 units.
 * @property {string[]} choices
 *
 * @typedef {object} Place What of a line belongs to the ink, and not to its text.
 * @property {string} id
 * @property {string} region
 * @property {string} label
 * @property {Point[]} polygon
 * @property {Point[]} baseline
 * @property {Word[]} words
 * @property {{ whole: Place, rest: string }} [cutFrom] What it was until it was cut, and the outline of the other part.
 *
 * @typedef {object} Working What a line has only while it is a draft.
 * @property {string} [given] What the engine read within this very outline.
 * @property {string} [written] Or else what a person had given for it when the draft began.
 * @property {Mark[]} [marks]
 * @property {boolean} [drawn] A person gave it its outline.
 * @property {{ at: number, place: Place }[]} [pieces] The lines that were joined into it, and where each begins.
 *
 * @typedef {Messages["Tag"] & { lead?: number }} Tag `lead` counts the letters that were typed on at its front.
 * @typedef {Omit<Messages["Line"], "tags"> & Place & Working & { tags: Tag[] }} Line
 * @typedef {Messages["Region"] & { cutFrom?: string }} Region
 * @typedef {{ lines: Line[], regions: Region[] }} Layout
 * @typedef {{ region: Region, lines: Line[] }} Group
 */

/** @param {string} stem */
export const newId = (stem) => `${stem}_${crypto.getRandomValues(new Uint32Array(1))[0].toString(36)}`;

/** @param {Partial<Line>} fields @returns {Line} */
export function newLine(fields) {
  const blank = { text: "", polygon: [], baseline: [], words: [], tags: [], region: "", row: 0, column: 0, label: "" };
  return { ...blank, ...fields, id: fields.id || newId("line") };
}

/** @param {Partial<Region>} fields @returns {Region} */
export function newRegion(fields) {
  return { kind: "text", polygon: [], label: "", columns: [], cells: [], ...fields, id: fields.id || newId("region") };
}

/** @param {Layout} layout @param {Line} line */
export const regionOf = (layout, line) => layout.regions.find(({ id }) => id === line.region) ?? newRegion({});

/** @param {Layout} layout */
export const hasTable = (layout) => layout.regions.some((region) => region.kind === "table");

/** @param {Layout} layout @param {string} id @param {Line[]} lines @returns {Layout} */
export const replaced = (layout, id, ...lines) => ({
  ...layout,
  lines: layout.lines.flatMap((line) => (line.id === id ? lines : line)),
});

/** @template Item @param {Item[]} items @param {(item: Item) => unknown} keyOf @returns {Item[][]} */
export function runs(items, keyOf) {
  /** @type {Item[][]} */
  const found = [];
  items.forEach((item, index) => {
    if (index && keyOf(item) === keyOf(items[index - 1])) found[found.length - 1].push(item);
    else found.push([item]);
  });
  return found;
}

/** In reading order. @param {Layout} layout @returns {Group[]} */
export function byRegion(layout) {
  return runs(layout.lines, (line) => line.region).map((lines) => ({ region: regionOf(layout, lines[0]), lines }));
}

/** The lines that make each line of the text: one, or in a table those of a row. @param {Layout} layout @returns {Group[]} */
export function textLines(layout) {
  return byRegion(layout).flatMap(({ region, lines }) => {
    if (region.kind === "ignored") return [];
    return runs(lines, (line) => (region.kind === "table" ? line.row : line)).map((own) => ({ region, lines: own }));
  });
}

/** A row's lines by column, up to the last that has one. @param {Line[]} row */
export function cellsOf(row) {
  const length = Math.max(...row.map((line) => line.column)) + 1;
  return Array.from({ length }, (_, column) => row.filter((line) => line.column === column));
}

/** As the server derives it. @param {Layout} layout */
export function textOf(layout) {
  const cellText = (/** @type {Line[]} */ cell) => cell.flatMap((line) => line.text || []).join(" ");
  return textLines(layout)
    .map(({ region, lines }) => (region.kind === "table" ? cellsOf(lines).map(cellText).join("\t") : lines[0].text))
    .join("\n");
}

/**
 * Gives every line and region all its fields and an id of its own, and each run of lines a region of its own.
 * @param {{ lines: Partial<Line>[], regions: Partial<Region>[] }} layout
 * @returns {Layout}
 */
export function tidied(layout) {
  const fields = Object.keys(newLine({}));
  /** @param {Partial<Line>} line @returns {line is Line} */
  const isWhole = (line) => Boolean(line.id) && fields.every((field) => field in line);
  const lines = layout.lines.map((line) => (isWhole(line) ? line : newLine(line)));
  const known = layout.regions.map(newRegion);
  const used = new Set();
  const groups = byRegion({ lines, regions: known }).map(({ region, lines: run }) => {
    const own = used.has(region.id) ? partOf(region) : region;
    used.add(own.id);
    return {
      region: own,
      lines: run.map((line) => {
        const id = used.has(line.id) ? newId("line") : line.id;
        used.add(id);
        return id === line.id && own.id === line.region ? line : { ...inRegion(line, own.id), id };
      }),
    };
  });
  return {
    lines: groups.flatMap((group) => group.lines),
    regions: [...groups.map((group) => group.region), ...known.filter((region) => !used.has(region.id))],
  };
}

/** A region for some of another's lines. @param {Region} region @returns {Region} */
export const partOf = (region) =>
  newRegion({ ...region, id: "", polygon: [], cells: [], cutFrom: region.cutFrom ?? region.id });

/** @param {Line} line @param {string} region @returns {Line} */
export function inRegion(line, region) {
  const pieces = line.pieces?.map(({ at, place }) => ({ at, place: { ...place, region } }));
  return { ...line, region, pieces };
}

/** Numbers a table's rows from 0. Cells as a file drew them no longer fit. @param {Layout} layout @param {string} table @returns {Layout} */
export function renumbered(layout, table) {
  const own = layout.lines.filter((line) => line.region === table);
  const rows = new Map(runs(own, (line) => line.row).flatMap((row, number) => row.map((line) => [line, number])));
  return {
    lines: layout.lines.map((line) => {
      const row = rows.get(line) ?? line.row;
      return row === line.row ? line : { ...line, row };
    }),
    regions: layout.regions.map((region) => (region.id === table ? { ...region, cells: [] } : region)),
  };
}

/** Without what only a draft has. @param {Layout} layout @returns {Messages["Layout"]} */
export function bare({ lines, regions }) {
  const used = new Set(lines.map((line) => line.region));
  return {
    lines: lines.map(({ id, text, polygon, baseline, region, row, column, label, tags }) => ({
      ...{ id, text, polygon, baseline, region, row, column, label, words: [] },
      tags: tags.map(({ kind, start, end, value = "", continued = false, attributes = {} }) => {
        return { kind, start, end, value, continued, attributes };
      }),
    })),
    regions: regions
      .filter((region) => used.has(region.id) || region.polygon.length)
      .map(({ id, kind, polygon, label, columns, cells }) => ({ id, kind, polygon, label, columns, cells })),
  };
}

/** @type {WeakMap<Layout, string>} */
const summaries = new WeakMap();

/** Whether they say the same in the same places, whatever their ids. @param {Layout} a @param {Layout} b */
export const isSame = (a, b) => a === b || summaryOf(a) === summaryOf(b);

/** @param {Layout} layout */
function summaryOf(layout) {
  const known = summaries.get(layout);
  if (known !== undefined) return known;
  // The server drops empty lines at the very end.
  const last = layout.lines.findLastIndex((line) => line.text || line.column || line.polygon.length);
  const groups = byRegion({ ...layout, lines: layout.lines.slice(0, last + 1) });
  const summary = JSON.stringify(
    groups.map(({ region, lines }) => [
      [region.kind, region.polygon, region.columns],
      lines.map((line) => [line.text, line.polygon, line.baseline, line.row, line.column, tagsOf(line)]),
    ]),
  );
  summaries.set(layout, summary);
  return summary;
}

/** @param {Line} line */
export const tagsOf = (line) =>
  line.tags.map(({ kind, start, end, value, continued }) => [kind, start, end, value || "", Boolean(continued)]);
