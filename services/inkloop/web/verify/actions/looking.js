// The actions that change nothing, which a viewer has too.

import { navigate } from "../../router.js";
import { showDetails } from "../dialogs/details.js";
import { showGuide, showHelp } from "../dialogs/help.js";
import { showHistory } from "../dialogs/history.js";
import { showRun } from "../dialogs/run.js";
import { KEYS, LAYOUT_KEYS } from "../keys.js";

/** @import { Workbench } from "../workbench.js" */

const ZOOM_STEP = 1.25;

/** @param {Workbench} bench @returns {import("./index.js").Actions} */
export function looking(bench) {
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
    help: () => showHelp([...KEYS, LAYOUT_KEYS, bench.table.keys, bench.tagging.keys]),
    guide: () => showGuide(openPage.pages.guide),
    flag: () => showDetails(openPage, () => bench.draw()),
    steps: () => showRun(openPage, bench.signal),
    overview: () => navigate(`${openPage.pages.path}/overview`),
    stopEditing() {
      editor.stopTyping();
      bench.focus();
    },
    table() {
      if (!bench.hasTable)
        return bench.records.element.contains(document.activeElement) ? bench.focus() : bench.records.focus();
      const { isTyping } = bench;
      bench.showTable(!bench.showsTable);
      if (isTyping) bench.run("edit"); // or the next letters would be commands
    },
    history: () =>
      showHistory(openPage, (content) => {
        bench.change(content);
        bench.frame.say("Restored. Confirm the page to keep this text.");
      }),
  };
}
