// Finds the files among what was dropped or chosen. Only clutter is passed over: the server judges the rest by content.

/** @typedef {{ name: string, file: File }} Scan `name` is its path, from the folder that was given. */

const CLUTTER = /(^|\/)(\.[^/]*|thumbs\.db|desktop\.ini|__macosx)(\/|$)/i;
const FILE_BYTES = 4 * 1024 ** 3;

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
