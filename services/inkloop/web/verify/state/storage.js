// One person's unsent work in one document, kept in the browser.

/** @import { Caller } from "../../types.js" */

/** @type {Map<string, string>} What localStorage refused. It lasts as long as the tab. */
const overflow = new Map();

addEventListener("beforeunload", (event) => {
  if (overflow.size) event.preventDefault();
});

export const storageIsFull = () => overflow.size > 0;

/**
 * Each value has a key of its own, so two tabs never write over each other's list.
 * @template Value
 */
export class Shelf {
  /** @param {Caller} me @param {string} documentId @param {string} kind */
  constructor(me, documentId, kind) {
    this.prefix = `${["inkloop", me.workspace, me.name, documentId, kind].map(encodeURIComponent).join("/")}/`;
  }

  /** As JSON. @param {string} name */
  stored(name) {
    return overflow.get(this.prefix + name) ?? localStorage.getItem(this.prefix + name) ?? undefined;
  }

  /** @param {string} name @returns {Value | undefined} */
  get(name) {
    const stored = this.stored(name);
    return stored ? JSON.parse(stored) : undefined;
  }

  /** Gives it as it is stored. @param {string} name @param {Value} value */
  set(name, value) {
    const [key, stored] = [this.prefix + name, JSON.stringify(value)];
    try {
      localStorage.setItem(key, stored);
      overflow.delete(key);
    } catch {
      overflow.set(key, stored);
    }
    return stored;
  }

  /** @param {(name: string) => void} onChange Called when another tab sets or deletes a value. */
  watch(onChange) {
    addEventListener("storage", ({ key }) => key?.startsWith(this.prefix) && onChange(key.slice(this.prefix.length)));
  }

  /** @param {string} name */
  delete(name) {
    overflow.delete(this.prefix + name);
    localStorage.removeItem(this.prefix + name);
  }

  /** In the order of their names. */
  values() {
    const keys = new Set([...Object.keys(localStorage), ...overflow.keys()]);
    const own = [...keys].filter((key) => key.startsWith(this.prefix)).sort();
    return own.flatMap((key) => this.get(key.slice(this.prefix.length)) ?? []);
  }
}
