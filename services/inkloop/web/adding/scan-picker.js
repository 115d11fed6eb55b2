// Where files and folders are dropped or chosen, and the list of what will be sent.

import { fill, h } from "../dom.js";
import { note, notifyFailure, row } from "../screens/parts.js";
import { dropped, inOrder, named, sift, withScans } from "./scans.js";
import { counted, number, size } from "../screens/wording.js";

/** @import { Scan } from "./scans.js" */

const NAMES_SHOWN = 200;

/**
 * @param {(scans: Scan[]) => void} changed
 * @param {AbortSignal} signal
 */
export function scanPicker(changed, signal) {
  /** @type {Map<string, File>[]} */
  let sets = [];
  let adding = Promise.resolve(); // one choice after another
  /** @type {Scan[]} */
  let scans = [];
  /** @type {string[]} */
  let leftOut = [];
  const chosen = h("div", { class: "stack" });
  const summary = h("strong", { role: "status" });
  const chooseFiles = picker("Choose files", { multiple: true }, add);
  const clear = h("button", { type: "button", class: "quiet", hidden: true, onclick: removeAll }, "Remove all");
  const zone = h(
    "div",
    { class: "drop-zone stack" },
    h("h2", null, "Drop files or folders here"),
    note("PDF, JPEG, PNG, WebP, TIFF, JPEG 2000, HEIC, ZIP or a IIIF manifest, with any transcriptions."),
    note("Pages follow the order of the files’ names: 2 before 10, 1r before 1v."),
    row(chooseFiles, picker("Choose a folder", { webkitdirectory: true }, add)),
  );

  /** @param {Scan[]} given */
  async function add(given) {
    const sifted = sift(given);
    adding = adding.then(async () => void (sets = await withScans(sets, sifted.scans))).catch(notifyFailure);
    await adding;
    scans = inOrder(sets);
    leftOut = [...new Set([...leftOut, ...sifted.leftOut])];
    show();
    if (!scans.length) summary.textContent = "No files were found there.";
  }

  function removeAll() {
    [sets, scans, leftOut] = [[], [], []];
    show();
    chooseFiles[0].focus();
  }

  function show() {
    const bytes = scans.reduce((sum, scan) => sum + scan.file.size, 0);
    summary.textContent = scans.length ? `${counted(scans.length, "file")}, ${size(bytes)}` : "";
    clear.hidden = !scans.length && !leftOut.length;
    const names = scans.slice(0, NAMES_SHOWN).map((scan) => scan.name);
    if (scans.length > NAMES_SHOWN) names.push(`and ${number(scans.length - NAMES_SHOWN)} more`);
    fill(
      chosen,
      scans.length > 0 && nameList("Files to send", names),
      leftOut.length > 0 && [h("strong", { class: "tone-warn" }, "Left out"), nameList("Left out", leftOut)],
    );
    changed(scans);
  }

  acceptDrops(zone, add, signal);
  return h("div", { class: "stack" }, zone, h("div", { class: "row apart" }, summary, clear), chosen);
}

/**
 * @param {string} label
 * @param {import("../dom.js").Props} props
 * @param {(given: Scan[]) => Promise<void>} add
 */
function picker(label, props, add) {
  const input = h("input", { type: "file", hidden: true, ...props });
  input.addEventListener("change", () => {
    add(named(input.files ?? [])).catch(notifyFailure);
    input.value = ""; // or choosing the same files again would do nothing
  });
  return [h("button", { type: "button", onclick: () => input.click() }, label), input];
}

/**
 * The whole window takes a drop, because one that missed the zone would open the file in place of the app.
 * @param {HTMLElement} zone
 * @param {(given: Scan[]) => Promise<void>} add
 * @param {AbortSignal} signal
 */
function acceptDrops(zone, add, signal) {
  /** @param {DragEvent} event */
  function follow(event) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.toggle("hovered", event.type === "dragover");
    if (event.type === "drop") dropped(event.dataTransfer).then(add).catch(notifyFailure);
  }
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"]))
    addEventListener(type, follow, { signal });
}

/**
 * @param {string} label
 * @param {string[]} names
 */
function nameList(label, names) {
  return h(
    "ul",
    { class: "file-names", tabIndex: 0, "aria-label": label },
    names.map((name) => h("li", null, name)),
  );
}
