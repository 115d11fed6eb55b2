// Edits generated pages at random with the browser's own rules, and checks every step against where the ink is.
// Usage: node random-edits.js FIRST_SEED PAGES. It prints each page's last layout and text, for the server to check.

import assert from "node:assert/strict";

import * as arranging from "../../services/inkloop/web/verify/layout/arranging.js";
import { bare, byRegion, textOf, tidied } from "../../services/inkloop/web/verify/layout/layout.js";
import { asRead } from "../../services/inkloop/web/verify/layout/readings.js";
import { contains, rounded } from "../../services/inkloop/web/verify/layout/shapes.js";
import { editedText, rowsOf, spansOf } from "../../services/inkloop/web/verify/layout/spans.js";
import { editBetween, linesWithin, typed } from "../../services/inkloop/web/verify/layout/typing.js";
import { Edits } from "../../services/inkloop/web/verify/state/edits.js";

const STEPS = 40;
const WRITTEN = /\S*\d+_\d+\S*/g; // a word that is on the page, as against one that is typed in

function randomOf(seed) {
  const next = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const below = (count) => Math.floor(next() * count);
  return { below, of: (items) => items[below(items.length)] };
}

/** A heading, prose and a table at any angle. Gives where each word is, and which are tagged. */
function pageOf(random) {
  const angle = random.of([0, 0, 0.03, 0.7, Math.PI / 2, 3]);
  const at = (x, y) => ({
    x: 3000 + x * Math.cos(angle) - y * Math.sin(angle),
    y: 3000 + x * Math.sin(angle) + y * Math.cos(angle),
  });
  const stem = random.of(["w", "𝔴", "ש"]);
  const [ink, tagged, lines] = [new Map(), new Set(), []];
  function add(region, left, top, count, cell) {
    const words = Array.from({ length: count }, (_, index) => {
      const slot = stem === "ש" ? count - 1 - index : index;
      const text = `${stem.repeat(1 + random.below(5))}${lines.length}_${index}`;
      ink.set(text, at(left + 200 * slot + 100, top + 25));
      return { text, start: (slot + 0.1) / count, end: (slot + 0.9) / count, alternatives: [] };
    });
    const right = left + 200 * count;
    const polygon = [at(left, top), at(right, top), at(right, top + 50), at(left, top + 50)].map(rounded);
    const text = words.map((word) => word.text).join(" ");
    const name = random.of(words).text;
    const start = [...text.slice(0, text.indexOf(name))].length;
    tagged.add(name);
    const tags = [{ kind: "person", start, end: start + [...name].length, value: name }];
    lines.push(
      asRead({
        text,
        words,
        polygon,
        baseline: [at(left, top + 40), at(right, top + 40)].map(rounded),
        region,
        tags,
        ...cell,
      }),
    );
  }
  add("head", 0, 0, 2);
  for (let row = 1; row < 5; row++) add("body", 0, 60 * row, 2 + random.below(4));
  add("body", 0, 300, 2);
  add("body", 450, 300, 2);
  for (let row = 0; row < 3; row++)
    for (const column of [0, 1, 2].filter(() => random.below(4)))
      for (let line = random.below(2); line < 2; line++)
        add("table", 500 * column, 400 + 120 * row + 60 * line, 2, { row, column });
  const regions = [{ id: "head", kind: "heading" }, { id: "body" }, { id: "table", kind: "table" }];
  return { layout: tidied({ lines, regions }), ink, tagged };
}

/** Through the same steps as an input event. */
function type(layout, start, end, text, clipboard) {
  const before = editedText(layout);
  const after = before.slice(0, start) + text + before.slice(end);
  const edit = editBetween(before, after, start, start + text.length);
  assert.deepEqual(edit, { start, end, text });
  const result = typed(layout, edit, clipboard);
  const spaced = (own) => own.replaceAll("\t", " "); // a tab of prose that joins a table's cell
  assert.equal(spaced(editedText(result)), spaced(after), "the text is not what was typed");
  const apart = spansOf(layout).filter((span) => span.end < start || span.start > end);
  assertKept(
    apart.map((span) => span.line).filter((line) => line.text),
    result,
  );
  return result;
}

function assertKept(lines, layout) {
  for (const { id, text, polygon, baseline } of lines) {
    const now = layout.lines.find((line) => line.id === id);
    assert.deepEqual([now?.text, now?.polygon, now?.baseline], [text, polygon, baseline], "a line has lost its place");
  }
}

const placesOf = (layout) =>
  layout.lines.flatMap(({ id, polygon }) => (polygon.length ? JSON.stringify([id, polygon]) : [])).sort();

/** Offsets that are in no word. */
const gapsOf = (layout) => [...editedText(layout).matchAll(/^|$|(?<=\s)|(?=\s)/gu)].map((match) => match.index);

const someIds = (layout, random) =>
  layout.lines
    .slice(random.below(layout.lines.length))
    .slice(0, 1 + random.below(2))
    .map((line) => line.id);

