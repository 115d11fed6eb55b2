// Deleted documents, removed pages and replaced scans, until they are restored or go for good.

import { getAll, post } from "../api.js";
import { h } from "../dom.js";
import { drawer } from "../screens/live.js";
import { action, ask, note, notify, row } from "../screens/parts.js";
import { counted, day, number } from "../screens/wording.js";

/** @typedef {Required<import("../types.js").Messages["TrashItem"]>} TrashItem */

export async function trash() {
  const list = h("div");
  const emptyAll = action("Empty the trash", () => askToErase("all that is in the trash", ""), { class: "danger" });
  const draw = drawer(list, (/** @type {TrashItem[]} */ items) =>
    items.length
      ? h("ul", { class: "panel documents" }, items.map(entry))
      : note("The trash is empty."),
  );

  async function refresh() {
    const items = await getAll("/trash", "items");
    emptyAll.hidden = !items.length;
    draw(items);
  }

  /** @param {TrashItem} item */
  function entry(item) {
    const page = `${item.is_scan ? "The earlier scan of page" : "Page"} ${number(item.page_number)}`;
    const name = item.page_number ? `${page} of “${item.title}”` : `“${item.title}”`;
    const verified = `${number(item.verified_pages)} of ${counted(item.pages, "page")} verified`;
    async function restore() {
      await post(`/trash/${item.id}/restore`);
      await refresh();
      notify(`${name} is back.`);
    }
    return h(
      "li",
      null,
      h(
        "div",
        null,
        h("h2", { dir: "auto" }, name),
        h("small", null, `Deleted by ${item.deleted_by}, and kept until ${day(item.expire_time)}`),
      ),
      h("small", { class: "standing" }, item.is_scan ? "The text stays with the page" : verified),
      row(
        action("Restore", restore, { "aria-label": `Restore ${name}` }),
        action("Delete for good", () => askToErase(name, item.id, item.is_scan), { "aria-label": `Delete ${name} for good` }),
      ),
    );
  }

  /** @param {string} what @param {string} id */
  function askToErase(what, id, isScan = false) {
    const body = `${isScan ? "The page and its text stay." : "Its scans and its verified text are removed."} This cannot be undone.`;
    ask({ title: `Delete ${what} for good?`, body, verb: "Delete for good", danger: true }, () =>
      post("/trash/empty", { item_id: id }).then(refresh),
    );
  }

  await refresh();
  const about = note("Deleted documents, removed pages and replaced scans stay here for 30 days. They are not searched, and teach nothing.");
  const heading = h("div", { class: "heading" }, h("h1", null, "Trash"), emptyAll);
  return { title: "Trash", content: [heading, h("div", { class: "stack" }, about, list)] };
}
