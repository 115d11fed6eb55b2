// The natural order of files' names, as the server has it in `core/files.py`: 2 before 10, folder by folder.

/** @typedef {string | bigint | Key[]} Key */

/** @param {string} name @returns {Key} */
export function naturalKey(name) {
  const parts = name.replace(/(?<=[^/])\.[^./]+$/, "").split("/");
  return [parts.map(runsOf), name];
}

/** Text and numbers in turn, beginning with text. @param {string} part */
function runsOf(part) {
  const runs = part.normalize("NFD").toUpperCase().toLowerCase().replaceAll("ς", "σ").split(/(\d+)/);
  if (runs.at(-1) === "") runs.pop();
  return runs.map((run, index) => (index % 2 ? BigInt(run) : run));
}

/** @param {Key} one @param {Key} other @returns {number} */
export function compareKeys(one, other) {
  if (!Array.isArray(one) || !Array.isArray(other)) return one < other ? -1 : Number(one > other);
  for (let index = 0; index < Math.min(one.length, other.length); index++) {
    const order = compareKeys(one[index], other[index]);
    if (order) return order;
  }
  return one.length - other.length;
}
