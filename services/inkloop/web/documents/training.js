// The training of a document's own recogniser: its progress, or its result.

import { post } from "../api.js";
import { h } from "../dom.js";
import { action, note, panel, row } from "../screens/parts.js";

/** @import { Training } from "../types.js" */

const FEWEST_PAGES = 4;
const ABOUT = "With enough verified pages, inkloop trains on this handwriting whenever the server is idle.";

/** @param {{ path: string, mayTrain: boolean, refresh: () => Promise<unknown> }} inDocument */
export function trainingPanel({ path, mayTrain, refresh }) {
  async function train() {
    await post(`${path}/training`, {});
    await refresh();
  }

  return (/** @type {{ training: Training, verified: number } | false} */ known) => {
    if (!known || (!known.training.state && known.verified < FEWEST_PAGES)) return null;
    const { state, summary, steps, steps_done } = known.training;
    const isRunning = state === "running";
    return panel(
      "Training",
      summary ? h("p", null, summary) : note(ABOUT),
      isRunning && h("progress", { "aria-label": "Training", ...(steps ? { max: steps, value: steps_done } : {}) }),
      mayTrain && !isRunning && row(action("Train now", train)),
    );
  };
}
