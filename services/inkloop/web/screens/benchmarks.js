// The workspace's benchmarks, each with its runs' figures.

import { getAll, remove } from "../api.js";
import { h } from "../dom.js";
import { navigate } from "../router.js";
import { action, ask, note, notify, table } from "./parts.js";
import { isOwner } from "./roles.js";
import { day, dollars, duration } from "./wording.js";

/** @import { Benchmark, BenchmarkRun, Caller } from "../types.js" */

const HEADINGS = ["Preset", "Engine", "Learning", "CER", "WER", "Field F1", "Cost", "Time a page"];

/** @param {import("./index.js").Visit} visit */
export async function benchmarks({ me }) {
  /** @type {Benchmark[]} */
  const all = (await getAll("/benchmarks", "benchmarks")).reverse();
  const about = "CER and WER are the shares of characters and words that are wrong. A higher field F1 is better.";
  const heading = h("div", null, h("h1", null, "Benchmarks"), all.length > 0 && note(about));
  return { title: "Benchmarks", content: [heading, ...all.map((it) => entry(it, me)), !all.length && nothingYet()] };
}

function nothingYet() {
  return h(
    "div",
    { class: "panel stack nothing-yet" },
    h("h2", null, "No benchmarks yet"),
    note(
      "A benchmark tries presets on your own pages, with learning on and off. " +
        "An owner makes one from a folder of scans, each with its true text in a .txt file of the same name:",
    ),
    h("code", null, "inkloop bench FOLDER --preset NAME --preset OTHER"),
  );
}

/** @param {Benchmark} benchmark @param {Caller} me */
function entry(benchmark, me) {
  const { id, title, create_time, runs } = benchmark;
  const report = { class: "button", href: `/benchmarks/${id}/report`, "aria-label": `Report: ${title}` };
  const deleting = { class: "danger", "aria-label": `Delete ${title}` };
  return h(
    "section",
    { class: "panel stack benchmark" },
    h(
      "div",
      { class: "heading" },
      h("div", null, h("h2", null, h("bdi", null, title)), h("small", null, day(create_time))),
      h("a", report, "Report"),
      isOwner(me) && action("Delete", () => askToDelete(benchmark), deleting),
    ),
    table(HEADINGS, runs.map(figures)),
  );
}

/** @param {BenchmarkRun} run */
function figures({ preset, preset_version, engine, learning, score }) {
  const percent = (/** @type {number} */ share) => `${(100 * share).toFixed(1)}%`;
  return [
    h("a", { href: `/presets/${preset}?version=${preset_version}` }, `${preset}, version ${preset_version}`),
    engine,
    learning ? "On" : "Off",
    percent(score.cer),
    percent(score.wer),
    score.field_f1?.toFixed(2) ?? "–",
    dollars(score.usd),
    duration(score.seconds),
  ];
}

/** @param {Benchmark} benchmark */
function askToDelete({ id, title }) {
  const body = "Its report is removed, and so are the replies that it paid for. This cannot be undone.";
  ask({ title: `Delete “${title}”?`, body, verb: "Delete for good", danger: true }, async () => {
    await remove(`/benchmarks/${id}`);
    navigate("/benchmarks", { replace: true });
    notify(`“${title}” is deleted.`);
  });
}
