// The actions that decide on a page, or take something back.

import { showConflict } from "../dialogs/conflict.js";
import { keyLabel } from "../keys.js";
import { textOf } from "../layout/layout.js";
import { differs } from "../state/draft.js";

/** @import { Workbench } from "../workbench.js" */

/** @param {Workbench} bench @returns {import("./index.js").Actions} */
export function deciding(bench) {
  const { openPage, decisions, editor, frame } = bench;

  async function compare() {
    const elsewhere = [...openPage.drafts.unconfirmed.values()].find((draft) => draft.refusal);
    if (!openPage.overtaken && !openPage.draft.refusal && elsewhere) await bench.goToPage(elsewhere.pageId);
    const theirs = await openPage.pages.fetch(openPage.page.id);
    if (theirs.id !== openPage.page.id || !openPage.overtaken || document.querySelector("dialog[open]"))
      return bench.draw();
    const isUntouched = !openPage.drafts.get(theirs.id);
    if (isUntouched || (!differs(openPage.draft, theirs) && (theirs.verified || theirs.proposed_by))) {
      openPage.reset(theirs);
      bench.showDraft();
      return frame.say("This is the page as it stands now.");
    }
    showConflict(openPage.draft, theirs, {
      useMine: () => (decisions.buildOn(theirs), bench.run("confirm")),
      keepTheirs: () => (decisions.giveWayTo(theirs), bench.goOn()),
      goOn: () => (decisions.buildOn(theirs), bench.showsTable ? bench.draw() : editor.setEditing(true)),
    });
  }

  /** Says whether there was an edit to go back or forward to. @param {"undo" | "redo"} direction */
  function step(direction) {
    const state = openPage.step(direction, editor.selection);
    if (!state) return false;
    bench.tools.putDown();
    frame.say("");
    bench.showDraft(state.selection);
    editor.reveal();
    return true;
  }

  return {
    compare,
    confirm() {
      if (openPage.loading) return;
      if (openPage.overtaken) return compare();
      if (bench.following.hasJustChanged) return frame.say("The text has just changed. Look at it, and confirm again.");
      const { page, latest, changed, empty, draft } = openPage;
      const isSettled = page.verified || page.proposed_by === decisions.me;
      const staysEmpty = ["blank", "failed", "skipped"].includes(latest.state);
      if (!changed && (isSettled || (empty && staysEmpty))) return bench.goOn();
      if (!changed && empty) return frame.say("There is no text to confirm yet.");
      if (!textOf(draft.layout).trim())
        return frame.say("The text is empty. To set aside a page that has no text, skip it.");
      if (!bench.records.check()) return;
      decisions.confirm();
      return bench.goOn();
    },
    confirmLine() {
      const { line: index, row } = editor;
      const lines = row.spans.map((span) => span.line).filter((line) => line.text.trim());
      if (openPage.loading || !lines.length) return editor.goToLine(index + 1);
      if (openPage.overtaken) return compare();
      const isVerified = lines.every(editor.isVerified);
      const takesBack = isVerified && !editor.editing;
      if (decisions.againstLines) return frame.say(decisions.againstLines);
      if (takesBack || !isVerified) decisions.verifyLines(lines, !takesBack);
      bench.showDraft();
      if (!takesBack) editor.goToLine(index + 1);
    },
    skip() {
      if (openPage.loading) return;
      if (openPage.overtaken) return compare();
      if (openPage.latest.verified) return frame.say("This page is verified. Undo that first, if you mean to skip it.");
      if (openPage.latest.state !== "skipped") decisions.skip();
      return bench.goOn();
    },
    async undo(event) {
      if (openPage.loading || step("undo")) return;
      // One Ctrl+Z too many, in the middle of a page, must not reopen another.
      if (editor.editing || (event && bench.isTyping && !openPage.edits.isEmpty))
        return frame.say("There is no edit to undo.");
      const { pageId, refusal = "" } = decisions.undo();
      if (!pageId) return frame.say(refusal);
      await bench.goToPage(pageId);
      bench.following.followPage();
      const again = openPage.edits.future.length ? ` ${keyLabel("Ctrl+Y")} brings its text back.` : "";
      frame.say(`The last decision on page ${openPage.page.number} is undone.${again}`);
    },
    redo: () => openPage.loading || step("redo") || frame.say("There is no edit to redo."),
    goToDraft() {
      const other = [...openPage.drafts.unconfirmed.keys()].filter((id) => id !== openPage.page.id);
      const pageId = other.find((id) => openPage.pages.find(id)?.verified) ?? other[0];
      return pageId && bench.goToPage(pageId);
    },
  };
}
