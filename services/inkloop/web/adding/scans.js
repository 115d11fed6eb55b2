// Finds the files among what was dropped or chosen. Only clutter is passed over: the server judges the rest by content.

import { compareKeys, naturalKey } from "./order.js";

/** @typedef {{ name: string, file: File }} Scan `name` is its path, from the folder that was given. */

const CLUTTER = /(^|\/)(\.[^/]*|thumbs\.db|desktop\.ini|__macosx)(\/|$)/i;
const FILE_BYTES = 4 * 1024 ** 3;
const SAMPLE_BYTES = 65536;

/** @param {Iterable<File>} files */
export const named = (files) => [...files].map((file) => ({ name: file.webkitRelativePath || file.name, file }));

/**
 * @param {DataTransfer} transfer
 * @returns {Promise<Scan[]>}
 */
export async function dropped(transfer) {
  // The browser empties `transfer` as soon as the event is over, so everything is taken out before any wait.
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const found = items.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? walk(entry) : named(file ? [file] : []);
  });
  return (await Promise.all(found)).flat();
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Scan[]>}
 */
async function walk(entry) {
  const name = entry.fullPath.slice(1);
  if (CLUTTER.test(name)) return [];
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) =>
      /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject),
    );
    return [{ name, file }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} A folder is given a hundred entries at a time. */
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return found;
    found.push(...(await Promise.all(entries.map(walk))).flat());
  }
}

/** @param {Scan[]} given */
export function sift(given) {
  const [scans, leftOut] = [/** @type {Scan[]} */ ([]), /** @type {string[]} */ ([])];
  for (const { name, file } of given.filter((scan) => !CLUTTER.test(scan.name))) {
    if (file.size > FILE_BYTES) leftOut.push(`${name}: larger than 4 GB`);
    else scans.push({ name, file });
  }
  return { scans, leftOut };
}

/**
 * Files are kept in sets, within which names differ. A choice that holds another file of a name that is taken, such as
 * a second folder's IMG_0001.jpg, begins a new set, so its pages stay together. A file that is chosen again counts once.
 * @param {Map<string, File>[]} sets
 * @param {Scan[]} chosen
 */
export async function withScans(sets, chosen) {
  const fresh = [];
  for (const scan of chosen) {
    const namesakes = sets.flatMap((set) => set.get(scan.name) ?? []);
    if (!(await Promise.all(namesakes.map((file) => isSame(file, scan.file)))).includes(true)) fresh.push(scan);
  }
  const all = sets.map((set) => new Map(set));
  const isTaken = fresh.some(({ name }) => all.at(-1)?.has(name));
  const start = isTaken ? all.length : Math.max(all.length - 1, 0);
  for (const { name, file } of fresh) {
    let index = start;
    while (all[index]?.has(name)) index++;
    (all[index] ??= new Map()).set(name, file);
  }
  return all;
}

/** By their size, and their bytes at the start, the middle and the end. @param {File} one @param {File} other */
async function isSame(one, other) {
  if (one.size !== other.size) return false;
  const starts = [0, Math.floor(one.size / 2), Math.max(one.size - SAMPLE_BYTES, 0)];
  const sample = async (/** @type {File} */ file) =>
    new Uint8Array(await new Blob(starts.map((start) => file.slice(start, start + SAMPLE_BYTES))).arrayBuffer());
  const [ours, theirs] = await Promise.all([sample(one), sample(other)]);
  return ours.every((byte, index) => byte === theirs[index]);
}

/** Set by set. The names of each later one get a folder that no other name has. @param {Map<string, File>[]} sets */
export function inOrder(sets) {
  const taken = new Set([...(sets[0]?.keys() ?? [])].map((name) => name.split("/")[0]));
  let folder = 1;
  return sets.flatMap((set, index) => {
    if (index) while (taken.has(`set ${++folder}`));
    return [...set]
      .map(([name, file]) => ({ key: naturalKey(name), scan: { name: index ? `set ${folder}/${name}` : name, file } }))
      .sort((one, other) => compareKeys(one.key, other.key))
      .map(({ scan }) => scan);
  });
}
