// Shows the screen that the address names.

import { whoAmI } from "./api.js";
import { h } from "./dom.js";
import { startRouter } from "./router.js";
import { showScreen, showTrouble } from "./screens/index.js";

const VERIFY = /^\/documents\/([^/]+)(?:\/pages\/([^/]+))?\/?$/;

let root = h("div");
let leaving = new AbortController();

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  // Each screen has a root of its own, so one that answers late cannot draw over the next.
  root.remove();
  const own = (root = h("div", { id: "root" }));
  document.body.prepend(own);
  scrollTo(0, 0);
  try {
    const me = await whoAmI();
    const [, documentId, page] = VERIFY.exec(location.pathname) ?? [];
    if (signal.aborted) return;
    if (!me || !documentId) return await showScreen(own, me, signal);

    const verify = await import("./verify/screen.js");
    if (signal.aborted) return;
    own.classList.add("whole-window");
    const asked = new URLSearchParams(location.search).get("line") ?? "";
    const line = /^\d+$/.test(asked) ? Number(asked) : undefined;
    const cleanUp = await verify.show(own, { documentId, page, line, me });
    if (signal.aborted) cleanUp();
    else signal.addEventListener("abort", () => cleanUp());
  } catch (error) {
    showTrouble(own, error);
  }
}

startRouter(show);
