// The verify screen: finds the page to begin at.

import { ApiError, get, post } from "../api.js";
import { fill, h } from "../dom.js";
import { OpenPage } from "./state/open-page.js";
import { outboxOf } from "./state/outbox.js";
import { Pages } from "./state/pages.js";
import { Stopwatch } from "./state/stopwatch.js";
import { Workbench } from "./workbench.js";

/** @import { Caller, Document, Page } from "../types.js" */
/** @typedef {{ documentId: string, page?: string, line?: number, me: Caller }} Address */

const SPLIT_POLL_MS = 500;

/** @param {HTMLElement} root @param {Address} address */
export function show(root, address) {
  const leaving = new AbortController();
  begin(root, address, leaving.signal).catch((error) => {
    explain(root, "This page cannot be shown", error.message, h("a", { href: "/" }, "All documents"));
  });
  return () => leaving.abort();
}

/** @param {HTMLElement} root @param {Address} address @param {AbortSignal} signal */
async function begin(root, { documentId, page, line, me }, signal) {
  const path = `/documents/${documentId}`;
  const overview = h("a", { href: `${path}/overview` }, "Overview of the document");
  /** @type {Document} */
  let document = await get(path);
  while (!document.pages) {
    if (!document.splitting)
      return explain(root, document.title, document.reason || "This document has no pages.", overview);
    explain(root, document.title, "The files are being split. The first page will open here.", overview);
    await new Promise((resume) => setTimeout(resume, SPLIT_POLL_MS));
    if (signal.aborted) return;
    document = await get(path);
  }
  const outbox = outboxOf(me, documentId);
  const [first, guide] = await Promise.all([firstPage(path, page, me), get(`${path}/guide`)]);
  if (signal.aborted) return;
  const pages = new Pages(document, guide, me, outbox);
  pages.document.pages = Math.max(document.pages, first.number);
  const bench = new Workbench(root, new OpenPage(pages, new Stopwatch(signal), pages.noteWhole(first)), signal);
  if (line) bench.editor.goToLine(line);
}

/** @param {string} path @param {string | undefined} page @param {Caller} me @returns {Promise<Page>} */
async function firstPage(path, page, me) {
  if (me.role === "viewer") return get(`${path}/pages/${page ?? 1}`);
  try {
    return await post(`${path}/open`, { page });
  } catch (error) {
    const nothingLeft = !page && error instanceof ApiError && error.status === 404;
    if (!nothingLeft) throw error;
    return get(`${path}/pages/1`);
  }
}

/** @param {HTMLElement} root @param {string} title @param {string} text @param {HTMLElement} link */
function explain(root, title, text, link) {
  if (root.querySelector("p")?.textContent === text) return;
  fill(root, h("main", { class: "verify-empty stack" }, h("h1", null, title), h("p", { role: "status" }, text), link));
}
