// A preset's steps as a drawing and in words. Each has a row of its own, so that no arrow passes behind a step.

import { h, svg } from "../dom.js";

/** @import { PresetStep } from "../types.js" */

const [WIDTH, LEFT, HEIGHT, PITCH] = [460, 72, 46, 68];
const LETTERS = 58; // as many as fit in a box

/** What a step does, and when. @param {PresetStep} step */
export function describe({ uses, engine, for_each, condition, fallback_for }) {
  const each = /^\d+$/.test(for_each) ? `for each of ${for_each} items` : `for each of the ${for_each}`;
  const parts = [
    engine ? `${uses} with ${engine}` : uses,
    for_each && each,
    fallback_for && `if ${fallback_for} fails`,
    condition && `if ${condition}`,
  ];
  return parts.filter(Boolean).join(", ");
}

/** A child preset's first steps wait for what their parent does, and the parent for its last. @param {PresetStep[]} steps */
function withChildrenLinked(steps) {
  const linked = steps.map((step) => ({ ...step }));
  for (const parent of [...linked].reverse()) {
    const children = linked.filter(({ name }) => name.replace(/[^/]+$/, "") === `${parent.name}/`);
    const awaited = children.flatMap((child) => child.waits_for);
    for (const child of children) if (!child.waits_for.length) child.waits_for = parent.waits_for;
    if (children.length) parent.waits_for = children.map(({ name }) => name).filter((name) => !awaited.includes(name));
  }
  return linked;
}

/** @param {PresetStep[]} given Each after those that it waits for. */
export function drawSteps(given) {
  const steps = withChildrenLinked(given);
  const rows = new Map(steps.map((step, row) => [step.name, row]));
  const arrows = steps.flatMap((step, row) =>
    step.waits_for.map((name) => arrow(rows.get(name) ?? row, row, name === step.fallback_for)),
  );
  const viewBox = `0 -1 ${WIDTH} ${(steps.length - 1) * PITCH + HEIGHT + 2}`;
  const label = `The steps: ${steps.map((step) => step.name).join(", ")}. They are given in words below.`;
  const words = steps.map((step) => {
    const after = step.waits_for.length ? `. After ${step.waits_for.join(", ")}.` : ".";
    return h("li", null, h("strong", null, step.name), `: ${describe(step)}${after}`);
  });
  return [
    svg("svg", { class: "step-drawing", viewBox, role: "img", "aria-label": label }, arrows, steps.map(box)),
    h("details", null, h("summary", null, "The steps in words"), h("ol", null, words)),
  ];
}

/** @param {PresetStep} step @param {number} row */
function box(step, row) {
  const fitted = (/** @type {string} */ text) => (text.length > LETTERS ? `${text.slice(0, LETTERS - 1)}…` : text);
  const maybe = step.condition || step.fallback_for ? "maybe" : "";
  return svg(
    "g",
    { transform: `translate(${LEFT} ${row * PITCH})` },
    svg("title", {}, `${step.name}: ${describe(step)}`),
    svg("rect", { class: maybe, width: WIDTH - LEFT - 1, height: HEIGHT, rx: 6 }),
    svg("text", { class: "name", x: 12, y: 19 }, fitted(step.name)),
    svg("text", { x: 12, y: 36 }, fitted(describe(step))),
  );
}

/** Straight down to the next row, and round by the margin to any other. @param {number} from @param {number} to @param {boolean} fallback */
function arrow(from, to, fallback) {
  const [start, end] = [from * PITCH + HEIGHT / 2 + 8, to * PITCH + HEIGHT / 2 - 8];
  const bend = LEFT - (LEFT - 2) * (1 - 1 / (to - from)) ** 2 - 6;
  const [line, head] =
    to - from === 1
      ? [`M${LEFT + 32} ${from * PITCH + HEIGHT}V${to * PITCH}`, `M${LEFT + 32} ${to * PITCH}l-4 -7h8z`]
      : [
          `M${LEFT} ${start}H${bend + 8}q-8 0 -8 8V${end - 8}q0 8 8 8H${LEFT}`,
          `M${LEFT} ${end}l-7 -4v8z`,
        ];
  return svg(
    "g",
    {},
    svg("path", { class: fallback ? "maybe" : "", d: line }),
    svg("path", { class: "head", d: head }),
  );
}
