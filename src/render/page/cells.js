// The cells of a heat map: a table of numbers, or a field of pixels where that would be too large.

import { report } from "./data.js";
import { html, paged, scrolling } from "./dom.js";
import { formatted } from "./numbers.js";
import { pick, pickable, withArrowKeys } from "./pick.js";
import { followPointer, hideTooltip, showAtPointer } from "./tooltip.js";

/** @import { HeatMap } from "./data.js" */
/** @import { MapCell } from "./pick.js" */

/**
 * The part of a heat map that is on show. A cell is known by its place there.
 * @typedef {object} Slice
 * @property {string} title
 * @property {HeatMap} map
 * @property {string[]} rows
 * @property {string[]} columns
 * @property {(y: number, x: number) => HeatMap["values"][0]} valueAt
 * @property {(y: number, x: number) => MapCell} cellAt
 * @property {(value: HeatMap["values"][0]) => number | null} heatOf From 0 to 1, if it has a colour.
 * @typedef {{element: HTMLElement, reveal: (y: number, x: number) => void}} Cells
 */

/** In pixels: the least that a cell of a field has, and what a name needs. */
const [SMALLEST_CELL, LABEL] = [8, 16];
const [MOST_LABELS, LONGEST_LABEL] = [1000, 20];
/** Browsers leave a much longer canvas blank. */
const TILE = 4096;
const FAULT_COLOUR = [230, 30, 50];

const palette = Array.from({ length: 256 }, (_, step) => {
  const along = (step / 255) * (report.colours.length - 1);
  const below = Math.min(Math.floor(along), report.colours.length - 2);
  const [from, to] = report.colours.slice(below);
  return from.map((part, index) => Math.round(part + (to[index] - part) * (along - below)));
});

/** @type {(slice: Slice, value: HeatMap["values"][0]) => number[] | null} */
function colourOf({ heatOf }, value) {
  const heat = heatOf(value);
  return value === "fault" ? FAULT_COLOUR : heat === null ? null : palette[Math.round(255 * heat)];
}

/**
 * @param {Slice} slice
 * @param {boolean} isTurned Whether its columns go down.
 * @returns {Cells}
 */
export function heatTable(slice, isTurned = false) {
  const { title, map, valueAt, cellAt, heatOf } = slice;
  const [down, across] = isTurned ? [slice.columns, slice.rows] : [slice.rows, slice.columns];
  /** @type {(y: number, x: number) => HTMLElement} */
  const cell = (y, x) => {
    const value = valueAt(y, x);
    if (value === null) return html("td");
    const text = value === "fault" ? "error" : formatted(value, map.format);
    const [colour, element] = [colourOf(slice, value), html("td", { class: "value", tabindex: -1 }, [text])];
    if (colour) {
      element.style.background = `rgb(${colour})`;
      element.classList.add((heatOf(value) ?? 0) < 0.6 ? "on-dark" : "on-light");
    }
    return pickable(element, cellAt(y, x));
  };
  /** @param {number} line */
  const row = (line) =>
    html("tr", {}, [
      html("th", { scope: "row", class: "name" }, [down[line]]),
      ...across.map((_, place) => (isTurned ? cell(place, line) : cell(line, place))),
    ]);
  const headings = across.map((name) => html("th", { scope: "col", class: "name" }, [name]));
  const table = html("table", {}, [html("tr", {}, [html("td"), ...headings])]);
  const more = paged(table, [...down.keys()], { name: title, size: Math.ceil(6000 / across.length) }, row);
  /** @type {Cells["reveal"]} */
  const reveal = (y, x) => {
    const [line, place] = isTurned ? [x, y] : [y, x];
    while (table.childElementCount < line + 2) more.click();
    /** @type {HTMLElement} */ (table.children[line + 1].children[place + 1]).focus();
  };
  return { element: withArrowKeys(scrolling(title, { class: "cells" }, [table, more])), reveal };
}

/**
 * A pixel for each cell, stretched by the browser.
 * @param {Slice} slice
 */
function tilesOf(slice) {
  const [height, width, tiles] = [slice.rows.length, slice.columns.length, /** @type {Node[]} */ ([])];
  for (let top = 0; top < height; top += TILE) {
    for (let left = 0; left < width; left += TILE) {
      const image = new ImageData(Math.min(TILE, width - left), Math.min(TILE, height - top));
      for (let pixel = 0; pixel < image.width * image.height; pixel++) {
        const colour = colourOf(slice, slice.valueAt(top + Math.floor(pixel / image.width), left + (pixel % image.width)));
        if (!colour) continue;
        image.data.set(colour, 4 * pixel);
        image.data[4 * pixel + 3] = 255;
      }
      const style = boxStyle(slice, top, left, image.height, image.width);
      const canvas = /** @type {HTMLCanvasElement} */ (html("canvas", { width: image.width, height: image.height, style }));
      canvas.getContext("2d")?.putImageData(image, 0, 0);
      tiles.push(canvas);
    }
  }
  return tiles;
}

