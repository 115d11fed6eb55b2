// Asks where pages go, and where a spread is cut.

import { h } from "../dom.js";
import { field, labelled } from "../forms.js";
import { ask, note, tick } from "../screens/parts.js";
import { counted, number, runName } from "../screens/wording.js";

/** @import { Page } from "../types.js" */

/**
 * @param {number[]} run
 * @param {number} count The document's pages.
 * @param {(run: number[], to: number) => void} move
 */
export function askToMove([first, last], count, move) {
  const page = { type: "number", required: true, min: 1, max: count };
  const body = [
    h(
      "div",
      { class: "row fields" },
      field("First page", { ...page, name: "first", value: first }),
      field("Last page", { ...page, name: "last", value: last }),
    ),
    field("Move to", { ...page, name: "to", autofocus: true }, "The number that the first page is to have."),
  ];
  ask({ title: "Move pages", body, verb: "Move" }, async (values) => {
    const [first, last, to] = [values.first, values.last, values.to].map(Number);
    const furthest = count - (last - first);
    if (last < first) throw new Error("The last page comes before the first.");
    if (to > furthest) throw new Error(`These pages can move to ${number(furthest)} at most, which is the end.`);
    move([first, last], to);
  });
}

/**
 * @param {Page[]} pages
 * @param {(fields: { gutter?: number, right_to_left: boolean }) => void} split
 */
export function askToSplit(pages, split) {
  const shown = pages.find((page) => page.image_url);
  if (!shown) throw new Error("There is no image to split.");
  const cut = h("div", { hidden: true });
  const image = h("img", { src: shown.image_url, alt: `Page ${shown.number}`, draggable: false });
  const slider = h("input", { type: "range", min: 5, max: 95, step: 0.1, value: 50, oninput: () => place(true) });
  const onchange = () => place(Boolean(cut.hidden));
  const automatic = tick("Find the gutter automatically", { checked: true, onchange });

  /** @param {boolean} byHand */
  function place(byHand) {
    /** @type {HTMLInputElement} */ (automatic.control).checked = cut.hidden = !byHand;
    cut.style.left = `${slider.value}%`;
  }

  /** @param {PointerEvent} event */
  function point(event) {
    if (event.buttons !== 1) return;
    slider.valueAsNumber = (100 * event.offsetX) / image.clientWidth;
    place(true);
  }

  const each = pages.length > 1 ? `Each of the ${counted(pages.length, "page")} is cut in two. ` : "";
  const body = [
    h("div", { class: "spread", onpointerdown: point, onpointermove: point }, image, cut),
    automatic,
    labelled("Place of the cut", slider, "Or click the image."),
    tick("Read the right half first", { name: "right" }),
    note(`${each}Every line of text goes to the half that it lies on. “Undo split” brings the spread back.`),
  ];
  const title = `Split ${runName([pages[0].number, pages[pages.length - 1].number]).toLowerCase()}`;
  ask({ title, body, verb: "Split" }, async ({ right }) =>
    split({ gutter: cut.hidden ? undefined : slider.valueAsNumber / 100, right_to_left: Boolean(right) }),
  );
}
