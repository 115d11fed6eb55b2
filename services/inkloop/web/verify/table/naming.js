// Makes the columns that a person gives on one page those of the whole document.

import { ApiError, post, whoAmI } from "../../api.js";
import { Shelf } from "../state/storage.js";
import { isUnnamed, unnamed } from "./columns.js";

/** @import { Host } from "../host.js" */
/** @import { Region } from "../layout/layout.js" */
/** @typedef {{ names: string[], renames: Record<string, string> }} Naming */

const RETRY_MS = 3000;

export class DocumentColumns {
  /** Settles when nothing is on its way, or the server cannot be reached. */
  sent = Promise.resolve();
  #timer = 0;
  /** Pages that were fetched before a renaming still have the old name. @type {Map<string, string>} */
  #renamed = new Map();

  /** @param {Host} host */
  constructor(host) {
    this.host = host;
    /** What has not arrived yet outlasts the tab. @type {Promise<Shelf<Naming[]> | undefined>} */
    this.shelf = whoAmI().then((me) => me && new Shelf(me, host.page.document_id, "columns"));
    host.signal.addEventListener("abort", () => clearTimeout(this.#timer));
    if (!host.readOnly) this.#send([]);
  }

  /** A page that was read before the document's columns were named shows those. @param {Region} table @param {number} count */
  namesOf(table, count) {
    const own = Array.from({ length: count }, (_, index) => table.columns[index]?.name ?? unnamed(index));
    const renamed = own.map((name) => this.#renamed.get(name) ?? name);
    const names = new Set(renamed).size === count ? renamed : own;
    const { columns } = this.host.guide;
    return columns.length === count && names.every(isUnnamed) ? columns : names;
  }

  /** @param {string[]} before The page's columns. @param {string[]} after */
  follow(before, after) {
    const isRenaming = before.length === after.length;
    const pairs = isRenaming ? before.map((name, index) => [name, after[index]]) : [];
    const renames = Object.fromEntries(pairs.filter(([name]) => !after.includes(name)));
    for (const [name, now] of this.#renamed) if (Object.hasOwn(renames, now)) this.#renamed.set(name, renames[now]);
    for (const [name, now] of Object.entries(renames)) this.#renamed.set(name, now);
    for (const name of after) this.#renamed.delete(name);
    this.#send([{ names: after, renames }]);
  }

  /** @param {Naming[]} more */
  #send(more) {
    clearTimeout(this.#timer);
    const kept = this.shelf.then(
      (shelf) => more.length && shelf?.set("unsent", [...(shelf.get("unsent") ?? []), ...more]),
    );
    this.sent = Promise.all([this.sent, kept]).then(() => this.#sendAll());
  }

  async #sendAll() {
    const { host } = this;
    const shelf = await this.shelf;
    if (!shelf?.get("unsent")) return;
    for (let next; (next = shelf.get("unsent")?.[0]);) {
      try {
        await post(`${host.path}/columns`, next);
      } catch (error) {
        if (error instanceof ApiError && error.status >= 400 && error.status < 500) {
          host.say(`The document keeps its columns. ${error.message}`);
        } else {
          // The header says that there is no connection.
          clearTimeout(this.#timer);
          if (!host.signal.aborted) this.#timer = window.setTimeout(() => this.#send([]), RETRY_MS);
          return;
        }
      }
      shelf.set("unsent", shelf.get("unsent")?.slice(1) ?? []);
    }
    shelf.delete("unsent");
    await host.reloadGuide().catch(() => {}); // the page's own names serve meanwhile
  }
}
