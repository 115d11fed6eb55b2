// What the keys and buttons do. An action that gives false leaves its key to the browser.

import { arranging } from "./arranging.js";
import { correcting } from "./correcting.js";
import { deciding } from "./deciding.js";
import { looking } from "./looking.js";

/** @import { Workbench } from "../workbench.js" */
/** @typedef {Record<string, (event?: KeyboardEvent) => unknown>} Actions */

/** @param {Workbench} bench @returns {Actions} */
export function actionsOf(bench) {
  if (bench.openPage.readOnly) return looking(bench);
  return { ...looking(bench), ...correcting(bench), ...arranging(bench), ...deciding(bench), ...bench.tagging.actions };
}
