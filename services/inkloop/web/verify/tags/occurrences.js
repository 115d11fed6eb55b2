// Where names that were tagged once stand again without a tag. No I/O.

/** @import { Line } from "../../types.js" */
/** @import { Selected } from "../host.js" */
/** @typedef {{ kind: string, value: string }} Meaning What a tag says of its words. */
/** @typedef {Meaning & { spans: Selected[], words: string }} Occurrence */
/** @typedef {{ key: string, line: Line, span: Selected }} Token */

/** A word, or a sign that parts two names. Stops, hyphens and apostrophes may stand within one. */
const TOKEN = /[\p{L}\p{M}\p{N}]+|[,;:()]/gu;
const MOST_WORDS = 10;
const BROKEN = /[-¬⸗=]$/;

/** Without case and accents. @param {string} text */
export const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** @param {string} text */
export const keysOf = (text) => folded(text).match(TOKEN) ?? [];

/** The spellings to look for. */
export class Spellings {
  /** @type {Map<string, Meaning & { capital: boolean }>} */
  #known = new Map();
  #longest = 0;

  /** @param {Spellings} [more] Those that hold where these say nothing. */
  constructor(more) {
    this.more = more;
    this.#longest = more ? more.#longest : 0;
  }

  /** @param {string} key @returns {Meaning & { capital: boolean } | undefined} */
  #meaningOf(key) {
    return this.#known.get(key) ?? (this.more && this.more.#meaningOf(key));
  }

  /** A later meaning of the same words replaces an earlier. @param {string} words @param {Meaning} meaning */
  add(words, { kind, value }) {
    const keys = keysOf(words);
    if (!keys.length) return;
    this.#known.set(keys.join(""), { kind, value, capital: hasCapital(words) });
    // One more, since a word may be broken over two lines.
    this.#longest = Math.max(this.#longest, Math.min(keys.length, MOST_WORDS) + 1);
  }

  /** @param {Line[]} lines In reading order. @returns {Occurrence[]} */
  untaggedIn(lines) {
    const found = [];
    const tokens = this.#longest ? lines.flatMap(tokensOf) : [];
    for (let first = 0; first < tokens.length; first++) {
      for (let count = Math.min(this.#longest, tokens.length - first); count > 0; count--) {
        const run = tokens.slice(first, first + count);
        const meaning = this.#meaningOf(run.map((token) => token.key).join(""));
        if (!meaning || !isOnePassage(run)) continue;
        const occurrence = occurrenceOf(run, meaning);
        // The place Bath is not every bath.
        if (meaning.capital && count === 1 && !hasCapital(occurrence.words)) continue;
        if (!run.some((token) => isTagged(token, meaning.kind))) found.push(occurrence);
        first += count - 1;
        break;
      }
    }
    return found;
  }
}

/** @param {string} words */
const hasCapital = (words) => /\p{Lu}/u.test(words);

/** @param {Line} line @returns {Token[]} */
function tokensOf(line) {
  return [...line.text.matchAll(TOKEN)].map(({ 0: word, index }) => {
    const start = [...line.text.slice(0, index)].length;
    return { key: folded(word), line, span: { id: line.id, start, end: start + [...word].length } };
  });
}

/** A name goes on to the next line, but not into another cell or region. @param {Token[]} run */
function isOnePassage([{ line: first }, ...rest]) {
  return rest.every(
    ({ line }) => line.region === first.region && line.row === first.row && line.column === first.column,
  );
}

/** "Paris" in the person "Jean de Paris" is spoken for. @param {Token} token @param {string} kind */
function isTagged({ line, span }, kind) {
  const rivals = ["person", "place"].includes(kind) ? ["person", "place"] : [kind];
  return line.tags.some((tag) => rivals.includes(tag.kind) && tag.start < span.end && span.start < tag.end);
}

/** @param {Token[]} run @param {Meaning} meaning @returns {Occurrence} */
function occurrenceOf(run, { kind, value }) {
  const lines = [...new Set(run.map((token) => token.line))];
  const spans = lines.map((line, index) => ({
    id: line.id,
    start: index ? 0 : run[0].span.start,
    end: index < lines.length - 1 ? [...line.text].length : run[run.length - 1].span.end,
  }));
  const pieces = spans.map(({ start, end }, index) => [...lines[index].text].slice(start, end).join(""));
  return { kind, value, spans, words: joined(pieces) };
}

/** The words of a passage that runs over several lines. @param {string[]} pieces */
export function joined(pieces) {
  const glued = pieces.map((piece, index) => {
    if (index === pieces.length - 1) return piece;
    return BROKEN.test(piece) ? piece.slice(0, -1) : `${piece} `;
  });
  return glued.join("").replace(/\s+/g, " ").trim();
}
