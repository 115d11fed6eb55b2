// Every screen but the verify screen, and the header above them.

import { fill, h } from "../dom.js";
import { messageOf } from "../forms.js";
import { presetEditor } from "../presets/editor.js";
import { presetList } from "../presets/list.js";
import { navigate } from "../router.js";
import { account } from "../accounts/account.js";
import { addPages } from "../adding/add-pages.js";
import { arrange } from "../arranging/arrange.js";
import { benchmarks } from "./benchmarks.js";
import { documentList } from "../documents/document-list.js";
import { join, linkRefusal, signIn } from "../accounts/entrance.js";
import { lexicon } from "../documents/lexicon.js";
import { names } from "../documents/names.js";
import { newDocument } from "../adding/new-document.js";
import { overview } from "../documents/overview.js";
import { trash } from "../documents/trash.js";
import { notify } from "./parts.js";
import { people } from "../accounts/people.js";
import { isOwner } from "./roles.js";
import { search } from "./search.js";

/** @import { Child } from "../dom.js" */
/** @import { Caller } from "../types.js" */

/** @typedef {{ me: Caller, documentId: string, signal: AbortSignal }} Visit `signal` aborts when the person leaves. */
/** @typedef {{ title: string, content: Child }} Screen */

/** @type {Record<string, (visit: Visit) => Promise<Screen>>} */
const SCREENS = {
  "/": documentList,
  "/new": newDocument,
  "/search": search,
  "/trash": trash,
  "/people": people,
  "/account": account,
  "/benchmarks": benchmarks,
  "/presets": presetList,
  "/presets/ID": presetEditor,
  "/presets/ID/copy": presetEditor,
  "/documents/ID/overview": overview,
  "/documents/ID/pages": arrange,
  "/documents/ID/add": addPages,
  "/documents/ID/lexicon": lexicon,
  "/documents/ID/names": names,
};
/** @type {unknown[]} */
const FOR_OWNERS = [newDocument, addPages, people, trash];

/**
 * @param {HTMLElement} root
 * @param {Caller | undefined} me
 * @param {AbortSignal} signal
 */
export async function showScreen(root, me, signal) {
  const path = location.pathname;
  if (path === "/join") return present(root, entrance(), join(me));
  if (!me) return present(root, entrance(), signIn());
  if (linkRefusal()) notify(`${linkRefusal()} You are still signed in as ${me.name}.`, { failed: true });
  if (path === "/signin") return navigate("/", { replace: true });

  const main = h("main");
  fill(root, header(me), main);
  const documentId = /^\/documents\/([^/]+)/.exec(path)?.[1] ?? "";
  const build = SCREENS[path.replace(/^\/(documents|presets)\/[^/]+/, "/$1/ID")];
  let screen;
  if (!build) screen = trouble("There is nothing at this address. Check the link.");
  else if (FOR_OWNERS.includes(build) && !isOwner(me)) screen = trouble("Only an owner of the workspace can open it.");
  else screen = await build({ me, documentId, signal }).catch(trouble);
  if (!signal.aborted) present(root, main, screen);
}

/**
 * @param {HTMLElement} root
 * @param {unknown} error
 */
export function showTrouble(root, error) {
  present(root, entrance(), trouble(error));
}

/**
 * @param {HTMLElement} root
 * @param {HTMLElement} main
 * @param {Screen} screen
 */
function present(root, main, { title, content }) {
  if (!root.isConnected) return;
  document.title = `${title} · inkloop`;
  main.append(h("div", { class: "screen" }, content));
  if (!main.isConnected) fill(root, main);
  // The keyboard, and a screen reader, begin at the new screen and not in the header.
  const heading = main.querySelector("h1");
  heading?.setAttribute("tabindex", "-1");
  const first = main.querySelector("[autofocus]") ?? heading;
  if (first instanceof HTMLElement) first.focus({ preventScroll: true });
}

/** @param {unknown} error */
function trouble(error) {
  const title = "This cannot be shown";
  const again = h("button", { onclick: () => location.reload() }, "Try again");
  const ways = h("div", { class: "row" }, h("a", { class: "button primary", href: "/" }, "Go to the documents"), again);
  return { title, content: h("div", { class: "stack" }, h("h1", null, title), h("p", null, messageOf(error)), ways) };
}

function logo() {
  return [h("img", { src: "/static/icon.svg", alt: "", width: 26, height: 26 }), "inkloop"];
}

function entrance() {
  return h("main", { class: "entrance" }, h("p", { class: "brand" }, logo()));
}

/** @param {Caller} me */
function header(me) {
  const [, section] = location.pathname.split("/");
  const here = ["new", "documents", "trash"].includes(section) ? "/" : `/${section}`;
  /** @type {(href: string, ...text: Child[]) => HTMLElement} */
  const link = (href, ...text) => h("a", { href, "aria-current": href === here ? "page" : null }, ...text);
  return h(
    "header",
    { class: "masthead" },
    h("a", { class: "brand", href: "/" }, logo()),
    h(
      "nav",
      { class: "tab-links", "aria-label": "Workspace" },
      link("/", "Documents"),
      link("/search", "Search"),
      link("/presets", "Presets"),
      link("/benchmarks", "Benchmarks"),
      isOwner(me) && link("/people", "People"),
      link("/account", h("span", { class: "visually-hidden" }, "Account: "), `${me.name} · ${me.workspace}`),
    ),
  );
}
