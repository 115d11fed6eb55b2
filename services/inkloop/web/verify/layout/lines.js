// Typing in a line, cutting it and joining two. Offsets are UTF-16 units.

import { newId, newLine } from "./layout.js";
import { Axes, cutShape, joinShapes } from "./shapes.js";
import { cutTags, joinTags, tagsAfterTyping, toPoints } from "./tags.js";
import { placedWords, runsBackwards, shareAt, wordsWithin } from "./words.js";

/** @import { Line, Place } from "./layout.js" */
/** @import { Shape } from "./shapes.js" */
/** @typedef {NonNullable<Line["pieces"]>} Pieces */

const LEAST_SHARE = 0.02;
const NOWHERE = { polygon: [], baseline: [], words: [], cutFrom: undefined };

/** @param {Line} line @param {number} from @param {number} to @param {string} typed @returns {Line} */
export function retyped(line, from, to, typed) {
  if (from === to && !typed) return line;
  const { text, tags, marks, pieces } = line;
  const growth = typed.length - (to - from);
  return {
    ...line,
    text: text.slice(0, from) + typed + text.slice(to),
    words: placedWords(line),
    tags: tagsAfterTyping(tags, toPoints(text, from), toPoints(text, to), typed),
    marks: marks?.flatMap((mark) => {
      if (mark.start >= to) return { ...mark, start: mark.start + growth };
      return mark.start + mark.word.length <= from ? mark : [];
    }),
    pieces: pieces?.map(({ at, place }, index) => {
      const stays = !index || at < from || (at === from && from < to);
      return { at: stays ? at : Math.max(at, to) + growth, place };
    }),
  };
}

/** With an outline that a person gave. @param {Line} line @param {Shape} shape @returns {Line} */
export function reshaped(line, { polygon, baseline }) {
  return { ...line, ...NOWHERE, polygon, baseline, pieces: undefined, drawn: true };
}

/**
 * Where nothing is written on one side of the cut, the other side is still the whole line.
 * @param {Line} line @param {number} at
 * @param {Line[]} others The page's other lines.
 * @param {number} [share] Where on the baseline, if a person said so.
 * @returns {[Line, Line]}
 */
export function cut(line, at, others, share) {
  const { text, region, row, column, marks = [] } = line;
  const tags = cutTags(line.tags, toPoints(text, at));
  const before = { text: text.slice(0, at), tags: tags[0], marks: marks.filter((mark) => mark.start < at) };
  const later = marks.filter((mark) => mark.start >= at).map((mark) => ({ ...mark, start: mark.start - at }));
  const after = { text: text.slice(at), tags: tags[1], marks: later };
  if (share === undefined && !after.text.trim())
    return [{ ...retyped(line, at, text.length, ""), ...before }, newLine({ ...after, region, row, column })];
  if (share === undefined && !before.text.trim())
    return [newLine({ ...before, region, row, column }), { ...retyped(line, 0, at, ""), ...after }];
  const [first, second] = cutPieces(line, at, share);
  return [lineOf({ ...line, ...before }, first, others), lineOf({ ...line, ...after }, second, others)];
}

/**
 * A line whose text has been deleted goes, with its place.
 * @param {Line} first @param {Line} second @param {Line[]} others
 * @returns {Line}
 */
export function joined(first, second, others) {
  if (!second.text.trim()) return retyped(first, first.text.length, first.text.length, second.text);
  if (!first.text.trim()) return retyped(second, 0, 0, first.text);
  const at = first.text.length;
  const marks = [...(first.marks ?? []), ...(second.marks ?? []).map((mark) => ({ ...mark, start: mark.start + at }))];
  const tags = joinTags(first.tags, second.tags, toPoints(first.text));
  const pieces = [...piecesOf(first), ...piecesOf(second).map((piece) => ({ ...piece, at: piece.at + at }))];
  return lineOf({ ...first, text: first.text + second.text, tags, marks }, pieces, others);
}

/** @param {Line} line @returns {Pieces} */
function piecesOf({ pieces, id, region, label, polygon, baseline, words, cutFrom }) {
  return pieces ?? [{ at: 0, place: { id, region, label, polygon, baseline, words, cutFrom } }];
}

