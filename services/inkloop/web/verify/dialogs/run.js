// A page's way through its preset's steps, and what they made of its text and records.

import { get, post } from "../../api.js";
import { h } from "../../dom.js";
import { messageOf, whileBusy } from "../../forms.js";
import { describe } from "../../presets/drawing.js";
import { drawer, keepFresh } from "../../screens/live.js";
import { table } from "../../screens/parts.js";
import { duration } from "../../screens/wording.js";
import { openDialog } from "./dialog.js";
import { written } from "../text/records.js";

/** @import { Page, Run, StepRun } from "../../types.js" */
/** @import { OpenPage } from "../state/open-page.js" */

const GATE = "verify";

/** @type {Record<string, [name: string, tone: string]>} */
const STATES = {
  waiting: ["Waiting", "muted"],
  queued: ["Queued", "tone-accent"],
  running: ["Running", "tone-accent"],
  done: ["Done", "tone-ok"],
  blank: ["Blank", "muted"],
  failed: ["Failed", "tone-danger"],
  skipped: ["Skipped", "muted"],
};

/** @param {OpenPage} openPage @param {AbortSignal} leaving */
export async function showRun(openPage, leaving) {
  const { path, page: shown } = openPage;
  const [steps, results] = [h("div", { class: "stack" }), h("div", { class: "stack" })];
  const said = h("span", { role: "status" });
  const again = h("button", { onclick: () => whileBusy(again, runAgain) }, "Run the steps after verification again");
  const offer = h("div", { class: "row again" }, again, said);
  /** @type {Set<string>} The steps whose text is unfolded. */
  const unfolded = new Set();
  const showSteps = drawer(steps, (/** @type {Run} */ run) => drawRun(run, unfolded));
  const showResults = drawer(results, drawResults);

  async function refresh() {
    /** @type {[Run, Page]} */
    const [run, { clean_text, derived_records, verified }] = await Promise.all([get(`${path}/run`), get(path)]);
    showSteps(run);
    showResults({ clean_text, derived_records });
    offer.hidden = openPage.readOnly || !verified || !followsVerification(run);
  }

  async function runAgain() {
    try {
      await post(`${path}/reread`);
      said.textContent = "Started. The verified text stays as it is.";
      await refresh();
    } catch (error) {
      said.textContent = messageOf(error);
    }
  }

  await refresh();
  if (openPage.page.id !== shown.id || document.querySelector("dialog[open]")) return;
  const closing = new AbortController();
  const dialog = openDialog(`Steps of page ${shown.number}`, "wide run", steps, offer, results);
  dialog.addEventListener("close", () => closing.abort());
  void keepFresh(AbortSignal.any([leaving, closing.signal]), refresh, () => true);
}

/** @param {Run} run */
function followsVerification({ steps }) {
  const gates = steps.filter(({ step }) => step.uses === GATE).map(({ step }) => step.name);
  return steps.some(({ step }) => step.waits_for.some((name) => gates.includes(name)));
}

/** @param {Run} run @param {Set<string>} unfolded */
function drawRun({ preset, preset_version, steps }, unfolded) {
  const href = `/presets/${preset}?version=${preset_version}`;
  return [
    h("p", null, "Preset: ", h("a", { href }, `${preset}, version ${preset_version}`)),
    h(
      "ol",
      null,
      steps.map((step) => drawStep(step, unfolded)),
    ),
  ];
}

/** @param {StepRun} run @param {Set<string>} unfolded */
function drawStep({ step, state, reason, seconds, items, items_finished, outputs, text }, unfolded) {
  const [name, tone] = STATES[state];
  const figures = [items > 0 && `${items_finished} of ${items} items`, seconds !== undefined && duration(seconds)];
  const named = Object.entries(outputs).filter(([key]) => key !== "status");
  const folded = h(
    "details",
    { open: unfolded.has(step.name), ontoggle: () => unfolded[folded.open ? "add" : "delete"](step.name) },
    h("summary", { "aria-label": `Text of ${step.name}` }, "Text"),
    h("div", { class: "changes" }, text),
  );
  return h(
    "li",
    null,
    h("span", { class: `pill ${tone}` }, name),
    h(
      "div",
      null,
      h("div", { class: "row" }, h("h3", null, step.name), h("small", null, describe(step))),
      reason && h("div", { class: state === "failed" ? "problem" : null }, reason),
      h(
        "div",
        { class: "outputs" },
        named.sort().map(([key, value]) => h("small", null, `${key}: ${value}`)),
      ),
      text && folded,
    ),
    h("small", null, figures.filter(Boolean).join(" · ")),
  );
}

/** @param {Pick<Page, "clean_text" | "derived_records">} page */
function drawResults({ clean_text, derived_records: records = [] }) {
  const names = [...new Set(records.flatMap(Object.keys))].sort();
  const rows = records.map((record) => names.map((name) => written(record[name])));
  /** @type {(title: string, content: HTMLElement) => HTMLElement} */
  const part = (title, content) => h("section", { "aria-label": title }, h("h3", null, title), content);
  return [
    clean_text !== undefined && part("Clean text", h("div", { class: "changes" }, clean_text)),
    names.length > 0 && part("Derived records", table(names, rows)),
  ];
}
