// What the person should know about the page and its document, each with the next thing to do.

import { doubtfulShare } from "./layout/readings.js";
import { comesFirst } from "./states.js";
import { storageIsFull } from "./state/storage.js";

/** @import { OpenPage } from "./state/open-page.js" */
/** @import { Workbench } from "./workbench.js" */
/** @typedef {[action: string, label: string, key?: string, isPressed?: boolean]} Offer */
/** @typedef {{ tone: "info" | "warn" | "danger" | "ok", text: string, offers?: Offer[] }} Notice */

const POOR = 0.35; // the share of doubtful words at which mending a whole page stops being the quick way

/** @type {Offer} */
const TYPE = ["edit", "Type it", "E"];

/** @param {Workbench} bench @returns {Notice[]} */
export function noticesOf({ openPage, finished }) {
  const { pages, page } = openPage;
  const all = [
    ...aboutUnsent(openPage),
    ...aboutDocument(openPage),
    ...aboutReading(openPage),
    ...aboutPeople(openPage),
  ];
  if (finished && !pages.upcoming(page.number).length) {
    const text = pages.document.splitting ? "More pages are being split." : "No other page is waiting for you.";
    all.unshift({ tone: "ok", text, offers: [["overview", "Overview and export"]] });
  }
  return openPage.readOnly ? all.map((notice) => ({ ...notice, offers: [] })) : all;
}

/** What the document has learned for this page since it was read. @param {Workbench} bench @returns {Notice[]} */
export function newsOf({ better, following, isTyping }) {
  const { improvements } = better;
  if (improvements) {
    const text = `A newer reading changes ${improvements === 1 ? "1 line" : `${improvements} lines`} that you have not touched.`;
    return [{ tone: "ok", text, offers: [["refresh", "Take it", isTyping ? "Chord+R" : "R"]] }];
  }
  if (better.isComing)
    return [{ tone: "info", text: "This page is being read again, with what has been learned since." }];
  if (!following.tookBetter) return [];
  return [{ tone: "ok", text: "Read again with what has been learned. The words that changed are green." }];
}

/** @param {OpenPage} openPage @returns {Generator<Notice>} */
function* aboutUnsent(openPage) {
  if (storageIsFull())
    yield { tone: "danger", text: "The browser’s storage is full. Keep this tab open until your work is saved." };
  for (const { pageId, number, refusal } of openPage.drafts.unconfirmed.values()) {
    if (!refusal || pageId === openPage.page.id) continue;
    yield {
      tone: "danger",
      text: `Page ${openPage.pages.find(pageId)?.number ?? number} was not saved. Your text is kept.`,
      offers: [["compare", "Go there", "C"]],
    };
  }
  if (openPage.readOnly) return;
  const corrected = [...openPage.drafts.unconfirmed.values()].flatMap(({ pageId, refusal }) => {
    const page = openPage.pages.find(pageId);
    return page?.verified && !refusal && pageId !== openPage.page.id ? page.number : [];
  });
  if (corrected.length) {
    const pages = `${corrected.length === 1 ? "page" : "pages"} ${corrected.sort((a, b) => a - b).join(", ")}`;
    yield { tone: "warn", text: `Your changes to ${pages} are not confirmed.`, offers: [["goToDraft", "Go there"]] };
  }
  if (openPage.draft.imageChanged && openPage.changed)
    yield {
      tone: "warn",
      text: "This page was turned or split, or has a new scan. Your text is kept: check it against the image.",
    };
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
    yield {
      tone: "warn",
      text: ["Reading is paused.", reason, ask.trim()].filter(Boolean).join(" "),
      offers: owner ? [["resume", "Resume"]] : [],
    };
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
  const { counts, require_approval: needsApproval } = openPage.pages.document;
  // Once a page has taught, many doubts no longer mean many errors.
  const isHard = doubtfulShare(page) > POOR && !counts.confirmed && !counts.corrected && !openPage.readOnly;
  const warning = page.reading?.warning ?? "";
  if (warning) yield { tone: "warn", text: warning };
  if (latest.outdated) {
    yield {
      tone: "warn",
      text: "This reading saw a word that has since been struck from the lexicon.",
      offers: [["reread", "Read it again"]],
    };
  }
  // Shown for as long as the reading is, because text that jumps while someone types is worse than a stale hint.
  if (isHard && !warning && !needsApproval) {
    const text =
      "A hard hand. Correct a few lines and confirm each with Shift+Enter. They teach at once: then refresh the rest.";
    yield { tone: "info", text, offers: Object.keys(draft.verified).length ? [["refresh", "Refresh", "Chord+R"]] : [] };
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
