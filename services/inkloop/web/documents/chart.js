// A bar for each page, and a line through their running mean.

import { svg } from "../dom.js";

/** @typedef {{ page: number, value: number }} Bar */

const [WIDTH, HEIGHT] = [640, 210];
const PLOT = { left: 56, right: WIDTH - 4, top: 10, bottom: HEIGHT - 26 };
const LEAST_SLOTS = 12; // so that the first few bars are not as wide as the chart
const MOST_LABELS = 12;

/** @param {number[]} values */
export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** @param {number} count of bars */
export const meanSpan = (count) => Math.max(3, Math.round(count / 15));

/**
 * @param {Bar[]} bars
 * @param {(value: number) => string} format
 * @param {string} description for those who cannot see it
 */
export function barChart(bars, format, description) {
  const values = bars.map((bar) => bar.value);
  const ticks = ticksUpTo(Math.max(...values) || 1);
  const slots = Math.max(bars.length, LEAST_SLOTS);
  const slot = (PLOT.right - PLOT.left) / slots;
  const width = slot > 4 ? slot * 0.7 : slot;
  const x = (/** @type {number} */ index) => PLOT.left + (index + 0.5) * slot;
  const y = (/** @type {number} */ value) => PLOT.bottom - (value / Math.max(...ticks)) * (PLOT.bottom - PLOT.top);
  const span = meanSpan(bars.length);
  const trend = values.map(
    (_, index) => `${x(index)},${y(mean(values.slice(Math.max(0, index + 1 - span), index + 1)))}`,
  );
  const labelEvery = Math.ceil(slots / MOST_LABELS);

  return svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": description },
    ticks.map((tick) => [
      svg("line", { x1: PLOT.left, x2: PLOT.right, y1: y(tick), y2: y(tick) }),
      svg("text", { x: PLOT.left - 8, y: y(tick) + 4, "text-anchor": "end" }, format(tick)),
    ]),
    bars.map(({ page, value }, index) => {
      const height = Math.max(2, PLOT.bottom - y(value)); // a perfect page still has a mark
      const place = { x: x(index) - width / 2, y: PLOT.bottom - height, width, height };
      return [
        svg("rect", place, svg("title", {}, `Page ${page}: ${format(value)}`)),
        index % labelEvery === 0 && svg("text", { x: x(index), y: HEIGHT - 8, "text-anchor": "middle" }, page),
      ];
    }),
    svg("polyline", { points: trend.join(" ") }),
  );
}

/** @param {number} most Round steps from 0 that reach it. */
function ticksUpTo(most) {
  const power = 10 ** Math.floor(Math.log10(most / 4));
  const step = power * ([1, 2, 5].find((factor) => factor * power * 4 >= most) ?? 10);
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, index) => index * step);
}
