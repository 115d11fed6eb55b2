// The pages that wait for a person: flagged, awaiting approval, or failed, and the work that only this browser has.

import { get } from "../api.js";
import { h } from "../dom.js";
import { note, panel } from "../screens/parts.js";
import { pageName } from "../screens/wording.js";

/** @import { Page } from "../types.js" */
/** @import { Outbox } from "../verify/state/outbox.js" */
/** @typedef {{ heading: string, more: boolean, pages: { href: string, name: string, why: string }[] }} Group */

const PAGES_SHOWN = 20;

/** @type {[state: string, heading: string, why: (page: Page) => string][]} */
const KINDS = [
  ["flagged", "Flagged", (page) => `${page.flagged_by}: ${page.flag}`],
  ["awaiting_approval", "Awaiting approval", (page) => `Proposed by ${page.proposed_by}`],
  ["failed", "Failed", (page) => page.failure],
];

/**
 * @param {string} path of the document
 * @returns {Promise<Group[]>}
 */
export async function pagesNeedingAttention(path) {
  const groups = KINDS.map(async ([state, heading, why]) => {
    /** @type {{ pages: Page[], next_page_token: string }} */
    const listed = await get(`${path}/pages`, { state, brief: true, page_size: PAGES_SHOWN });
    const pages = listed.pages.map((page) => ({
      href: `${path}/pages/${page.id}`,
      name: pageName(page),
      why: why(page),
    }));
    return { heading, pages, more: Boolean(listed.next_page_token) };
  });
  return (await Promise.all(groups)).filter((group) => group.pages.length);
}

/**
 * @param {string} path of the document
 * @param {Outbox} outbox
 * @returns {Group[]}
 */
export function workInBrowser(path, { waiting, drafts }) {
  const unsent = [...new Map(waiting.map((decision) => [decision.pageId, decision])).values()];
  const unconfirmed = [...drafts.unconfirmed.values()].sort((a, b) => a.number - b.number);
  /** @param {string} heading @param {{ pageId: string, number: number, refusal?: string }[]} all @param {string} why */
  const group = (heading, all, why) => ({
    heading,
    more: all.length > PAGES_SHOWN,
    pages: all.slice(0, PAGES_SHOWN).map(({ pageId, number, refusal }) => ({
      href: `${path}/pages/${pageId}`,
      name: `Page ${number}`,
      why: refusal ? `Not saved. ${refusal}` : why,
    })),
  });
  return [
    group("Not sent yet", unsent, "Your decision is being sent. Keep this tab open."),
    group("Unconfirmed changes", unconfirmed, "They are only in this browser."),
  ].filter(({ pages }) => pages.length);
}

/** @param {Group[]} groups */
export function attentionPanel(groups) {
  const sections = groups.map(({ heading, pages, more }) =>
    h(
      "div",
      { class: "attention" },
      h("h3", null, heading),
      h(
        "ul",
        null,
        pages.map(({ href, name, why }) => h("li", null, h("a", { href }, name), h("bdi", null, why))),
      ),
      more && note(`These are the first ${PAGES_SHOWN}. More follow as they are dealt with.`),
    ),
  );
  return groups.length > 0 && panel("Needs attention", sections);
}
