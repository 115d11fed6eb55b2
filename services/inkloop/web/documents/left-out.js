// The files that gave neither pages nor text.

import { get } from "../api.js";
import { h } from "../dom.js";
import { action, note, notifyFailure, panel } from "../screens/parts.js";
import { counted } from "../screens/wording.js";

/** @import { Document, LeftOut } from "../types.js" */

/** @param {Document} doc */
export function leftOutPanel(doc) {
  if (!doc.left_out) return false;
  const list = h("ul", { class: "file-names", tabIndex: 0, "aria-label": "Files left out" });
  const more = action("Show more", showMore, { hidden: true });
  let token = "";

  async function showMore() {
    /** @type {{ files: LeftOut[], next_page_token: string }} */
    const { files, next_page_token } = await get(`/documents/${doc.id}/left-out`, { page_token: token });
    for (const { name, reason } of files)
      list.append(h("li", null, h("bdi", null, name), ": ", h("small", null, reason)));
    token = next_page_token;
    more.hidden = !token;
  }

  showMore().catch(notifyFailure);
  return panel("Left out", note(`${counted(doc.left_out, "file")} gave neither pages nor text.`), list, more);
}