/** @type {(slice: Slice, y: number, x: number, height: number, width: number) => string} */
function boxStyle({ rows, columns }, y, x, height, width) {
  const [down, across] = [100 / rows.length, 100 / columns.length];
  return `top:${y * down}%;left:${x * across}%;height:${height * down}%;width:${width * across}%`;
}

/**
 * A long name's start, and the place where it parts from the one that is most like it.
 * @param {string} name
 * @param {string[]} sorted
 */
function tellingPart(name, sorted) {
  const [letters, index] = [[...name], sorted.indexOf(name)];
  const shared = (other = "") => [...other, ""].findIndex((letter, at) => letter !== letters[at]);
  const start = Math.min(Math.max(shared(sorted[index - 1]), shared(sorted[index + 1])) - 6, letters.length - 13);
  const parts = start > 5 ? [...letters.slice(0, 5), "…", ...letters.slice(start)] : letters;
  return parts.length > LONGEST_LABEL ? `${parts.slice(0, LONGEST_LABEL - 1).join("")}…` : parts.join("");
}

/**
 * As many of the names as there is room for, each in the middle of its cell.
 * @param {string[]} names
 * @param {"top" | "left"} edge
 * @param {number} cellSize
 */
function labelsOf(names, edge, cellSize) {
  const step = Math.ceil(Math.max(LABEL / cellSize, names.length / MOST_LABELS));
  const sorted = names.toSorted();
  const labels = [];
  for (let index = 0; index < names.length; index += step) {
    const text = names[index].length > LONGEST_LABEL ? tellingPart(names[index], sorted) : names[index];
    labels.push(html("span", { style: `${edge}:${(100 * (index + 0.5)) / names.length}%` }, [text]));
  }
  return labels;
}

/**
 * @param {Slice} slice
 * @param {number} width
 * @returns {Cells}
 */
export function heatField(slice, width) {
  const { title, map, rows, columns, valueAt, cellAt } = slice;
  const roomFor = (/** @type {string[]} */ names) => 10 + 7 * Math.min(names.reduce((most, name) => Math.max(most, name.length), 0), LONGEST_LABEL);
  const [top, left] = [roomFor(columns), roomFor(rows)];
  const cellWidth = Math.max(Math.floor((width - left - 24) / columns.length), SMALLEST_CELL);
  const cellHeight = Math.min(Math.max(Math.floor(600 / rows.length), SMALLEST_CELL), 24);
  const cursor = html("span", { class: "cursor", hidden: "" });
  const size = `width:${cellWidth * columns.length}px;height:${cellHeight * rows.length}px`;
  const field = html("div", { class: "field", style: size }, [...tilesOf(slice), cursor]);
  const [style, label] = [`--top:${top}px;--left:${left}px`, `${title}. The table has the values.`];
  const element = scrolling(title, { class: "cells pixels", style, role: "img", "aria-label": label }, [
    html("div", { class: "corner" }),
    html("div", { class: "across" }, labelsOf(columns, "left", cellWidth)),
    html("div", { class: "down" }, labelsOf(rows, "top", cellHeight)),
    field,
  ]);

  /** The cell that the tooltip tells of, and so the one that a click picks. @type {[number, number] | undefined} */
  let shown;
  /** @type {(y: number, x: number, isBroughtIntoView?: boolean) => void} */
  const show = (y, x, isBroughtIntoView) => {
    shown = [Math.min(Math.max(y, 0), rows.length - 1), Math.min(Math.max(x, 0), columns.length - 1)];
    [cursor.style.cssText, cursor.hidden] = [boxStyle(slice, ...shown, 1, 1), false];
    if (isBroughtIntoView) cursor.scrollIntoView({ block: "nearest", inline: "nearest" });
    const [value, { right, top }] = [valueAt(...shown), cursor.getBoundingClientRect()];
    const text = value === null ? "no value" : value === "fault" ? "cannot be computed" : formatted(value, map.format);
    const pointer = { clientX: right - cellWidth / 2, clientY: top + cellHeight / 2 };
    showAtPointer(pointer, `${rows[shown[0]]} and ${columns[shown[1]]}`, [html("p", {}, [`${map.stat}: ${text}`])]);
  };
  const hide = () => {
    cursor.hidden = true;
    hideTooltip();
  };
  /** @param {PointerEvent} event */
  const follow = ({ clientX, clientY }) => {
    const { left, top } = field.getBoundingClientRect();
    show(Math.floor((clientY - top) / cellHeight), Math.floor((clientX - left) / cellWidth));
  };
  const pickShown = () => shown && pick(cellAt(...shown));
  followPointer(field, follow, hide);
  field.addEventListener("click", pickShown);
  element.addEventListener("blur", hide);
  element.addEventListener("keydown", (event) => {
    if (event.key === "Enter") return pickShown();
    const steps = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
    const step = { ...steps, Home: [0, -Infinity], End: [0, Infinity] }[event.key];
    if (!step) return;
    event.preventDefault();
    if (shown) show(shown[0] + step[0], shown[1] + step[1], true);
    else show(0, 0, true);
  });
  /** @type {Cells["reveal"]} */
  const reveal = (y, x) => {
    element.focus();
    show(y, x, true);
  };
  return { element, reveal };
}
