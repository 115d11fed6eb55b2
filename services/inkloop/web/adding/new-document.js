// Adds a document: its scans, and how they are to be read.

import { get, post } from "../api.js";
import { h } from "../dom.js";
import { field, form, labelled, submit } from "../forms.js";
import { navigate } from "../router.js";
import { panel, row } from "../screens/parts.js";
import { budgetField } from "../documents/settings.js";
import { sourceFields } from "./sources.js";
import { upload } from "./upload.js";
import { dollars } from "../screens/wording.js";

/** @import { Document, Engine, PresetVersion } from "../types.js" */

const DEFAULT_PRESET = "plain-text";
const DEFAULT_BUDGET_USD = 10;
const ANY_MODEL = ":MODEL"; // how ListEngines names a provider whose model is still to be chosen

/** @param {import("../screens/index.js").Visit} visit */
export async function newDocument({ signal }) {
  const [{ presets }, { engines }, { documents }] = await Promise.all(["/presets", "/engines", "/documents"].map((it) => get(it)));
  const title = h("input", { name: "title", required: true, maxLength: 500, dir: "auto" });
  let suggested = "";

  const sources = sourceFields(signal, (firstName) => {
    if (!title.value || title.value === suggested) title.value = titleFor(firstName);
    suggested = titleFor(firstName);
  });

  /** @param {Record<string, string>} values */
  async function create({ title, preset, engine, model, budget, like }) {
    const batch = sources.batch();
    const named = engine.endsWith(ANY_MODEL) ? engine.replace(ANY_MODEL, `:${model.trim()}`) : engine;
    const created = await post("/documents", { title, preset, engine: named, budget_usd: Number(budget), like });
    upload(created.id, batch, { isNew: true, done: () => navigate(`/documents/${created.id}/overview`) });
  }

  const details = form(
    create,
    labelled("Title", title),
    presetField(presets),
    engineFields(engines),
    likeField(documents),
    budgetField(DEFAULT_BUDGET_USD),
    row(submit("Upload and read")),
  );
  sources.picker.append(h("div", { class: "row fields hinted" }, sources.options));
  return {
    title: "Add a document",
    content: [
      h("h1", null, "Add a document"),
      h("div", { class: "columns" }, sources.picker, panel("Details", details)),
    ],
  };
}

/** @param {string} name The first file's, which gives its folder's name or else its own. */
function titleFor(name) {
  return name.includes("/") ? name.split("/")[0] : name.replace(/\.[^.]+$/, "");
}

/** @param {PresetVersion[]} presets */
function presetField(presets) {
  const options = presets.map(({ name }) => h("option", { value: name }, name));
  const choice = h("select", { name: "preset", value: DEFAULT_PRESET, onchange: describe }, options);
  const hint = h("span");
  function describe() {
    hint.textContent = presets[choice.selectedIndex]?.description ?? "";
  }
  describe();
  return labelled("Preset", choice, hint);
}

/** @param {Document[]} documents */
function likeField(documents) {
  const teachers = documents.filter(({ counts }) => counts.confirmed + counts.corrected > 0);
  if (!teachers.length) return [];
  const options = teachers.map(({ id, title }) => h("option", { value: id }, title));
  const choice = h("select", { name: "like" }, h("option", { value: "" }, "None"), options);
  return labelled("Same hand as", choice, "The local engine starts from what that document has taught it.");
}

/** @param {Engine[]} engines */
function engineFields(engines) {
  const options = engines.map(({ name, problem }) =>
    h("option", { value: name }, name.replace(ANY_MODEL, ""), problem && " (not set up)"),
  );
  const choice = h("select", { name: "engine", onchange: describe }, options);
  const hint = h("span");
  const model = field("Model", { name: "model", required: true }, "As the provider names it.");
  function describe() {
    const engine = engines[choice.selectedIndex];
    hint.textContent = engine.problem || terms(engine);
    choice.setCustomValidity(engine.problem);
    model.hidden = !engine.name.endsWith(ANY_MODEL);
    model.querySelector("input")?.toggleAttribute("disabled", model.hidden);
  }
  describe();
  return [labelled("Engine", choice, hint), model];
}

/** @param {Engine} engine */
function terms({ provider, input_usd, output_usd }) {
  if (provider === "local" || provider === "kraken") {
    return "Free. It runs on inkloop’s own server, and learns the hand from your corrections.";
  }
  const sent = "Page images are sent to this language model.";
  if (!input_usd || !output_usd) return sent;
  return `${sent} A million tokens cost ${dollars(input_usd)} in and ${dollars(output_usd)} out.`;
}
