// What the table and the tags may know of the verify screen, and do to it.

import { tidied } from "./layout/layout.js";
import { toPoints, toUnits } from "./layout/tags.js";

/** @import { Guide, Page } from "../types.js" */
/** @import { Workbench } from "./workbench.js" */
/** @import { Picture } from "./scan/pictures.js" */

/**
 * @typedef {import("./layout/layout.js").Layout} Layout
 * @typedef {{ id: string, start: number, end: number }} Selected A part of one line, in code points.
 *
 * @typedef {object} Host
 * @property {Layout} layout Never mutated. Copy a line with `{ ...line }`, since it has fields of the editor's too.
 * @property {(layout: Layout, typingIn?: string) => void} change One undoable edit, saved as a draft. Edits that
 *   follow one another with the same `typingIn`, such as a cell's name, are undone together. A new line or region
 *   may leave out any field, its id too.
 * @property {Page} page
 * @property {() => Promise<Picture>} picture The page's image. It is closed some time after the page is left.
 * @property {string} path The document's, in the API.
 * @property {Guide} guide
 * @property {() => Promise<void>} reloadGuide
 * @property {boolean} readOnly
 * @property {Selected[]} selection In the text or in a cell, one for each line. A bare caret is one with `start === end`.
 * @property {() => void} followSelection Tells of a new selection in a cell.
 * @property {(id: string, start?: number, end?: number) => void} selectLine It leaves the focus where it is.
 * @property {() => void} focus Gives the keys back to the text, or to the table if that is shown.
 * @property {(line: import("./layout/layout.js").Line) => boolean} isVerified It was confirmed singly.
 * @property {(id: string) => void} confirmLine Confirms the line of the text that has this one, or takes that back.
 * @property {(shown: boolean) => void} showTable
 * @property {(message: string) => void} say
 * @property {(change: "page" | "layout" | "selection", listener: () => void) => void} on "page" is another page,
 *   image or guide. "layout" is any other change of the layout: an edit, an undo or a newer reading.
 * @property {AbortSignal} signal Aborted when the screen is left.
 */

/** @param {Workbench} bench @returns {Host} */
export function hostOf(bench) {
  const { openPage, editor, changes, signal } = bench;
  const { pages } = openPage;
  return {
    path: pages.path,
    signal,
    get layout() {
      return openPage.draft.layout;
    },
    get page() {
      return openPage.page;
    },
    get guide() {
      return pages.guide;
    },
    get readOnly() {
      return openPage.locked;
    },
    get selection() {
      if (bench.showsTable) return bench.table.selection;
      const [from, to] = editor.selection;
      const written = editor.spans.filter(({ line }) => editor.layout.lines.includes(line));
      return written.map(({ line: { id, text }, start }) => ({
        id,
        start: toPoints(text, Math.max(0, from - start)),
        end: toPoints(text, to - start),
      }));
    },
    change: (layout, typingIn) => bench.change({ layout: tidied(layout) }, typingIn),
    picture: () =>
      pages.pictures.load(openPage.latest.image_hash === openPage.page.image_hash ? openPage.latest : openPage.page),
    async reloadGuide() {
      await pages.fetchGuide();
      bench.showDraft(undefined, "page");
    },
    followSelection: () => changes.dispatchEvent(new Event("selection")),
    isVerified: editor.isVerified,
    confirmLine: (id) => editor.selectLine(id) && bench.actions.confirmLine(),
    showTable: (shown) => bench.showTable(shown),
    selectLine(id, start = 0, end = start) {
      if (bench.showsTable) return bench.table.selectLine(id, start, end);
      const text = editor.layout.lines.find((line) => line.id === id)?.text ?? "";
      editor.selectLine(id, toUnits(text, start), toUnits(text, end));
    },
    focus: () => bench.focus(),
    say: (message) => bench.frame.say(message),
    on: (change, listener) => changes.addEventListener(change, listener),
  };
}
