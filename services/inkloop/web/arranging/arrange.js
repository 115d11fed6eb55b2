// The Pages screen: turning, moving, splitting, replacing and removing pages.

import { get, post } from "../api.js";
import { h } from "../dom.js";
import { navigate } from "../router.js";
import { askToReplace } from "../adding/mending.js";
import { askToMove, askToSplit } from "./arrange-dialogs.js";
import { addLink, documentHeading } from "../documents/document-parts.js";
import { keepFresh } from "../screens/live.js";
import { PageGrid } from "./page-grid.js";
import { action, ask, notify, notifyFailure, row } from "../screens/parts.js";
import { isOwner, mayVerify } from "../screens/roles.js";
import { counted, number, runName } from "../screens/wording.js";

/** @import { Document, Page } from "../types.js" */

const SCROLL_REST_MS = 60;

/** @param {import("../screens/index.js").Visit} visit */
export async function arrange({ me, documentId, signal }) {
  const path = `/documents/${documentId}`;
  /** @type {Document} */
  let doc = await get(path);
  let [resting, changes, stopped] = [0, 0, false];
  let queue = Promise.resolve();

  const onOpen = (/** @type {number} */ at) => navigate(`${path}/pages/${grid.pages.get(at)?.id ?? at}`);
  const grid = new PageGrid({ onView, onOpen, onMove: isOwner(me) ? moveBy : undefined }, signal);
  grid.count = doc.pages;
  const status = h("span", { role: "status" });
  const stop = h("button", { hidden: true, onclick: () => (stopped = true) }, "Stop");

  function onView() {
    if (stop.hidden) status.textContent = `${runName(grid.run)} of ${number(grid.count)}`;
    clearTimeout(resting);
    resting = setTimeout(() => load().catch(notifyFailure), SCROLL_REST_MS);
  }

  async function load() {
    const asked = changes;
    const pages = await listed(path, grid.range);
    if (asked !== changes) return;
    for (const page of pages) grid.pages.set(page.number, page);
    grid.draw();
  }

  async function refresh() {
    const asked = changes;
    const fresh = await get(path);
    if (asked !== changes) return;
    if (fresh.generation !== doc.generation) grid.pages.clear();
    [doc, grid.count] = [fresh, fresh.pages];
    await load();
  }

  /**
   * One after another, since each needs the numbers and images that the last one left.
   * @param {() => Promise<void>} work
   */
  function change(work) {
    queue = queue.then(async () => {
      await work().catch(notifyFailure);
      changes++;
      await refresh().catch(notifyFailure);
      onView();
    });
  }

  /** As the person saw them, so that the server refuses one that has changed since. @param {number[]} run */
  async function seen(run) {
    const shown = new Map(grid.pages);
    return (await listed(path, run)).map((page) => shown.get(page.number) ?? page);
  }

  /** @param {Page[]} pages @param {string} call @param {object} fields @param {string} done */
  async function editEach(pages, call, fields, done) {
    let count = 0;
    [stopped, stop.hidden] = [false, pages.length < 2];
    try {
      for (const { id, image_hash } of pages.filter((page) => page.image_hash)) {
        if (stopped || signal.aborted) break;
        if (!stop.hidden) status.textContent = `${number(count)} of ${counted(pages.length, "page")} ${done}`;
        await post(`${path}/pages/${id}/${call}`, { ...fields, image_hash });
        count++;
      }
    } finally {
      stop.hidden = true;
    }
    notify(`${counted(count, "page")} ${done}.`);
  }

  /** @param {number} degrees */
  function rotate(degrees) {
    const { run } = grid;
    change(async () => editEach(await seen(run), "rotate", { degrees }, "turned"));
  }

  async function split() {
    await queue;
    const pages = await seen(grid.run);
    askToSplit(pages, (fields) => change(() => editEach(pages, "split", fields, "split")));
  }

  /** Each spread once, though both of its halves are selected. */
  function undoSplit() {
    const { run } = grid;
    change(async () => {
      const halves = (await seen(run)).filter((page) => page.spread_id);
      const spreads = new Map(halves.map((page) => [page.spread_id, page]));
      if (!spreads.size) throw new Error("No selected page is half of a split that can be undone.");
      await editEach([...spreads.values()], "undo-split", {}, "joined again");
      grid.select(Math.min(run[0], grid.count - spreads.size));
    });
  }

  async function replace() {
    await queue;
    if (grid.run[0] !== grid.run[1]) throw new Error("Select the one page whose scan is to be replaced.");
    const [page] = await seen(grid.run);
    askToReplace(page, () => change(async () => grid.pages.clear()));
  }

  async function askToRemove() {
    await queue;
    const { run } = grid;
    const ids = (await seen(run)).map((page) => page.id);
    const body = "The pages after it move up. You can restore it from the trash for 30 days, with its text.";
    ask({ title: `Remove ${runName(run).toLowerCase()}?`, body, verb: "Move to the trash", danger: true }, async () =>
      change(async () => {
        for (let end = ids.length; end > 0; end -= 200) {
          await post(`${path}/remove-pages`, { pages: ids.slice(Math.max(end - 200, 0), end) });
        }
        grid.select(Math.min(run[0], grid.count - ids.length));
        notify(`${counted(ids.length, "page")} moved to the trash.`);
      }),
    );
  }

  /** @param {number[]} run @param {number} to */
  async function move([first, last], to) {
    if (to === first) return;
    await post(`${path}/pages/${grid.pages.get(first)?.id ?? first}/move`, { count: last - first + 1, to });
    grid.select(to, to + last - first);
    notify(`${runName([first, last])} moved to ${number(to)}.`);
  }

  /** By a distance, so that keys pressed in quick succession add up. @param {number} places */
  function moveBy(places) {
    change(() => {
      const [first, last] = grid.run;
      return move(grid.run, Math.max(1, Math.min(first + places, grid.count - (last - first))));
    });
  }

  const goTo = h("input", { type: "number", min: 1, placeholder: "Go to page", "aria-label": "Go to page" });
  goTo.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !Number.isInteger(goTo.valueAsNumber)) return;
    grid.select(goTo.valueAsNumber);
    grid.element.focus();
    goTo.value = "";
  });
  const turning = [
    action("Rotate left", () => rotate(270)),
    action("Rotate right", () => rotate(90)),
    action("Rotate 180°", () => rotate(180)),
  ];
  const ordering = [
    action("Move", () => askToMove(grid.run, grid.count, (run, to) => change(() => move(run, to)))),
    action("Split", split),
    action("Undo split", undoSplit),
    action("Replace scan", replace),
    action("Remove", askToRemove),
    action("Insert before", () => navigate(`${path}/add?at=${grid.run[0]}`)),
    addLink(doc),
  ];
  const buttons = row(mayVerify(me) && turning, isOwner(me) && ordering);
  const tools = h("div", { class: "row page-tools" }, goTo, status, stop, buttons);
  const moving = isOwner(me) ? " Drag it, or move it with Ctrl and the arrow keys." : "";
  const hint = h("small", null, `Shift selects a run of pages.${moving} Enter or a double click opens a page.`);
  keepFresh(signal, refresh, () => doc.splitting);
  signal.addEventListener("abort", () => clearTimeout(resting));
  const content = [...documentHeading(doc, me), h("div", { class: "stack" }, tools, grid.element, hint)];
  return { title: `Pages · ${doc.title}`, content };
}

/**
 * @param {string} path of the document
 * @param {number[]} run
 */
async function listed(path, [first, last]) {
  /** @type {Page[]} */
  const pages = [];
  for (let token = String(first - 1); token && Number(token) < last; ) {
    const size = Math.min(200, last - Number(token));
    const part = await get(`${path}/pages`, { brief: true, page_token: token, page_size: size });
    pages.push(...part.pages);
    token = part.next_page_token;
  }
  return pages;
}
