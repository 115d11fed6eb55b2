// Deleting, cutting, joining, moving and marking the lines and regions that are picked on the scan.

import { byRegion, inRegion, partOf, regionOf, renumbered, replaced, runs, tidied } from "./layout.js";
import { cut, joined, retyped } from "./lines.js";
import { offsetAt } from "./words.js";
import { centreOf, contains } from "./shapes.js";

/** @import { Point } from "../../types.js" */
/** @import { Group, Layout, Line, Region } from "./layout.js" */

/** @param {Group} group @param {string[]} ids */
const isAllPicked = ({ lines }, ids) => lines.every((line) => ids.includes(line.id));

/** @param {Group[]} groups @param {Layout} layout Its regions that have no line are kept. */
function fromGroups(groups, layout) {
  const filled = groups.filter((group) => group.lines.length);
  const had = new Set([...layout.lines.map((line) => line.region), ...groups.map((group) => group.region.id)]);
  return tidied({
    lines: filled.flatMap(({ region, lines }) =>
      lines.map((line) => (line.region === region.id ? line : inRegion(line, region.id))),
    ),
    regions: [...filled.map((group) => group.region), ...layout.regions.filter((region) => !had.has(region.id))],
  });
}

/** A region goes with its last line. @param {Layout} layout @param {string[]} ids */
export function deleted(layout, ids) {
  const groups = byRegion(layout).map(({ region, lines }) => ({
    region,
    lines: lines.filter((line) => !ids.includes(line.id)),
  }));
  return fromGroups(groups, layout);
}

/** The text is cut between the nearest words. @param {Layout} layout @param {Line} line @param {number} share Of its baseline. */
export function cutAt(layout, line, share) {
  const others = layout.lines.filter((other) => other !== line);
  const [first, second] = cut(line, offsetAt(line, share), others, share);
  const parts = [retyped(first, first.text.trimEnd().length, first.text.length, ""), second];
  return { layout: replaced(layout, line.id, ...parts), parts };
}

/** With a space between their texts. @param {Layout} layout @param {Line[]} lines Neighbours in the reading order. */
export function joinedLines(layout, lines) {
  const others = layout.lines.filter((line) => !lines.includes(line));
  const whole = lines.reduce((first, second) => {
    const end = first.text.length;
    const spaced = /\S$/.test(first.text) && /^\S/.test(second.text) ? retyped(first, end, end, " ") : first;
    return joined(spaced, second, others);
  });
  const { id, region, row, column } = lines[0];
  const text = regionOf(layout, lines[0]).kind === "table" ? whole.text.replaceAll("\t", " ") : whole.text;
  const rest = lines.slice(1).map((line) => line.id);
  const line = { ...whole, text, region, row, column };
  return { layout: replaced(deleted(layout, rest), id, line), line };
}

/** Makes some lines a region of a kind. A table's lines leave it, unless all of them are meant. @param {Layout} layout @param {string[]} ids @param {string} kind */
export function marked(layout, ids, kind) {
  const isPicked = (/** @type {Line} */ line) => ids.includes(line.id);
  const groups = byRegion(layout).flatMap(({ region, lines }) => {
    if (isAllPicked({ region, lines }, ids)) {
      const isTableAgain = kind === "text" && region.kind !== "table" && region.columns.length > 0;
      return { region: { ...region, kind: isTableAgain && isInCells(lines) ? "table" : kind, label: "" }, lines };
    }
    if (region.kind === kind || !lines.some(isPicked)) return { region, lines };
    const own = () => ({ ...partOf(region), kind, label: "", columns: [] });
    if (region.kind === "table") {
      const taken = { region: own(), lines: lines.filter(isPicked).map((line) => ({ ...line, row: 0, column: 0 })) };
      const left = { region, lines: lines.filter((line) => !isPicked(line)) };
      return lines.find(isPicked)?.row === lines[0].row ? [taken, left] : [left, taken];
    }
    return runs(lines, isPicked).map((run) => ({ region: isPicked(run[0]) ? own() : partOf(region), lines: run }));
  });
  // Lines that become again what they were go back into the region that they came from.
  const mended = groups.reduce((/** @type {Group[]} */ done, group) => {
    const last = done.at(-1);
    const isKin = last && group.region.cutFrom && last.region.cutFrom === group.region.cutFrom;
    if (!isKin || last.region.kind !== kind || group.region.kind !== kind) return [...done, group];
    return done.with(-1, { region: last.region, lines: [...last.lines, ...group.lines] });
  }, []);
  return fromGroups(mended, layout);
}

/** Whether they could be a table's as they are. @param {Line[]} lines */
const isInCells = (lines) =>
  lines.some((line) => line.row || line.column) &&
  lines.every((line, index) => {
    const before = lines[index - 1] ?? line;
    return !line.text.includes("\t") && (line.row - before.row || line.column - before.column) >= 0;
  });

