// What the person should know about the page and its document, each with the next thing to do.

import { doubtfulShare, isVerified } from "./text/rows.js";
import { comesFirst } from "./states.js";
import { storageIsFull } from "./state/storage.js";

/** @import { OpenPage } from "./state/open-page.js" */
/** @typedef {[action: string, label: string, key?: string]} Offer */
/** @typedef {{ tone: "info" | "warn" | "danger" | "ok", text: string, offers?: Offer[] }} Notice */

const POOR = 0.35; // the share of doubtful words at which mending a whole page stops being the quick way

/** @type {Offer} */
const TYPE = ["edit", "Type it", "E"];

/** @param {OpenPage} openPage @returns {Notice[]} */
export function noticesOf(openPage) {
  const all = [...aboutUnsent(openPage), ...aboutDocument(openPage), ...aboutReading(openPage), ...aboutPeople(openPage)];
  return openPage.readOnly ? all.map((notice) => ({ ...notice, offers: [] })) : all;
}

/** @param {OpenPage} openPage @returns {Generator<Notice>} */
function* aboutUnsent(openPage) {
  if (storageIsFull())
    yield { tone: "danger", text: "The browser’s storage is full. Keep this tab open until your work is saved." };
  for (const { pageId, number, refusal } of openPage.outbox.drafts.values()) {
    if (!refusal || pageId === openPage.page.id) continue;
    yield {
      tone: "danger",
      text: `Page ${openPage.pages.find(pageId)?.number ?? number} was not saved. Your text is kept.`,
      offers: [["compare", "Go there", "C"]],
    };
  }
  if (openPage.draft.imageChanged && openPage.changed)
    yield { tone: "warn", text: "This page was turned or split. Your text is kept: check it against the image." };
  if (openPage.overtaken && !openPage.loading) {
    const who = openPage.latest.verified_by || openPage.latest.proposed_by || "Someone";
    yield {
      tone: "warn",
      text: `${who} changed this page after you opened it.`,
      offers: [["compare", "Compare", "C"]],
    };
  } else if (openPage.draft.refusal) {
    yield { tone: "danger", text: `Not saved. ${openPage.draft.refusal}` };
  }
}

/** @param {OpenPage} openPage @returns {Generator<Notice>} */
function* aboutDocument({ pages }) {
  const { state, reason, learning_failure } = pages.document;
  if (learning_failure) yield { tone: "warn", text: learning_failure };
  const owner = ["owner", "admin"].includes(pages.me.role);
  const ask = owner ? "" : " An owner can change that.";
  if (state === "paused") {
    yield { tone: "warn", text: ["Reading is paused.", reason, ask.trim()].filter(Boolean).join(" "), offers: owner ? [["resume", "Resume"]] : [] };
  } else if (state === "budget_stop") {
    const text = `${reason || "Reading stopped at the budget."}${ask}`;
    yield { tone: "warn", text, offers: owner ? [["overview", "Raise the budget"]] : [] };
  } else if (reason) {
    yield { tone: "warn", text: reason };
  }
}

/** @param {OpenPage} openPage @returns {Generator<Notice>} */
function* aboutReading(openPage) {
  const { page, latest, draft } = openPage;
  if (openPage.loading) return yield { tone: "info", text: "Fetching this page…" };
  if (latest.verified || latest.proposed_by) return;
  if (latest.imported) {
    const text =
      "This text came from a transcription file, or from a spread that was split. Nobody has verified it since.";
    return yield { tone: "info", text, offers: [["history", "History", "H"]] };
  }
  if (latest.state === "skipped")
    return yield { tone: "info", text: "This page was skipped.", offers: [["undo", "Reopen it", "Ctrl+Z"]] };
  if (latest.state === "blank")
    return yield { tone: "info", text: "This page looks blank.", offers: [["refresh", "Read it anyway", "R"], TYPE] };
  if (latest.state === "failed") {
    const offers = latest.image_url ? [/** @type {Offer} */ (["refresh", "Try again", "R"]), TYPE] : [TYPE];
    return yield { tone: "danger", text: `This page could not be read. ${latest.failure}`, offers };
  }
  if (!draft.readingId) {
    if (latest.reading)
      return yield {
        tone: "info",
        text: "A reading has arrived.",
        offers: [["refresh", "Fill in untouched lines", "R"]],
      };
    const text = latest.state === "transcribing" ? "This page is being read." : "This page is waiting to be read.";
    return yield { tone: "info", text: `${text} Its text will appear here.`, offers: [TYPE] };
  }
  if (comesFirst(latest))
    yield { tone: "warn", text: "A step doubts this page, so it comes first.", offers: [["steps", "See why", "W"]] };
  if (page.reading?.warning) yield { tone: "warn", text: page.reading.warning };
  if (latest.outdated) {
    yield {
      tone: "warn",
      text: "This reading saw a word that has since been struck from the lexicon.",
      offers: [["reread", "Read it again"]],
    };
  }
  // Shown for as long as the reading is, because text that jumps while someone types is worse than a stale hint.
  if (doubtfulShare(page) > POOR && !openPage.readOnly) {
    const text =
      "A hard hand. Correct a few lines and confirm each with Shift+Enter. They teach at once: then refresh the rest.";
    yield { tone: "info", text, offers: draft.rows.some(isVerified) ? [["refresh", "Refresh", "Chord+R"]] : [] };
  }
}

/** @param {OpenPage} openPage @returns {Generator<Notice>} */
function* aboutPeople({ latest, pages, overtaken }) {
  if (latest.flag)
    yield { tone: "warn", text: `Flagged by ${latest.flagged_by}: ${latest.flag}`, offers: [["flag", "Change", "F"]] };
  if (latest.held_by && latest.held_by !== pages.me.name)
    yield { tone: "warn", text: `${latest.held_by} has this page open.` };
  if (!latest.proposed_by || latest.verified || overtaken) return;
  if (latest.proposed_by === pages.me.name) yield { tone: "info", text: "Your text awaits someone else’s approval." };
  else
    yield {
      tone: "info",
      text: `This text is by ${latest.proposed_by}. Approve it as it is, or correct it for someone else to approve.`,
    };
}
