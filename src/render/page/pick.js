// On the live page, a value can be picked with the pointer or the keyboard, to have it explained.

import { isLive } from "./data.js";

/**
 * @typedef {{stat: string, entity: number, level: number}} ChartCell
 * @typedef {{map: number, row: number, column: number, level: number}} MapCell
 * @typedef {ChartCell | MapCell} Cell
 */

/** @param {Cell} cell */
export function pick(cell) {
  document.dispatchEvent(new CustomEvent("pick", { detail: cell }));
}

/**
 * @template {HTMLElement} E
 * @param {E} element
 * @param {Cell} cell
 */
export function pickable(element, cell) {
  if (!isLive) return element;
  element.classList.add("pickable");
  element.tabIndex = -1;
  element.addEventListener("click", () => pick(cell));
  return element;
}

/**
 * Makes `box` one stop of the Tab key. The arrows move among its values, and Enter picks one.
 * @template {HTMLElement} E
 * @param {E} box
 */
export function withArrowKeys(box) {
  if (!isLive) return box;
  box.addEventListener("keydown", (event) => {
    const current = /** @type {HTMLElement} */ (event.target);
    if (current !== box && !current.matches(".pickable")) return;
    if (event.key === "Enter") return current.click();
    if (!event.key.startsWith("Arrow")) return;
    event.preventDefault();
    const all = [...box.querySelectorAll(".pickable")];
    const isInLine = event.key === "ArrowLeft" || event.key === "ArrowRight";
    const columnOf = (/** @type {Element} */ cell) => (cell instanceof HTMLTableCellElement ? cell.cellIndex : 0);
    const line = isInLine || current === box ? all : all.filter((cell) => columnOf(cell) === columnOf(current));
    const step = current !== box && (event.key === "ArrowLeft" || event.key === "ArrowUp") ? -1 : 1;
    /** @type {HTMLElement | undefined} */ (line[line.indexOf(current) + step])?.focus();
  });
  return box;
}