/** Begins a new region at a line, or in a table at its row. @param {Layout} layout @param {Line} line */
export function regionCutAt(layout, line) {
  const groups = byRegion(layout).flatMap(({ region, lines }) => {
    const at = lines.findIndex((own) => own === line || (region.kind === "table" && own.row === line.row));
    if (at < 1 || region.id !== line.region) return { region, lines };
    return [
      { region: { ...region, polygon: [], cells: [] }, lines: lines.slice(0, at) },
      { region: { ...partOf(region), cutFrom: undefined }, lines: lines.slice(at) },
    ];
  });
  return fromGroups(groups, layout);
}

/** Joins a region and the next. Text that joins a table becomes rows of it. @param {Layout} layout @param {string} id */
export function regionsJoined(layout, id) {
  const groups = byRegion(layout);
  const at = groups.findIndex(({ region }) => region.id === id);
  const pair = groups.slice(at, at + 2);
  if (pair.length < 2) return layout;
  const table = pair.find(({ region }) => region.kind === "table")?.region;
  const rows = pair.flatMap(({ region, lines }) =>
    region.kind === "table"
      ? runs(lines, (line) => line.row)
      : lines.map((line) => [table ? { ...line, column: 0, text: line.text.replaceAll("\t", " ") } : line]),
  );
  const lines = rows.flatMap((own, row) => own.map((line) => (table ? { ...line, row } : line)));
  const region = { ...(table ?? pair[0].region), polygon: [], cells: [] };
  return fromGroups(groups.toSpliced(at, 2, { region, lines }), layout);
}

/**
 * One step earlier or later in the reading order. Whole regions pass regions, a table's rows pass rows, and lines
 * pass lines and join their region.
 * @param {Layout} layout @param {string[]} ids @param {1 | -1} direction
 */
export function moved(layout, ids, direction) {
  /** Later is earlier, backwards. @template Item @param {Item[]} items */
  const facing = (items) => (direction < 0 ? items : items.toReversed());
  const isPicked = (/** @type {Line} */ line) => ids.includes(line.id);
  const groups = facing(byRegion(layout));
  const at = groups.findIndex(({ lines }) => lines.some(isPicked));
  if (at < 0) return layout;
  const { region, lines } = groups[at];
  const before = groups.findLastIndex((group, index) => index < at && group.region.kind !== "ignored");
  if (isAllPicked(groups[at], ids)) {
    const whole = groups.filter((group) => isAllPicked(group, ids));
    const rest = groups.filter((group) => !whole.includes(group));
    return before < 0 ? layout : fromGroups(facing(rest.toSpliced(before, 0, ...whole)), layout);
  }
  const rows = facing(runs(lines, (line) => (region.kind === "table" ? line.row : line)));
  const picked = rows.filter((row) => row.some(isPicked));
  const rest = rows.filter((row) => !picked.includes(row));
  const first = rows.indexOf(picked[0]);
  if (first > 0) {
    groups[at] = { region, lines: facing(rest.toSpliced(first - 1, 0, ...picked)).flat() };
    const result = fromGroups(facing(groups), layout);
    return region.kind === "table" ? renumbered(result, region.id) : result;
  }
  if (before < 0 || region.kind === "table") return layout;
  groups[at] = { region, lines: facing(rest).flat() };
  const passed = groups[before];
  if (passed.region.kind === "text" && region.kind !== "ignored") {
    const others = facing(passed.lines.map((line) => [line]));
    groups[before] = { region: passed.region, lines: facing(others.toSpliced(-1, 0, ...picked)).flat() };
  } else {
    groups.splice(before, 0, { region: partOf(region), lines: facing(picked).flat() });
  }
  return fromGroups(facing(groups), layout);
}

/**
 * A region's new outline takes in the lines that it now covers, and lets go of those that it no longer does.
 * @param {Layout} layout @param {Region} region @param {Point[]} polygon
 */
export function regionReshaped(layout, region, polygon) {
  const isInside = (/** @type {Line} */ line) =>
    line.polygon.length ? contains(polygon, centreOf(line.polygon)) : line.region === region.id;
  const all = byRegion(layout);
  const mayMove = (/** @type {Group} */ group) => region.kind !== "table" && group.region.kind !== "table";
  const inside = all.flatMap((group) => (mayMove(group) ? group.lines.filter(isInside) : []));
  const groups = all.flatMap((group) => {
    const outside = group.lines.filter((line) => !inside.includes(line));
    if (group.region.id !== region.id) return { region: group.region, lines: outside };
    if (region.kind === "table") return { region: { ...region, polygon }, lines: outside };
    const first = group.lines.findIndex(isInside);
    const earlier = outside.filter((line) => group.lines.indexOf(line) < first);
    const apart = () => ({ ...partOf(region), kind: "text" });
    return [
      { region: apart(), lines: earlier },
      { region: { ...region, polygon }, lines: inside },
      { region: apart(), lines: outside.slice(earlier.length) },
    ];
  });
  return fromGroups(groups, layout);
}
