// What two lists of words have in common.

/** @typedef {{ tag: "del" | "ins" | "span", text: string }} Change */

const LARGEST_TABLE = 4_000_000;

/** Where to halve two long texts: at a piece near the middle that each has once. @param {string[]} a @param {string[]} b */
function middleOf(a, b) {
  const [inA, inB] = [a, b].map((pieces) => {
    const places = new Map();
    pieces.forEach((piece, index) => places.set(piece, places.has(piece) ? -1 : index));
    return places;
  });
  const anchors = [...inA].flatMap(([piece, i]) => (i > 0 && inB.get(piece) > 0 ? [[i, inB.get(piece)]] : []));
  const offCentre = (/** @type {number[]} */ [i, j]) => Math.abs(i / a.length - 0.5) + Math.abs(j / b.length - 0.5);
  const [best] = anchors.filter((anchor) => offCentre(anchor) < 0.5).sort((x, y) => offCentre(x) - offCentre(y));
  return best ?? [a.length >> 1, b.length >> 1];
}

/** @param {string[]} a @param {string[]} b @returns {Change[]} One for each piece. */
export function compared(a, b) {
  const width = b.length + 1;
  if (a.length * width > LARGEST_TABLE) {
    const [i, j] = middleOf(a, b);
    return [...compared(a.slice(0, i), b.slice(0, j)), ...compared(a.slice(i), b.slice(j))];
  }
  // common[i * width + j] is the longest common subsequence of a from i and b from j.
  const common = new Uint16Array((a.length + 1) * width);
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      const at = i * width + j;
      common[at] = a[i] === b[j] ? common[at + width + 1] + 1 : Math.max(common[at + width], common[at + 1]);
    }
  }
  /** @type {Change[]} */
  const found = [];
  for (let [i, j] = [0, 0]; i < a.length || j < b.length;) {
    const removed = j === b.length || (i < a.length && common[(i + 1) * width + j] >= common[i * width + j + 1]);
    const tag = a[i] === b[j] ? "span" : removed ? "del" : "ins";
    found.push({ tag, text: tag === "ins" ? b[j] : a[i] });
    if (tag !== "ins") i++;
    if (tag !== "del") j++;
  }
  return found;
}
