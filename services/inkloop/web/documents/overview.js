// One document: where it stands, what it has learned and cost, and what can be done with it.

import { get } from "../api.js";
import { h } from "../dom.js";
import { attentionPanel, pagesNeedingAttention, workInBrowser } from "./attention.js";
import { documentHeading, hasPages } from "./document-parts.js";
import { duplicatesOf, duplicatesPanel } from "./duplicates.js";
import { exportPanel } from "./exports.js";
import { learningPanel } from "./learning.js";
import { leftOutPanel } from "./left-out.js";
import { drawer, keepFresh } from "../screens/live.js";
import { progressPanel } from "./progress.js";
import { isOwner } from "../screens/roles.js";
import { cataloguePanel, settingsPanel } from "./settings.js";
import { statusPanel } from "./status.js";
import { trainingPanel } from "./training.js";
import { outboxOf } from "../verify/state/outbox.js";

/** @import { Child } from "../dom.js" */
/** @import { Document, PersonProgress, PresetVersion } from "../types.js" */

/** @param {import("../screens/index.js").Visit} visit */
export async function overview({ me, documentId, signal }) {
  const path = `/documents/${documentId}`;
  /** @type {Document} */
  let doc;
  let isTraining = false;
  let refreshes = 0;
  const outbox = outboxOf(me, documentId); // which sends what an earlier visit left
  /** @type {{ presets: PresetVersion[] }} Listed once, since that takes the workspace's lock. */
  const { presets } = isOwner(me) ? await get("/presets") : { presets: [] };
  const newest = () => presets.find(({ name }) => name === doc.preset)?.version ?? 0;

  const heading = part(() => documentHeading(doc, me));
  const status = part(() => statusPanel(doc, me, refresh));
  const attention = part(attentionPanel);
  const leftOut = part(() => leftOutPanel(doc, { mayRetry: isOwner(me) && hasPages(doc), refresh }));
  const findDuplicates = duplicatesOf();
  const twice = part((/** @type {Parameters<typeof duplicatesPanel>[0]} */ all) =>
    duplicatesPanel(all, { documentId, mayRemove: isOwner(me), refresh }),
  );
  const learning = part(learningPanel());
  const trained = part(trainingPanel({ path, mayTrain: isOwner(me), refresh }));
  const people = part((/** @type {PersonProgress[]} */ all) => all.length > 0 && progressPanel(all, { path, refresh }));
  const exports = part((/** @type {boolean} */ possible) => possible && exportPanel(() => doc, signal));
  const catalogue = part(() => cataloguePanel(doc, me, refresh));
  const settings = part(() => isOwner(me) && settingsPanel(doc, newest(), refresh));

  async function refresh() {
    const turn = ++refreshes;
    const [fresh, usage, curve, training, pages, progress] = await Promise.all([
      get(path),
      get(`${path}/usage`),
      get(`${path}/learning`),
      get(`${path}/training`),
      pagesNeedingAttention(path),
      isOwner(me) ? get("/progress", { document_id: documentId }) : { people: [] },
    ]);
    if (turn !== refreshes) return; // a later one knows better
    doc = fresh;
    isTraining = training.state === "running" || training.state === "waiting";
    heading.show([doc.title, doc.catalogue, hasPages(doc), doc.state === "done"]);
    status.show(doc);
    attention.show([...workInBrowser(path, outbox), ...pages]);
    leftOut.show([doc.left_out, doc.splitting, hasPages(doc)]);
    void findDuplicates(doc).then((all) => turn === refreshes && twice.show(all));
    learning.show(hasPages(doc) && { pages: curve.pages, usage });
    trained.show(hasPages(doc) && { training, verified: doc.counts.confirmed + doc.counts.corrected });
    people.show(progress.people);
    exports.show(hasPages(doc));
    catalogue.show([doc.title, doc.catalogue]);
    settings.show([doc.title, doc.budget_usd, doc.require_approval, doc.preset, doc.preset_version, doc.renamed_fields]);
    return doc;
  }

  const title = (await refresh())?.title ?? "";
  keepFresh(signal, refresh, () => doc.busy || isTraining || outbox.waiting.length > 0);
  /** @param {...{ element: HTMLElement }} parts */
  const column = (...parts) =>
    h(
      "div",
      { class: "column" },
      parts.map(({ element }) => element),
    );
  const columns = [column(status, attention, leftOut, twice, learning, trained, people), column(exports, catalogue, settings)];
  return { title, content: [heading.element, h("div", { class: "columns" }, columns)] };
}

/**
 * A part of the screen, drawn again only when the value that it is shown changes.
 * @template Value
 * @param {(value: Value) => Child} draw
 */
function part(draw) {
  const element = h("div", { class: "part" });
  return { element, show: drawer(element, draw) };
}
