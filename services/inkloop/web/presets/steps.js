// The steps' YAML beside their drawing. The server checks the whole preset as one types.

import { post } from "../api.js";
import { fill, h } from "../dom.js";
import { messageOf } from "../forms.js";
import { drawer } from "../screens/live.js";
import { note, panel } from "../screens/parts.js";
import { yamlOf } from "./draft.js";
import { drawSteps } from "./drawing.js";
import { bound } from "./forms.js";

/** @import { PresetStep, PresetVersion } from "../types.js" */
/** @import { Editing } from "./forms.js" */

const PAUSE_MS = 300;

export class Steps {
  #numbers = h("div", { class: "numbers", "aria-hidden": "true" });
  #drawing = h("div", { class: "stack" });
  /** What the last check found, in the steps or elsewhere. */
  verdict = h("div", { id: "verdict", class: "verdict", role: "status" });
  /** @type {number[]} */
  #faultyLines = [];
  #checks = 0;

  /** @param {Editing} editing @param {PresetStep[]} steps */
  constructor(editing, steps) {
    this.draft = editing.draft;
    this.text = h("textarea", {
      ...bound(editing, editing.draft, "steps"),
      "aria-label": "Steps in YAML",
      "aria-describedby": "verdict",
      wrap: "off",
      spellcheck: false,
      autocapitalize: "off",
    });
    this.draw = drawer(this.#drawing, drawSteps);
    this.element = panel(
      "Steps",
      note("What happens to each page. A dashed step runs only on a condition, or when another fails."),
      h("div", { class: "steps" }, h("div", { class: "yaml" }, this.#numbers, this.text), this.#drawing),
    );
    this.draw(steps);
    this.#number();
  }

  checkSoon() {
    const turn = ++this.#checks;
    this.#number();
    setTimeout(() => turn === this.#checks && this.element.isConnected && void this.check(), PAUSE_MS);
  }

  /** Says whether the preset can be published. */
  async check() {
    const turn = ++this.#checks;
    try {
      /** @type {PresetVersion} */
      const checked = await post("/presets", { yaml: yamlOf(this.draft), dry_run: true });
      if (turn === this.#checks) this.#show([], checked.steps);
      return true;
    } catch (error) {
      if (turn === this.#checks) this.#show(faultsIn(messageOf(error), this.draft.steps));
      return false;
    }
  }

  /** @param {ReturnType<typeof faultsIn>} faults @param {PresetStep[]} [steps] */
  #show(faults, steps) {
    this.#faultyLines = faults.flatMap(({ line }) => line ?? []);
    this.#number();
    this.text.ariaInvalid = String(this.#faultyLines.length > 0);
    this.#drawing.classList.toggle("outdated", !steps);
    if (steps) this.draw(steps);
    const said = faults.map(({ line, text }) => {
      const link = line && h("button", { class: "quiet", onclick: () => this.#select(line) }, `Line ${line}`);
      return h("p", { class: "problem" }, link, text);
    });
    fill(this.verdict, steps ? h("p", { class: "tone-ok" }, "No faults found.") : said);
  }

  /** The text area is as tall as its text, so the numbers never need to scroll with it. */
  #number() {
    const lines = this.draft.steps.split("\n");
    const classOf = (/** @type {number} */ line) => (this.#faultyLines.includes(line) ? "faulty" : null);
    this.text.rows = Math.max(lines.length + 1, 8);
    fill(
      this.#numbers,
      lines.map((_, index) => h("div", { class: classOf(index + 1) }, index + 1)),
    );
  }

  /** @param {number} line */
  #select(line) {
    const lines = this.text.value.split("\n").slice(0, line);
    const end = lines.join("\n").length;
    this.text.focus({ preventScroll: true });
    this.text.setSelectionRange(end - (lines.at(-1)?.trimStart().length ?? 0), end);
    this.#numbers.children[line - 1]?.scrollIntoView({ block: "center" });
  }
}

/** A line beyond the steps was written from the forms, so its number would point at nothing. @param {string} message @param {string} steps */
function faultsIn(message, steps) {
  const last = steps.replace(/\n$/, "").split("\n").length;
  const faults = message.replace(/^The preset cannot be used: /, "").split(/; (?=line \d+: )/);
  return faults.map((fault) => {
    const [, line, text = fault] = /^line (\d+): (.*)/s.exec(fault) ?? [];
    return { line: Number(line) <= last ? Number(line) : undefined, text };
  });
}
