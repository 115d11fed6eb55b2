// What an edit of the text does to the lines: a line break cuts one, and deleting one joins two.

import { inRegion, newLine, regionOf, renumbered, replaced, runs, tidied } from "./layout.js";
import { cut, joined, retyped } from "./lines.js";
import { rowAt, rowsOf, spanAt, spansOf } from "./spans.js";

/** @import { Layout, Line } from "./layout.js" */
/** @typedef {{ start: number, end: number, text: string }} Edit `text` replaces that range. */
/** @typedef {{ separator: string, line: Line }} Part */

/**
 * What one input event did. The caret says where, since in "aa" the texts alone cannot.
 * @param {string} before @param {string} after
 * @param {number} from Where the selection began before it.
 * @param {number} caret Where it ends now.
 * @returns {Edit}
 */
export function editBetween(before, after, from, caret) {
  // An input method or a spelling checker may also change text beside the selection.
  let kept = 0;
  while (kept < after.length - caret && before[before.length - 1 - kept] === after[after.length - 1 - kept]) kept++;
  if (/[\udc00-\udfff]/.test(after[after.length - kept] ?? "")) kept--;
  const most = Math.min(from, before.length - kept, after.length - kept);
  let start = 0;
  while (start < most && before[start] === after[start]) start++;
  if (/[\ud800-\udbff]/.test(before[start - 1] ?? "")) start--;
  return { start, end: before.length - kept, text: after.slice(start, after.length - kept) };
}

/** The written lines that lie wholly in a range. @param {Layout} layout @param {{ start: number, end: number }} range */
export function linesWithin(layout, { start, end }) {
  return spansOf(layout).flatMap((span) => (span.start >= start && span.end <= end && span.line.text ? span.line : []));
}

/**
 * @param {Layout} layout @param {Edit} edit
 * @param {Line[]} [clipboard] Lines that were cut out. Pasted as they were, they bring their places and tags.
 * @returns {Layout}
 */
export function typed(layout, edit, clipboard = []) {
  const { start, end, text } = edit;
  const rows = rowsOf(layout).slice(rowAt(layout, start), rowAt(layout, end) + 1);
  const [first, last] = [spanAt(layout, start), spanAt(layout, end)];
  const table = rows.find((row) => row.isTable)?.spans[0].line.region;
  const pieces = text.split(table ? /([\n\t])/ : /(\n)/);
  if (first === last && pieces.length === 1 && layout.lines.includes(first.line) && !clipboard.length)
    return replaced(layout, first.line.id, retyped(first.line, start - first.start, end - first.start, text));

  const spans = rows.flatMap((row) => row.spans);
  const touched = spans.slice(spans.indexOf(first), spans.indexOf(last) + 1).map((span) => span.line);
  const others = layout.lines.filter((line) => !touched.includes(line));
  const at = start - first.start;
  /** @type {Line[]} */
  let lines;
  if (first === last && pieces.length === 1) {
    lines = [retyped(first.line, at, end - first.start, text)];
  } else {
    // Whole lines that are pasted before an emptied one are not its text.
    const isBefore = start === end && !at && pieces[0] && !pieces.at(-1);
    const [head, tail] = isBefore
      ? [newLine({ region: first.line.region }), first.line]
      : first === last
        ? cut(retyped(first.line, at, end - first.start, ""), at, others)
        : [cut(first.line, at, others)[0], cut(last.line, end - last.start, others)[1]];
    const texts = pieces.filter((_, index) => index % 2 === 0);
    const inner = texts.slice(1, -1).map((own) => newLine({ text: own, region: head.region }));
    lines =
      texts.length === 1
        ? [retyped(joined(head, tail, others), at, at, text)]
        : [retyped(head, at, at, texts[0]), ...inner, retyped(tail, 0, 0, texts[texts.length - 1])];
  }

  const inUse = new Set([...others, ...lines].flatMap((line) => (line.text ? line.id : [])));
  const spare = [...clipboard, ...linesWithin(layout, edit)].filter((line) => !inUse.has(line.id));
  const pasted = lines.filter((line, index) => line.text === pieces[2 * index] && !line.polygon.length);
  const returned = returning(pasted, spare);
  const parts = [
    ...spans.slice(0, spans.indexOf(first)),
    ...lines.map((line, index) => ({
      separator: pieces[2 * index - 1] ?? first.separator,
      line: withRegionOf(returned.get(line) ?? line, line, touched),
    })),
    ...spans.slice(spans.indexOf(last) + 1),
  ];
  const taken = new Set([...returned.values()].map((line) => line.id));
  /** A line that was emptied gives up its place to its text. @param {Line} line */
  const vacated = (line) => {
    const { id, text: own, region, row, column } = line;
    return !own && taken.has(id) ? newLine({ region, row, column }) : line;
  };
  const rebuilt = rowsFrom(layout, parts, table);
  const result = spliced(layout, spans, rebuilt);
  return tidied({ ...result, lines: result.lines.map(vacated) });
}

/** Only where the wording leaves no doubt which is which. @param {Line[]} pasted @param {Line[]} spare @returns {Map<Line, Line>} */
function returning(pasted, spare) {
  const returned = new Map();
  for (const text of new Set(spare.map((line) => line.text))) {
    const [now, then] = [pasted, spare].map((lines) => lines.filter((line) => line.text === text));
    if (now.length === then.length) now.forEach((line, index) => returned.set(line, then[index]));
  }
  return returned;
}

/** A line from elsewhere joins the region that it is pasted into. @param {Line} line @param {Line} pasted @param {Line[]} touched */
const withRegionOf = (line, pasted, touched) =>
  line === pasted || touched.includes(line) ? line : inRegion(line, pasted.region);

/**
 * Gives each line the region and cell that the separators say. Rows get numbers that only tell them apart.
 * @param {Layout} layout @param {Part[]} parts @param {string | undefined} table
 */
function rowsFrom(layout, parts, table) {
  let number = 0;
  const numbered = parts.map((part) => ({ ...part, row: part.separator === "\n" ? --number : number }));
  return runs(numbered, (part) => part.row).flatMap((row) => {
    const own = row.find(({ line }) => regionOf(layout, line).kind === "table")?.line.region;
    const region = own ?? (row.length > 1 ? table : undefined);
    if (!region) {
      const [{ line }] = row;
      const isHidden = regionOf(layout, line).kind === "ignored";
      return { ...(isHidden ? inRegion(line, "") : line), row: 0, column: 0 };
    }
    let column = 0;
    return row.flatMap((part, index) => {
      const { line, separator } = part;
      if (separator === "\t") column++;
      const isEmptyCell = !line.text && !line.polygon.length && separator !== " " && row[index + 1]?.separator === "\t";
      return isEmptyCell ? [] : { ...line, text: line.text.replaceAll("\t", " "), region, row: part.row, column };
    });
  });
}

/** Puts new lines in the place of some rows. @param {Layout} layout @param {Part[]} old @param {Line[]} lines @returns {Layout} */
function spliced(layout, old, lines) {
  const gone = new Set(old.map((part) => part.line));
  const at = Math.max(
    0,
    layout.lines.findIndex((line) => gone.has(line)),
  );
  const kept = layout.lines.filter((line) => !gone.has(line));
  let result = { ...layout, lines: kept.toSpliced(at, 0, ...lines) };
  for (const { id, kind } of layout.regions)
    if (kind === "table" && [...gone, ...lines].some((line) => line.region === id)) result = renumbered(result, id);
  return result;
}
