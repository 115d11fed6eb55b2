// The actions that change the text.

import { post } from "../../api.js";
import { showPalette } from "../dialogs/help.js";
import { digitOf, keyLabel } from "../keys.js";
import { textOf } from "../layout/layout.js";
import { contentIn, draftOf } from "../state/draft.js";
import { markActions } from "../text/marks.js";

/** @import { Workbench } from "../workbench.js" */

/** @param {Workbench} bench @returns {import("./index.js").Actions} */
export function correcting(bench) {
  const { openPage, editor, choices, frame, better } = bench;
  /** Where Tab has said that there are no more doubts. */
  let lastDoubt = "";

  /** @param {boolean} again */
  async function refresh(again) {
    const { latest, page, draft } = openPage;
    if (latest.verified) return frame.say("This page is verified. Undo that to have it read again.");
    if (latest.imported || latest.proposed_by)
      return frame.say("A person gave this text. Any reading of the page is in its history.");
    if (again || !better.improvements || better.isComing || openPage.outbox.waiting.length) {
      frame.say("Reading afresh. You can go on typing.");
      await better.fetch(again, bench.signal);
    }
    if (openPage.page.id !== page.id || bench.signal.aborted) return;
    const fresh = better.page;
    const isFilledIn = openPage.draft.readingId !== draft.readingId;
    frame.say(fresh || isFilledIn ? "The untouched lines are up to date." : "There is no newer reading.");
    if (!fresh) return bench.draw();
    const content = better.merged(fresh);
    openPage.page = fresh;
    bench.change(content);
    bench.following.hold();
  }

  /** While someone types, Tab never leaves the text: their next letters would be commands. @param {1 | -1} direction @param {KeyboardEvent} [event] */
  function goToDoubt(direction, event) {
    const { isTable, text } = editor.row;
    const hasCells = isTable || text.includes("\t") || openPage.pages.guide.is_table;
    if (event && editor.editing && direction > 0 && hasCells) return editor.type("\t");
    if (editor.goToDoubt(direction, !event)) return (lastDoubt = "");
    if (editor.editing) return frame.say("No more doubts.");
    const place = [openPage.page.id, ...editor.selection].join();
    if (!editor.doubt || lastDoubt === place) return false;
    lastDoubt = place;
    return frame.say("No more doubts. Tab again leaves the text.");
  }

  return {
    ...markActions(editor),
    edit() {
      bench.showTable(false);
      editor.setEditing(true);
    },
    columns: () => (bench.table.showsColumns ? bench.table.closeColumns() : bench.table.openColumns()),
    nextDoubt: (event) => goToDoubt(1, event),
    previousDoubt: (event) => goToDoubt(-1, event),
    choose: (event) => event && choices.take(digitOf(event)),
    drop: () => choices.drop(),
    refresh: () => refresh(["blank", "failed"].includes(openPage.latest.state) || openPage.latest.outdated),
    reread: () => refresh(true),
    discard() {
      bench.change(contentIn(draftOf(openPage.page)));
      frame.say(`Your changes are discarded. ${keyLabel("Ctrl+Z")} brings them back.`);
    },
    async resume() {
      openPage.pages.document = await post(`${openPage.pages.path}/resume`);
      bench.draw();
    },
    palette() {
      // The characters of pages verified meanwhile are there the next time.
      openPage.pages.fetchGuide().catch(() => {});
      showPalette(openPage.pages.guide, textOf(editor.layout), (character) => {
        editor.setEditing(true);
        editor.type(character);
      });
    },
  };
}