/** @param {Line} line @param {Pieces} pieces @param {Line[]} others @returns {Line} */
function lineOf(line, pieces, others) {
  const places = pieces.map((piece) => piece.place);
  const backwards = runsBackwards(line.text, places[0].words);
  const around = pieces.length > 1 ? others.flatMap((other) => piecesOf(other).map((piece) => piece.place)) : [];
  const place = places.reduce((first, second) => joinPlaces(first, second, backwards, around));
  const isOne = pieces.length === 1 || (pieces.length === 2 && places[0].cutFrom?.rest === keyOf(places[1]));
  return {
    ...line,
    cutFrom: undefined,
    ...place,
    pieces: isOne ? undefined : pieces,
    given: undefined,
    written: undefined,
  };
}

/** @param {Line} line @param {number} offset @param {number} [share] @returns {[Pieces, Pieces]} */
function cutPieces(line, offset, share) {
  const pieces = piecesOf(share === undefined ? line : { ...line, pieces: undefined });
  const isHere = (/** @type {number} */ at) => !line.text.substring(at, offset).trim(); // in either order
  /** @param {Pieces} rest */
  const rebased = (rest) => rest.map(({ at, place }, index) => ({ at: index && Math.max(0, at - offset), place }));
  const seam = pieces.findIndex(({ at }, index) => index && isHere(at));
  if (seam > 0) return [pieces.slice(0, seam), rebased(pieces.slice(seam))];
  const index = pieces.findLastIndex(({ at }) => at <= offset);
  const { at, place } = pieces[index];
  const text = line.text.slice(at, pieces[index + 1]?.at);
  const where = share ?? shareAt(text, place.words, offset - at);
  const backwards = runsBackwards(text, place.words);
  const [first, second] =
    (share === undefined && besideInk(place, where, backwards)) || cutPlace(place, where, backwards);
  return [
    [...pieces.slice(0, index), { at, place: first }],
    rebased([{ at: offset, place: second }, ...pieces.slice(index + 1)]),
  ];
}

/** Words that were typed on before or after all that is written are not on the page there. @param {Place} whole @param {number} share @param {boolean} backwards */
function besideInk(whole, share, backwards) {
  const ends = whole.words.flatMap(({ start, end }) => (start === undefined || end === undefined ? [] : [start, end]));
  const isLeft = share <= Math.min(...ends);
  if (!ends.length || (!isLeft && share < Math.max(...ends))) return undefined;
  const nowhere = { ...whole, ...NOWHERE, id: newId("line") };
  const [first, second] = isLeft === backwards ? [whole, nowhere] : [nowhere, whole];
  return [{ ...first, cutFrom: { whole, rest: keyOf(second) } }, second];
}

/** In the order of the text. @param {Place} whole @param {number} wanted @param {boolean} backwards @returns {Place[]} */
function cutPlace(whole, wanted, backwards) {
  const share = Math.max(LEAST_SHARE, Math.min(wanted, 1 - LEAST_SHARE));
  const shapes = cutShape(whole, share);
  const parts = [
    { ...shapes[0], words: wordsWithin(whole.words, 0, share) },
    { ...shapes[1], words: wordsWithin(whole.words, share, 1) },
  ];
  const [first, second] = backwards ? parts.reverse() : parts;
  const rest = { ...whole, ...second, id: newId("line"), cutFrom: undefined };
  return [{ ...whole, ...first, cutFrom: { whole, rest: keyOf(rest) } }, rest];
}

/** @param {Place} place */
const keyOf = ({ id, polygon }) => JSON.stringify([id, polygon]);

/** @param {Place} first @param {Place} second @param {boolean} backwards @param {Shape[]} others @returns {Place} */
function joinPlaces(first, second, backwards, others) {
  if (first.cutFrom?.rest === keyOf(second)) return { ...first.cutFrom.whole, region: first.region };
  const [left, right] = backwards ? [second, first] : [first, second];
  const shape = joinShapes(left, right, others);
  if (!shape?.polygon.length) return { ...first, ...NOWHERE };
  const { length } = new Axes(shape);
  const leftWords = wordsWithin(left.words, 0, length / new Axes(left).length);
  const rightWords = wordsWithin(right.words, 1 - length / new Axes(right).length, 1);
  const words = backwards ? [...rightWords, ...leftWords] : [...leftWords, ...rightWords];
  return { ...first, ...shape, words, cutFrom: undefined };
}
