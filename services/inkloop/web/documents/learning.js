// How a document is learning: the corrections that each page needed, with its time and cost.

import { fill, h } from "../dom.js";
import { barChart, mean, meanSpan } from "./chart.js";
import { note, panel } from "../screens/parts.js";
import { counted, dollars, duration, number } from "../screens/wording.js";

/** @import { PageEffort, Usage } from "../types.js" */

/**
 * @typedef {object} Measure
 * @property {string} name
 * @property {string} meaning
 * @property {(page: PageEffort) => number | undefined} of
 * @property {(value: number) => string} format
 */

/** @type {Measure[]} */
const MEASURES = [
  {
    name: "Corrections",
    meaning: "Corrections for every 100 characters",
    of: (page) => (100 * page.edits) / Math.max(page.characters, page.edits, 1),
    format: number,
  },
  { name: "Time", meaning: "Seconds to verify a page", of: (page) => page.seconds, format: number },
  { name: "Cost", meaning: "Cost of reading a page", of: (page) => page.usd, format: dollars },
];

/** Gives a function that draws the panel, and remembers the chosen measure from one drawing to the next. */
export function learningPanel() {
  let chosen = MEASURES[0];

  return (/** @type {{ pages: PageEffort[], usage: Usage } | false} */ known) => {
    if (!known) return null;
    const { pages, usage } = known;
    if (!pages.length) {
      return panel(
        "Learning",
        note("Once pages are verified, a chart shows the corrections each needed."),
        figures(usage),
      );
    }
    const figure = h("figure");
    const measures = MEASURES.filter((measure) => measure === MEASURES[0] || pages.some(measure.of));
    const buttons = measures.map((measure) => h("button", { onclick: () => choose(measure) }, measure.name));

    /** @param {Measure} measure */
    function choose(measure) {
      chosen = measure;
      buttons.forEach((button, index) => button.setAttribute("aria-pressed", String(measures[index] === measure)));
      fill(figure, chart(pages, measure));
    }

    choose(measures.includes(chosen) ? chosen : measures[0]);
    const choice =
      measures.length > 1 && h("div", { class: "segments", role: "group", "aria-label": "Chart" }, buttons);
    return panel("Learning", choice, figure, figures(usage));
  };
}

/**
 * @param {PageEffort[]} pages
 * @param {Measure} measure
 */
function chart(pages, { meaning, of, format }) {
  const bars = pages.flatMap((page) => {
    const value = of(page);
    return value === undefined ? [] : [{ page: page.number, value }];
  });
  const values = bars.map((bar) => bar.value);
  const span = Math.min(meanSpan(bars.length), Math.floor(bars.length / 2));
  const some = span === 1 ? "page" : counted(span, "page");
  const change = span
    ? `${format(mean(values.slice(0, span)))} on the first ${some}, ${format(mean(values.slice(-span)))} on the latest`
    : `${format(values[0])} on the first page`;
  const key = `Pages stand in the order they were verified. The line is the mean of the last ${meanSpan(bars.length)}.`;
  return [
    h("figcaption", null, `${meaning}: `, h("strong", null, change)),
    barChart(bars, format, `${meaning}: ${change}`),
    h("small", null, key),
  ];
}

/** @param {Usage} usage */
function figures(usage) {
  const shown = [
    ["Spent", dollars(usage.spent_usd)],
    ["Cost to finish", usage.usd_to_finish === undefined ? "–" : dollars(usage.usd_to_finish)],
    ["Verifying a page", duration(usage.verify_seconds)],
    ["Verifying the rest", duration(usage.verify_seconds_to_finish)],
    ["Reading the rest", duration(usage.read_seconds_to_finish || undefined)],
  ];
  const figure = (/** @type {string[]} */ [name, value]) => h("div", null, h("dt", null, name), h("dd", null, value));
  return h("dl", { class: "figures" }, shown.map(figure));
}
