// Deleted documents and removed pages, until they are restored or go for good.

import { getAll, post } from "../api.js";
import { h } from "../dom.js";
import { drawer } from "../screens/live.js";
import { action, ask, note, notify, row, table } from "../screens/parts.js";
import { counted, day, number } from "../screens/wording.js";

/** @typedef {Required<import("../types.js").Messages["TrashItem"]>} TrashItem */

export async function trash() {
  const list = h("div");
  const emptyAll = action("Empty the trash", () => askToErase("all that is in the trash", ""), { class: "danger" });
  const draw = drawer(list, (/** @type {TrashItem[]} */ items) =>
    items.length
      ? h("div", { class: "panel" }, table(["What", "Verified", "Deleted by", "Kept until", ""], items.map(cells)))
      : note("The trash is empty."),
  );

  async function refresh() {
    const items = await getAll("/trash", "items");
    emptyAll.hidden = !items.length;
    draw(items);
  }

  /** @param {TrashItem} item */
  function cells(item) {
    const name = item.page_number ? `Page ${number(item.page_number)} of “${item.title}”` : `“${item.title}”`;
    async function restore() {
      await post(`/trash/${item.id}/restore`);
      await refresh();
      notify(`${name} is back.`);
    }
    return [
      h("bdi", null, name),
      `${number(item.verified_pages)} of ${counted(item.pages, "page")}`,
      item.deleted_by,
      day(item.expire_time),
      row(
        action("Restore", restore, { "aria-label": `Restore ${name}` }),
        action("Delete for good", () => askToErase(name, item.id), { "aria-label": `Delete ${name} for good` }),
      ),
    ];
  }

  /** @param {string} what @param {string} id */
  function askToErase(what, id) {
    const body = "Its scans and its verified text are removed. This cannot be undone.";
    ask({ title: `Delete ${what} for good?`, body, verb: "Delete for good", danger: true }, () =>
      post("/trash/empty", { item_id: id }).then(refresh),
    );
  }

  await refresh();
  const about = note("Deleted documents and removed pages stay here for 30 days. They are not searched, and teach nothing.");
  const heading = h("div", { class: "heading" }, h("h1", null, "Trash"), emptyAll);
  return { title: "Trash", content: [heading, h("div", { class: "stack" }, about, list)] };
}
