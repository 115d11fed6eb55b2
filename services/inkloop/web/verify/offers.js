// The buttons under the text.

/** @import { Offer } from "./notices.js" */
/** @import { Workbench } from "./workbench.js" */

/** @param {Workbench} bench @returns {Offer[]} */
export function offersOf(bench) {
  const { openPage, decisions, editor, tools, showsTable } = bench;
  const { page, changed, empty, edits } = openPage;
  const { editing } = editor;
  /** @type {Offer[]} */
  const table = bench.hasTable ? [["table", showsTable ? "Scan and text" : "Table", editing ? "Chord+T" : "T"]] : [];
  if (openPage.readOnly) return table;
  const nothingToConfirm = !changed && (page.verified || page.proposed_by === decisions.me || empty);
  const label = nothingToConfirm ? "Next" : decisions.wouldApprove ? "Approve" : "Confirm";
  const doubts = editor.doubts.length;
  const inText = !tools.isOn && !bench.table.showsColumns;
  /** @type {(Offer | false)[]} */
  const offers = [
    ["confirm", label, editing || showsTable ? "Ctrl+Enter" : "Enter"],
    !showsTable && (editing ? ["stopEditing", "Done", "Escape"] : ["edit", "Edit", "E"]),
    inText &&
      doubts > 0 && ["nextDoubt", doubts === 1 ? "1 doubt" : `${doubts} doubts`, showsTable ? "Chord+Q" : "Tab"],
    inText &&
      !empty &&
      !decisions.againstLines && [
        "confirmLine",
        showsTable ? "Row" : "Line",
        editing || showsTable ? "Shift+Enter" : "Space",
      ],
    ...table,
    !showsTable && ["layout", "Layout", editing ? "" : "L", tools.isOn],
    (editing || (showsTable && inText)) && ["palette", "Ω"],
    !editing && !page.verified && !tools.isOn && ["skip", "Skip", "S"],
    ["undo", "Undo"],
    edits.future.length > 0 && ["redo", "Redo"],
    changed && !editing && ["discard", "Discard"],
  ];
  return offers.filter((offer) => offer !== false);
}

/** @param {Workbench} bench @returns {Offer[]} */
export function layoutOffersOf({ tools, picking, editor }) {
  if (!tools.isOn || editor.editing) return [];
  const { group, line } = picking;
  const purpose = tools.pen?.purpose;
  const kind = editor.layout.regions.find(({ id }) => id === line?.region)?.kind;
  return [
    ["draw", "Draw", "D", purpose === "draw"],
    ["place", "Place", "P", purpose === "place"],
    ["cutLine", "Cut", "X", purpose === "cut"],
    ["join", "Join", "J"],
    ["reshape", "Reshape", "R", purpose === "reshape"],
    ["deleteLines", "Delete"],
    ["moveUp", "Up"],
    ["moveDown", "Down"],
    ["pickMore", "Pick more", "", tools.isExtending],
    ["pickRegion", "Region", "A", Boolean(group)],
    ["cutRegion", "New region", "B"],
    ["columns", "Columns"],
    ["asText", "Text", "T", kind === "text"],
    ["asHeading", "Heading", "H", kind === "heading"],
    ["asMargin", "Margin", "M", kind === "margin"],
    ["asIgnored", "Ignore", "I", kind === "ignored"],
  ];
}
