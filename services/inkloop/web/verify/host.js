// What the table and the tags may know of the verify screen, and do to it.

/** @import { Guide, Messages, Page } from "../types.js" */
/** @import { Picture } from "./scan/pictures.js" */

/**
 * @typedef {Messages["Layout"]} Layout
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
 * @property {Selected[]} selection In the text, one for each line. A bare caret is one with `start === end`.
 * @property {() => DOMRect} selectionBox Where the selection begins on the screen.
 * @property {(id: string, start?: number, end?: number) => void} selectLine It leaves the focus where it is.
 * @property {() => void} focus Gives the keys back to the text, or to the table if that is shown.
 * @property {(message: string) => void} say
 * @property {(change: "page" | "layout" | "selection", listener: () => void) => void} on "page" is another page,
 *   image or guide. "layout" is any other change of the layout: an edit, an undo or a newer reading.
 * @property {AbortSignal} signal Aborted when the screen is left.
 */

export {};
