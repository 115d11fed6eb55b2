// Numbers, money, times and names as people read them.

/** @param {number} value */
export const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 1 });

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} usd A page can cost a fraction of a cent. */
export function dollars(usd) {
  const maximumFractionDigits = usd < 0.1 ? 4 : 2;
  return usd.toLocaleString("en", { style: "currency", currency: "USD", maximumFractionDigits });
}

/** @param {number | undefined} seconds */
export function duration(seconds) {
  if (seconds === undefined) return "–";
  if (seconds < 90) return `${number(seconds < 10 ? seconds : Math.round(seconds))} s`;
  return seconds < 90 * 60 ? `${Math.round(seconds / 60)} min` : `${number(seconds / 3600)} h`;
}

/** @param {number} bytes */
export function size(bytes) {
  if (bytes < 1e6) return `${Math.ceil(bytes / 1e3)} kB`;
  return bytes < 1e9 ? `${number(bytes / 1e6)} MB` : `${number(bytes / 1e9)} GB`;
}

/** @param {string} timestamp */
export const day = (timestamp) => new Date(timestamp).toLocaleDateString("en-GB", { dateStyle: "medium" });

/** @param {{ number: number, label: string }} page */
export const pageName = (page) => `Page ${page.number}${page.label ? ` (${page.label})` : ""}`;

/** @param {number[]} run Its first and last page. */
export const runName = ([first, last]) =>
  first === last ? `Page ${number(first)}` : `Pages ${number(first)} to ${number(last)}`;
