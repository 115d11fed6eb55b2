// Writes a document out, and downloads the file when it is ready.

import { get, post } from "../api.js";
import { fill, h } from "../dom.js";
import { form, labelled } from "../forms.js";
import { sleep } from "./live.js";
import { panel, row } from "./parts.js";
import { counted } from "./wording.js";

const FORMATS = { txt: "Plain text (.txt)", csv: "Spreadsheet (.csv)", json: "Data (.json)" };
const POLL_MS = 400;

/**
 * @param {string} path of the document
 * @param {AbortSignal} signal
 */
export function exportPanel(path, signal) {
  const status = h("span", { role: "status", class: "muted" });

  /** @param {Record<string, string>} values */
  async function write({ format }) {
    fill(status);
    /** @type {import("../types.js").Export} */
    let made = await post(`${path}/exports`, { format });
    try {
      while (made.state === "running" && !signal.aborted) {
        fill(status, `${counted(made.pages_written, "page")} written`);
        await sleep(POLL_MS);
        made = await get(`${path}/exports/${made.id}`);
      }
    } finally {
      fill(status);
    }
    if (made.state === "failed") throw new Error(made.failure);
    if (signal.aborted) return;
    const link = h("a", { href: `${path}/exports/${made.id}`, download: fileName(format) }, "Download again");
    fill(status, link);
    link.click();
  }

  const options = Object.entries(FORMATS).map(([value, name]) => h("option", { value }, name));
  const choice = labelled("Format", h("select", { name: "format" }, options), "Each page says whether it is verified.");
  return panel("Export", form(write, choice, row(h("button", null, "Export"), status)));
}

/** @param {string} format */
function fileName(format) {
  return `${document.querySelector("h1")?.textContent}.${format}`;
}
