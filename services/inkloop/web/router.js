// Moves between screens without loading the page again.

const NAVIGATED = "inkloop-navigated";
const DOWNLOAD = /^\/documents\/[^/]+\/exports\//;
const SCREEN = /^\/($|(signin|join|new|search|people|account|presets|benchmarks|trash)$|(documents|presets)\/)/;

/**
 * @param {string} url
 * @param {{ replace?: boolean }} [options]
 */
export function navigate(url, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", url);
  dispatchEvent(new Event(NAVIGATED));
}

/**
 * Calls `show` now, and whenever a link, `navigate` or the Back button changes the address.
 * @param {() => void} show
 */
export function startRouter(show) {
  addEventListener(NAVIGATED, show);
  addEventListener("popstate", show);
  document.addEventListener("click", followLink);
  show();
}

/** @param {MouseEvent} event */
function followLink(event) {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  const link = event.target instanceof Element && event.target.closest("a");
  if (!link || link.target || link.origin !== location.origin) return;
  if (!SCREEN.test(link.pathname) || DOWNLOAD.test(link.pathname)) return;
  event.preventDefault();
  navigate(link.href);
}
