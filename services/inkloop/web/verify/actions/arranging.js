// The actions that change the layout.

/** @import { Workbench } from "../workbench.js" */
/** @import { Actions } from "./index.js" */

/** @type {Record<string, { x: number, y: number }>} */
const ARROWS = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

/** @param {Workbench} bench @returns {Actions} */
export function arranging(bench) {
  const { tools, picking, editor, openPage } = bench;
  const { edits } = tools;

  /** The tools need the scan, and keys that are commands. @param {() => unknown} action */
  const onScan = (action) => () => {
    bench.showTable(false);
    editor.setEditing(false);
    return action();
  };

  /** @type {Actions} */
  const actions = {
    layout: onScan(() => tools.turn(!tools.isOn)),
    draw: onScan(() => tools.takeUp("draw")),
    place: onScan(() => tools.takeUp("place")),
    cutLine: onScan(() => tools.takeUp("cut")),
    reshape: onScan(() => tools.takeUp("reshape")),
    pickUp: (event) => picking.step(-1, Boolean(event?.shiftKey)),
    pickDown: (event) => picking.step(1, Boolean(event?.shiftKey)),
    pickMore: () => (tools.isExtending = !tools.isExtending),
    pickRegion: () => picking.toggleRegion(),
    moveUp: () => edits.move(-1),
    moveDown: () => edits.move(1),
    deleteLines: () => edits.delete(),
    join: () => edits.join(),
    cutRegion: () => edits.cutRegion(),
    asText: () => edits.mark("text"),
    asHeading: () => edits.mark("heading"),
    asMargin: () => edits.mark("margin"),
    asIgnored: () => edits.mark("ignored"),
    movePen: (event) => event && tools.movePen(ARROWS[event.key], event.shiftKey),
    nextHandle: (event) => tools.nextHandle(event?.shiftKey ? -1 : 1),
    pressPen: () => tools.pressPen(),
    putDown: () => tools.putDown(),
  };
  const usesPen = ["movePen", "nextHandle", "pressPen"];
  return Object.fromEntries(
    Object.entries(actions).map(([name, action]) => [
      name,
      (event) => {
        if (openPage.loading) return undefined;
        if (!usesPen.includes(name)) tools.putDown();
        const result = action(event);
        bench.followSelection();
        return result || undefined;
      },
    ]),
  );
}