const EDITS = {
  typeWord(layout, random) {
    const at = random.of(gapsOf(layout));
    return type(layout, at, at, " new ");
  },
  deleteRange(layout, random) {
    const [start, ...later] = gapsOf(layout).slice(random.below(gapsOf(layout).length));
    return type(layout, start, later[random.below(8)] ?? start, " ");
  },
  cut(layout, random) {
    const at = random.of(gapsOf(layout));
    const result = type(layout, at, at, random.of(["\n", "\n", "\t"]));
    const { line } = spansOf(layout).find((span) => span.start <= at && at <= span.end);
    const words = line.polygon.length ? (line.text.match(WRITTEN) ?? []) : [];
    // A joined line may fall into parts of which one cannot be joined by itself.
    for (const word of line.pieces ? [] : words)
      assert(result.lines.find(({ text }) => text.includes(word)).polygon.length, `a cut has lost ${word}`);
    if (line.text.trim() && !line.pieces)
      assert.deepEqual(
        placesOf(type(result, at, at + 1, "")).filter((place) => place.includes(line.id)),
        placesOf({ lines: [line] }),
      );
    return result;
  },
  join(layout, random) {
    const spans = spansOf(layout);
    const index = 1 + random.below(spans.length - 1);
    if (!spans[index]) return layout;
    const { start } = spans[index];
    const result = type(layout, start - 1, start, " ");
    const both = [spans[index - 1].line, spans[index].line];
    if (both.every((line) => line.text.match(WRITTEN) && !line.pieces && !line.cutFrom))
      assert.deepEqual(
        placesOf(type(result, start, start, "\n")),
        placesOf(layout),
        "cutting again did not give the places back",
      );
    return result;
  },
  pasteLines(layout, random) {
    const at = random.of(gapsOf(layout));
    return type(layout, at, at, " one\ntwo\tthree\n");
  },
  cutAndPaste(layout, random) {
    const rows = rowsOf(layout);
    const index = random.below(rows.length - 1);
    if (!rows[index + 1] || rows[index].isTable || rows[index].text.includes("\t")) return layout;
    const range = { start: rows[index].start, end: rows[index + 1].start };
    const clipboard = linesWithin(layout, range);
    const without = type(layout, range.start, range.end, "");
    const { start } = random.of(rowsOf(without));
    const result = type(without, start, start, `${rows[index].text}\n`, clipboard);
    assertKept(
      clipboard.filter((line) => line.text.match(WRITTEN)),
      result,
    );
    return result;
  },
  move: (layout, random) => keeping(layout, arranging.moved(layout, someIds(layout, random), random.of([1, -1]))),
  mark: (layout, random) =>
    keeping(layout, arranging.marked(layout, someIds(layout, random), random.of(["text", "margin", "ignored"]))),
  cutRegion: (layout, random) => keeping(layout, arranging.regionCutAt(layout, random.of(layout.lines))),
  joinRegions: (layout, random) => keeping(layout, arranging.regionsJoined(layout, random.of(layout.lines).region)),
};

function keeping(layout, result) {
  assert.deepEqual(placesOf(result), placesOf(layout));
  assert.equal(result.lines.length, layout.lines.length);
  return result;
}

function check(layout, ink, tagged) {
  const ids = [...layout.lines, ...byRegion(layout).map((group) => group.region)].map(({ id }) => id);
  assert.equal(new Set(ids).size, ids.length, "an id is shared");
  const placed = layout.lines.filter((line) => line.polygon.length);
  for (const [word, centre] of ink) {
    const line = layout.lines.find(({ text }) => text.split(/\s/).includes(word));
    if (!line) continue;
    const around = placed.filter(({ polygon }) => contains(polygon, centre));
    assert.deepEqual(
      around.map(({ id }) => id),
      line.polygon.length ? [line.id] : [],
      `${word} is not in its own outline alone`,
    );
    const tag = line.tags.find(({ value }) => value === word);
    assert.equal(tag && [...line.text].slice(tag.start, tag.end).join(""), tagged.has(word) ? word : undefined);
  }
}

const [first, count] = process.argv.slice(2).map(Number);
for (let seed = first; seed < first + count; seed++) {
  const random = randomOf(Math.imul(seed, 2654435761));
  const { layout: original, ink, tagged } = pageOf(random);
  const [edits, done, frozen] = [new Edits(), [], JSON.stringify(original)];
  let layout = original;
  try {
    for (let step = 0; step < STEPS && layout.lines.length; step++) {
      const name = random.of([...Object.keys(EDITS), "cut", "join", "undo", "redo"]);
      done.push(name);
      const now = { content: { layout } };
      if (name in EDITS) edits.note(now);
      layout = name in EDITS ? EDITS[name](layout, random) : (edits.step(name, now) ?? now).content.layout;
      check(layout, ink, tagged);
    }
    console.log(JSON.stringify({ layout: bare(layout), text: textOf(layout) }));
    while (edits.past.length) layout = edits.step("undo", { content: { layout } }).content.layout;
    assert.equal(JSON.stringify(layout), frozen, "undoing everything did not give the page back");
  } catch (error) {
    console.error(`Seed ${seed}, after ${done.join(", ")}:\n${JSON.stringify(editedText(layout))}`);
    throw error;
  }
}
