// What the keys and buttons do. An action that gives false leaves its key to the browser.

import { get, post } from "../api.js";
import { navigate } from "../router.js";
import { showConflict } from "./dialogs/conflict.js";
import { showDetails } from "./dialogs/details.js";
import { differs } from "./state/draft.js";
import { showGuide, showHelp, showPalette } from "./dialogs/help.js";
import { showHistory } from "./dialogs/history.js";
import { digitOf } from "./keys.js";
import { markActions } from "./text/marks.js";
import { edited, isVerified, textOf } from "./text/rows.js";
import { showRun } from "./dialogs/run.js";

/** @import { Workbench } from "./workbench.js" */
/** @typedef {Record<string, (event?: KeyboardEvent) => unknown>} Actions */

const ZOOM_STEP = 1.25;

/** @param {Workbench} bench @returns {Actions} */
export function actionsOf(bench) {
  return { ...looking(bench), ...(bench.openPage.readOnly ? {} : { ...correcting(bench), ...deciding(bench) }) };
}

/** @param {Workbench} bench @returns {Actions} */
function looking(bench) {
  const { openPage, editor, viewer } = bench;
  return {
    lineUp: () => editor.goToLine(editor.line - 1),
    lineDown: () => editor.goToLine(editor.line + 1),
    pageBack: () => bench.goTo(openPage.page.number - 1),
    pageOn: () => bench.goTo(openPage.page.number + 1),
    zoomIn: () => viewer.zoom(ZOOM_STEP),
    zoomOut: () => viewer.zoom(1 / ZOOM_STEP),
    fit: () => viewer.fit(),
    rotate: () => viewer.rotate(),
    contrast: () => viewer.contrast(),
    help: showHelp,
    guide: () => showGuide(bench.guide),
    flag: () => showDetails(openPage, () => bench.draw()),
    steps: () => showRun(openPage, bench.signal),
    records: () => bench.records.focus(),
    stopEditing: () => editor.setEditing(false),
    overview: () => navigate(`${openPage.pages.path}/overview`),
    history: () =>
      showHistory(openPage, (text, records) => {
        if (records) bench.records.open((openPage.draft.records = records), false);
        editor.replace(edited(editor.rows, text, editor.rows));
        bench.frame.say("Restored. Confirm the page to keep this text.");
      }),
  };
}

/** @param {Workbench} bench @returns {Actions} */
function correcting(bench) {
  const { openPage, editor, choices, frame } = bench;

  /** @param {boolean} again */
  async function refresh(again) {
    if (openPage.latest.verified) return frame.say("This page is verified. Undo that to have it read again.");
    if (openPage.latest.imported) return frame.say("This text was imported. Any reading of the page is in its history.");
    const { id } = openPage.page;
    frame.say("Reading afresh. You can go on typing.");
    const rows = await openPage.readAfresh(again, bench.signal);
    if (openPage.page.id !== id) return;
    frame.say(rows ? "The untouched lines are up to date." : "There is no newer reading.");
    if (!rows) return bench.draw();
    bench.records.open(openPage.draft.records, false);
    editor.replace(rows);
    await openPage.hold();
  }

  return {
    ...markActions(editor),
    edit: () => editor.setEditing(true),
    nextDoubt: (event) => editor.goToDoubt(1) || (!event && (editor.select(0), editor.goToDoubt(1))),
    previousDoubt: () => editor.goToDoubt(-1),
    choose: (event) => event && choices.take(digitOf(event)),
    drop: () => choices.drop(),
    refresh: () => refresh(["blank", "failed"].includes(openPage.latest.state) || openPage.latest.outdated),
    reread: () => refresh(true),
    resume: async () => ((openPage.pages.document = await post(`${openPage.pages.path}/resume`)), bench.draw()),
    palette() {
      // The characters of pages verified meanwhile are there the next time.
      get(`${openPage.pages.path}/guide`).then(
        (guide) => (bench.guide = guide),
        () => {},
      );
      const { selectionStart: start, selectionEnd: end } = editor.field;
      showPalette(bench.guide, textOf(editor.rows), (character) => {
        editor.setEditing(true);
        editor.type(character, start, end);
      });
    },
  };
}

/** @param {Workbench} bench @returns {Actions} */
function deciding(bench) {
  const { openPage, editor, frame } = bench;

  async function compare() {
    const elsewhere = openPage.outbox.drafts.values().find((draft) => draft.refusal);
    if (!openPage.overtaken && !openPage.draft.refusal && elsewhere) await bench.goToPage(elsewhere.pageId);
    const theirs = await openPage.pages.fetch(openPage.page.id);
    if (theirs.id !== openPage.page.id || !openPage.overtaken || document.querySelector("dialog[open]")) return bench.draw();
    const untouched = !openPage.outbox.drafts.get(theirs.id);
    if (untouched || (!differs(openPage.draft, theirs) && (theirs.verified || theirs.proposed_by))) {
      openPage.outbox.drafts.delete(theirs.id);
      await bench.goTo(theirs.number);
      return frame.say("This is the page as it stands now.");
    }
    showConflict(openPage.draft, theirs, {
      useMine: () => (openPage.buildOn(theirs), openPage.confirm(), bench.goOn()),
      keepTheirs: () => (openPage.giveWayTo(theirs), bench.goOn()),
      goOn: () => (openPage.buildOn(theirs), editor.setEditing(true)),
    });
  }

  return {
    compare,
    confirm() {
      if (openPage.loading) return;
      if (openPage.overtaken) return compare();
      const { page, latest } = openPage;
      const settled = page.verified || page.proposed_by === openPage.pages.me.name;
      if (
        !openPage.changed &&
        openPage.empty &&
        latest.state !== "blank" &&
        latest.state !== "failed" &&
        latest.state !== "skipped"
      ) {
        return frame.say("There is no text to confirm yet.");
      }
      if (!openPage.changed && (settled || openPage.empty)) return bench.goOn();
      if (!bench.records.check()) return;
      openPage.confirm();
      return bench.goOn();
    },
    confirmLine() {
      const [line, row] = [editor.line, editor.rows[editor.line]];
      if (openPage.loading || !row.text.trim()) return editor.goToLine(line + 1);
      if (openPage.overtaken) return compare();
      if (openPage.latest.verified || openPage.latest.proposed_by || openPage.latest.imported)
        return frame.say("This page has a whole text. Confirm it as a whole.");
      const takenBack = isVerified(row) && !editor.editing;
      if (takenBack || !isVerified(row)) openPage.verifyLine(line, !takenBack);
      editor.draw();
      if (!takenBack) editor.goToLine(line + 1);
    },
    skip() {
      if (openPage.loading) return;
      if (openPage.overtaken) return compare();
      if (openPage.latest.verified) return frame.say("This page is verified. Undo that first, if you mean to skip it.");
      if (openPage.latest.state !== "skipped") openPage.skip();
      return bench.goOn();
    },
    async undo() {
      if (openPage.loading || (openPage.changed && editor.undo())) return;
      const id = openPage.undo();
      if (id) await bench.goToPage(id);
      frame.say(id ? `The last decision on page ${openPage.page.number} is undone.` : "There is nothing to undo.");
    },
  };
}
