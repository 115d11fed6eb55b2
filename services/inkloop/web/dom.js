// Builds elements. Strings always become text nodes, so nothing that a page or a file name holds is ever markup.

/** @typedef {Node | string | number | false | null | undefined} Content */
/** @typedef {Content | Content[] | Content[][]} Child */
/** @typedef {Record<string, any> | null} Props */

/**
 * Props: `onclick` and the like are listeners, `style` is an object, and what the element has as a property is set as
 * one. The rest (`class`, `for`, `aria-*`, `data-*`) are attributes. Null and undefined are left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Props} [props]
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, props, ...children) {
  const element = document.createElement(tag);
  fill(element, ...children); // first, so that a select can be given its value
  for (const [name, value] of Object.entries(props ?? {})) {
    if (value === undefined || value === null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2).toLowerCase(), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (!(name in element && Reflect.set(element, name, value))) element.setAttribute(name, String(value));
  }
  return element;
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} [attributes]
 * @param {...Child} children
 * @returns {SVGElementTagNameMap[Tag]}
 */
export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  fill(element, ...children);
  return element;
}

/**
 * Replaces an element's children.
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  const shown = children.flat(2).filter((child) => child !== false && child !== null && child !== undefined);
  element.replaceChildren(...shown.map((child) => (typeof child === "number" ? String(child) : child)));
}

/**
 * Shows a dialog, and removes it when it closes. The focus and the caret go back where they were at once, since a
 * browser may leave a field that looks ready and takes no typing.
 * @param {HTMLDialogElement} dialog
 */
export function showModal(dialog) {
  const focused = document.activeElement;
  const field = focused instanceof HTMLTextAreaElement || focused instanceof HTMLInputElement ? focused : undefined;
  const { selectionStart: start, selectionEnd: end, selectionDirection: direction, value } = field ?? {};
  dialog.close = () => {
    if (!dialog.isConnected) return;
    HTMLDialogElement.prototype.close.call(dialog);
    dialog.remove();
    if (!(focused instanceof HTMLElement)) return;
    const caret = field?.value === value ? [start, end] : [field?.selectionStart, field?.selectionEnd];
    focused.blur();
    focused.focus({ preventScroll: true });
    if (typeof start === "number") field?.setSelectionRange(caret[0] ?? 0, caret[1] ?? 0, direction ?? undefined);
  };
  dialog.addEventListener("cancel", (event) => {
    if (event.target !== dialog) return;
    event.preventDefault();
    dialog.close();
  });
  dialog.addEventListener("close", () => dialog.close());
  dialog.showModal();
}
