// Sends files to a document, with progress. After a failure it goes on from the files that have not arrived.

import { post, remove } from "../api.js";
import { h } from "../dom.js";
import { messageOf } from "../forms.js";
import { UNREACHABLE } from "../http.js";
import { action, notifyFailure, openDialog } from "../screens/parts.js";
import { counted, size } from "../screens/wording.js";

/** @import { Upload } from "../types.js" */
/** @import { Scan } from "./scans.js" */
/** @import { Batch } from "./sources.js" */

// A signed URL lasts an hour, so only the files that are about to be sent get one.
const FILES_AT_ONCE = 4;

/**
 * @param {string} documentId
 * @param {Batch} batch
 * @param {{ isNew: boolean, done: () => void }} options Cancelling removes a new document.
 */
export function upload(documentId, { scans, addresses, password, choices }, { isNew, done }) {
  const path = `/documents/${documentId}`;
  const total = scans.reduce((sum, scan) => sum + scan.file.size, 0);
  /** @type {Set<Scan>} */
  const arrived = new Set();
  /** @type {Map<Scan, number>} */
  const sentBytes = new Map();
  const ended = new AbortController();
  let announced = false;

  const bar = h("progress", { max: total || 1, value: 0, "aria-label": "Sent so far" });
  const figures = h("p", { class: "muted" });
  const problem = h("p", { class: "problem", role: "alert" });
  const again = action("Try again", attempt, { class: "primary", hidden: true });
  const cancel = h("button", { onclick: () => dialog.close() }, "Cancel the upload");
  const dialog = openDialog("Uploading", bar, figures, problem, h("div", { class: "row at-end" }, cancel, again));
  dialog.tabIndex = -1;
  dialog.focus(); // not Cancel, which the Enter that began the upload could reach
  dialog.addEventListener("cancel", (event) => event.preventDefault());
  dialog.addEventListener("close", () => {
    const forget = () => (isNew ? remove(path) : post(`${path}/files`, { start_over: true }));
    if (!ended.signal.aborted) forget().catch(notifyFailure);
    ended.abort();
  });
  addEventListener("beforeunload", (event) => event.preventDefault(), { signal: ended.signal });

  function showProgress() {
    bar.value = [...sentBytes.values()].reduce((sum, bytes) => sum + bytes, 0);
    figures.hidden = !scans.length;
    figures.textContent = `${arrived.size} of ${counted(scans.length, "file")} · ${size(bar.value)} of ${size(total)}`;
  }

  /**
   * @param {object[]} files
   * @returns {Promise<Upload[]>}
   */
  async function announce(files) {
    ended.signal.throwIfAborted();
    const fields = { files: files.map((file) => ({ ...file, password })), start_over: !announced };
    const { uploads } = await post(`${path}/files`, fields);
    announced = true;
    return uploads;
  }

  /** @param {Scan[]} batch */
  async function sendBatch(batch) {
    const uploads = await announce(batch.map(({ name, file }) => ({ name, size: file.size })));
    const sending = batch.map(async (scan, index) => {
      await put(uploads[index].url, scan, ended.signal, (bytes) => {
        sentBytes.set(scan, bytes);
        showProgress();
      });
      arrived.add(scan);
      showProgress();
    });
    await Promise.allSettled(sending); // so that none is still under way when the person tries again
    await Promise.all(sending);
  }

  async function attempt() {
    [problem.textContent, again.hidden] = ["", true];
    showProgress();
    try {
      const waiting = scans.filter((scan) => !arrived.has(scan));
      while (waiting.length) await sendBatch(waiting.splice(0, FILES_AT_ONCE));
      for (const address of addresses) await announce([address]);
      ended.signal.throwIfAborted();
      await post(`${path}/ingest`, { ...choices, keep_order: true }); // that of the list, and then the addresses
      if (ended.signal.aborted) return;
      ended.abort();
      dialog.close();
      done();
    } catch (error) {
      [problem.textContent, again.hidden] = [messageOf(error), false];
      again.focus();
    }
  }

  attempt();
}

/**
 * Not fetch, which cannot tell how much has been sent.
 * @param {string} url
 * @param {Scan} scan
 * @param {AbortSignal} signal
 * @param {(bytes: number) => void} progressed
 * @returns {Promise<void>}
 */
function put(url, { name, file }, signal, progressed) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    const abort = () => request.abort();
    signal.addEventListener("abort", abort);
    request.upload.addEventListener("progress", (event) => progressed(event.loaded));
    request.addEventListener("loadend", () => {
      signal.removeEventListener("abort", abort);
      if (request.status >= 200 && request.status < 300) return resolve();
      const cause = request.status ? (request.response?.error ?? `The store answered ${request.status}.`) : UNREACHABLE;
      reject(new Error(`${name} was not sent. ${cause}`));
    });
    request.open("PUT", url);
    request.responseType = "json";
    request.send(file);
  });
}
