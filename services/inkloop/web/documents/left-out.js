// The files that gave neither pages nor text.

import { get } from "../api.js";
import { h } from "../dom.js";
import { askForPassword, needsPassword } from "../adding/mending.js";
import { action, note, notifyFailure, panel, row } from "../screens/parts.js";
import { counted } from "../screens/wording.js";

/** @import { Document, LeftOut } from "../types.js" */

/** @param {Document} doc @param {{ mayRetry: boolean, refresh: () => Promise<unknown> }} options */
export function leftOutPanel(doc, { mayRetry, refresh }) {
  if (!doc.left_out) return false;
  const list = h("ul", { class: "file-names", tabIndex: 0, "aria-label": "Files left out" });
  const more = action("Show more", showMore, { hidden: true });
  const retry = action("Give the password", () => askForPassword(doc, refresh), { hidden: true });
  let token = "";

  async function showMore() {
    /** @type {{ files: LeftOut[], next_page_token: string }} */
    const { files, next_page_token } = await get(`/documents/${doc.id}/left-out`, { page_token: token });
    for (const { name, reason } of files)
      list.append(h("li", null, h("bdi", null, name), ": ", h("small", null, reason)));
    token = next_page_token;
    more.hidden = !token;
    if (mayRetry && files.some(({ reason }) => needsPassword(reason))) retry.hidden = false;
  }

  showMore().catch(notifyFailure);
  return panel("Left out", note(`${counted(doc.left_out, "file")} gave neither pages nor text.`), list, row(more, retry));
}
