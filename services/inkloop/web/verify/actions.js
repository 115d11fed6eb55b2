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
  return { ...looking(bench), ...(bench.desk.readOnly ? {} : { ...correcting(bench), ...deciding(bench) }) };
}

/** @param {Workbench} bench @returns {Actions} */
function looking(bench) {
  const { desk, editor, viewer } = bench;
  return {
    lineUp: () => editor.goToLine(editor.line - 1),
    lineDown: () => editor.goToLine(editor.line + 1),
    pageBack: () => bench.goTo(desk.page.number - 1),
    pageOn: () => bench.goTo(desk.page.number + 1),
    zoomIn: () => viewer.zoom(ZOOM_STEP),
    zoomOut: () => viewer.zoom(1 / ZOOM_STEP),
    fit: () => viewer.fit(),
    rotate: () => viewer.rotate(),
    contrast: () => viewer.contrast(),
    help: showHelp,
    guide: () => showGuide(bench.guide),
    flag: () => showDetails(desk, () => bench.draw()),
    steps: () => showRun(desk, bench.signal),
    records: () => bench.records.focus(),
    stopEditing: () => editor.setEditing(false),
    overview: () => navigate(`${desk.pages.path}/overview`),
    history: () =>
      showHistory(desk, (text, records) => {
        if (records) bench.records.open((desk.draft.records = records), false);
        editor.replace(edited(editor.rows, text, editor.rows));
        bench.frame.say("Restored. Confirm the page to keep this text.");
      }),
  };
}

/** @param {Workbench} bench @returns {Actions} */
function correcting(bench) {
  const { desk, editor, choices, frame } = bench;

  /** @param {boolean} again */
  async function refresh(again) {
    if (desk.latest.verified) return frame.say("This page is verified. Undo that to have it read again.");
    if (desk.latest.imported) return frame.say("This text was imported. Any reading of the page is in its history.");
    const { id } = desk.page;
    frame.say("Reading afresh. You can go on typing.");
    const rows = await desk.readAfresh(again, bench.signal);
    if (desk.page.id !== id) return;
    frame.say(rows ? "The untouched lines are up to date." : "There is no newer reading.");
    if (!rows) return bench.draw();
    bench.records.open(desk.draft.records, false);
    editor.replace(rows);
    await desk.hold();
  }

  return {
    ...markActions(editor),
    edit: () => editor.setEditing(true),
    nextDoubt: (event) => editor.goToDoubt(1) || (!event && (editor.select(0), editor.goToDoubt(1))),
    previousDoubt: () => editor.goToDoubt(-1),
    choose: (event) => event && choices.take(digitOf(event)),
    drop: () => choices.drop(),
    refresh: () => refresh(["blank", "failed"].includes(desk.latest.state) || desk.latest.outdated),
    reread: () => refresh(true),
    resume: async () => ((desk.pages.document = await post(`${desk.pages.path}/resume`)), bench.draw()),
    palette() {
      // The characters of pages verified meanwhile are there the next time.
      get(`${desk.pages.path}/guide`).then(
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
  const { desk, editor, frame } = bench;

  async function compare() {
    const elsewhere = desk.outbox.drafts.values().find((draft) => draft.refusal);
    if (!desk.overtaken && !desk.draft.refusal && elsewhere) await bench.goToPage(elsewhere.pageId);
    const theirs = await desk.pages.fetch(desk.page.id);
    if (theirs.id !== desk.page.id || !desk.overtaken || document.querySelector("dialog[open]")) return bench.draw();
    const untouched = !desk.outbox.drafts.get(theirs.id);
    if (untouched || (!differs(desk.draft, theirs) && (theirs.verified || theirs.proposed_by))) {
      desk.outbox.drafts.delete(theirs.id);
      await bench.goTo(theirs.number);
      return frame.say("This is the page as it stands now.");
    }
    showConflict(desk.draft, theirs, {
      useMine: () => (desk.buildOn(theirs), desk.confirm(), bench.goOn()),
      keepTheirs: () => (desk.giveWayTo(theirs), bench.goOn()),
      goOn: () => (desk.buildOn(theirs), editor.setEditing(true)),
    });
  }

  return {
    compare,
    confirm() {
      if (desk.loading) return;
      if (desk.overtaken) return compare();
      const { page, latest } = desk;
      const settled = page.verified || page.proposed_by === desk.pages.me.name;
      if (
        !desk.changed &&
        desk.empty &&
        latest.state !== "blank" &&
        latest.state !== "failed" &&
        latest.state !== "skipped"
      ) {
        return frame.say("There is no text to confirm yet.");
      }
      if (!desk.changed && (settled || desk.empty)) return bench.goOn();
      if (!bench.records.check()) return;
      desk.confirm();
      return bench.goOn();
    },
    confirmLine() {
      const [line, row] = [editor.line, editor.rows[editor.line]];
      if (desk.loading || !row.text.trim()) return editor.goToLine(line + 1);
      if (desk.overtaken) return compare();
      if (desk.latest.verified || desk.latest.proposed_by || desk.latest.imported)
        return frame.say("This page has a whole text. Confirm it as a whole.");
      const takenBack = isVerified(row) && !editor.editing;
      if (takenBack || !isVerified(row)) desk.verifyLine(line, !takenBack);
      editor.draw();
      if (!takenBack) editor.goToLine(line + 1);
    },
    skip() {
      if (desk.loading) return;
      if (desk.overtaken) return compare();
      if (desk.latest.verified) return frame.say("This page is verified. Undo that first, if you mean to skip it.");
      if (desk.latest.state !== "skipped") desk.skip();
      return bench.goOn();
    },
    async undo() {
      if (desk.loading || (desk.changed && editor.undo())) return;
      const id = desk.undo();
      if (id) await bench.goToPage(id);
      frame.say(id ? `The last decision on page ${desk.page.number} is undone.` : "There is nothing to undo.");
    },
  };
}
