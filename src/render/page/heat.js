// A matchup's heat map, with a slider for the level.

import { heatField, heatTable } from "./cells.js";
import { isShown, report } from "./data.js";
import { html, note, scrollBack } from "./dom.js";
import { count, formatted } from "./numbers.js";
import { pick } from "./pick.js";
import { lasting } from "./view.js";

/** @import { Slice } from "./cells.js" */
/** @import { Axis, HeatMap, Options } from "./data.js" */
/** @typedef {{rows: number[], columns: number[], passes: (row: number, column: number) => boolean}} Chosen */

/** Past these, cells are too small for their numbers. */
const [MOST_TABLE_ROWS, MOST_TABLE_COLUMNS] = [200, 30];

/** The level on show in each map, by its title. @type {Record<string, number>} */
const shownLevels = lasting("levels", {});

/** @param {HeatMap} map */
export function titleOf({ stat, matchup }) {
  return `${stat} of ${matchup}`;
}

/** @param {Axis} axis */
function axisText({ roles, members, isSorted }) {
  return isSorted ? `${roles} (${members.length}, by rising mean)` : roles;
}

/** @type {(map: HeatMap, row: number, column: number) => string} */
function combinationName({ names, across }, row, column) {
  return names[row][0] + across.members[column] + names[row][1];
}

/** @param {HeatMap} map */
export function* combinationNames(map) {
  for (const row of map.down.members.keys()) {
    for (const column of map.across.members.keys()) yield combinationName(map, row, column);
  }
}

/**
 * The rows and the columns that have a combination which passes the filter.
 * @param {HeatMap} map
 * @param {((name: string) => boolean) | null} isEntity
 * @returns {Chosen}
 */
export function chosenMembers(map, isEntity) {
  /** @type {Chosen["passes"]} */
  const passes = (row, column) => !isEntity || isEntity(combinationName(map, row, column));
  const rows = [...map.down.members.keys()].filter((row) => map.across.members.some((_, column) => passes(row, column)));
  const columns = [...map.across.members.keys()].filter((column) => rows.some((row) => passes(row, column)));
  return { rows, columns, passes };
}

/**
 * The extremes, the lowest that has a colour, and how many have none.
 * @param {Pick<Slice, "rows" | "columns" | "valueAt">} slice
 * @param {Options} options
 */
function surveyOf({ rows, columns, valueAt }, options) {
  let [lowest, highest] = [{ value: Infinity, y: 0, x: 0 }, { value: -Infinity, y: 0, x: 0 }];
  let [coldest, uncoloured, faults] = [Infinity, 0, 0];
  for (let y = 0; y < rows.length; y++) {
    for (let x = 0; x < columns.length; x++) {
      const value = valueAt(y, x);
      if (value === "fault") faults++;
      if (typeof value !== "number") continue;
      if (value < lowest.value) lowest = { value, y, x };
      if (value > highest.value) highest = { value, y, x };
      if (isShown(value, options)) coldest = Math.min(coldest, value);
      else uncoloured++;
    }
  }
  return { lowest, highest, coldest, uncoloured, faults };
}

/**
 * The cells at one level, their legend, and who has the extremes.
 * @param {HeatMap} map
 * @param {Chosen & {level: number}} shown
 * @param {Options} options
 * @param {number | null} width Without one, it is a table however large.
 */
function heatPicture(map, { level, rows, columns, passes }, options, width) {
  const [height, breadth] = [map.down.members.length, map.across.members.length];
  /** @type {Slice["valueAt"]} */
  const valueAt = (y, x) => (passes(rows[y], columns[x]) ? map.values[(level * height + rows[y]) * breadth + columns[x]] : null);
  const names = { rows: rows.map((row) => map.down.members[row]), columns: columns.map((column) => map.across.members[column]) };
  const { lowest, highest, coldest, uncoloured, faults } = surveyOf({ ...names, valueAt }, options);
  const hasValues = lowest.value <= highest.value;
  if (!hasValues && faults === 0) return [note("There is no value at this level.")];

  const scaled = options.isLog ? Math.log : (/** @type {number} */ value) => value / 2;
  const [low, high] = [scaled(coldest), scaled(highest.value)];
  /** @type {Slice["heatOf"]} */
  const heatOf = (value) => {
    if (typeof value !== "number" || !isShown(value, options)) return null;
    return low < high ? (scaled(value) - low) / (high - low) : 0.5;
  };
  /** @type {Slice["cellAt"]} */
  const cellAt = (y, x) => ({
    map: report.heatMaps.indexOf(map),
    row: map.down.indexes[rows[y]],
    column: map.across.indexes[columns[x]],
    level: map.ownLevels?.[rows[y] * breadth + columns[x]] ?? map.levels[level],
  });
  const slice = { title: titleOf(map), map, ...names, valueAt, cellAt, heatOf };
  const isSmall = rows.length <= MOST_TABLE_ROWS && columns.length <= MOST_TABLE_COLUMNS;
  const isTurned = width === null && !isSmall && columns.length > rows.length;
  const cells = isSmall || width === null ? heatTable(slice, isTurned) : heatField(slice, width);

  /** @type {(word: string, extreme: typeof lowest) => HTMLElement} */
  const link = (word, { value, y, x }) => {
    const text = `${word}: ${formatted(value, map.format)} for ${names.rows[y]} and ${names.columns[x]}.`;
    const button = html("button", { class: "link" }, [text]);
    button.addEventListener("click", () => {
      cells.reveal(y, x);
      pick(cellAt(y, x));
    });
    return button;
  };
  const parts = [cells.element];
  if (coldest <= highest.value) {
    const ramp = html("span", { class: "ramp", style: `background:linear-gradient(to right,${report.colours.map((it) => `rgb(${it})`)})` });
    parts.push(html("p", { class: "legend" }, [formatted(coldest, map.format), ramp, formatted(highest.value, map.format)]));
  }
  const [across, down] = isTurned ? [map.down, map.across] : [map.across, map.down];
  parts.push(note(`${axisText(across)} across, ${axisText(down)} down.`));
  if (hasValues) parts.push(html("p", { class: "note" }, [link("Highest", highest), " ", link("Lowest", lowest)]));
  if (uncoloured > 0) parts.push(note(`${count(uncoloured, "value")} of 0 or less left out of the log scale, with no colour.`));
  if (faults > 0) parts.push(note(`${count(faults, "value")} in red cannot be computed.`));
  return parts;
}

/**
 * @param {HeatMap} map
 * @param {Chosen} members
 * @param {Options} options
 * @param {number | null} width Without one, it is a table however large.
 */
export function heatMap(map, members, options, width) {
  const title = titleOf(map);
  const range = { type: "range", max: map.levels.length - 1, value: Math.max(map.levels.indexOf(shownLevels[title]), 0) };
  const slider = /** @type {HTMLInputElement} */ (html("input", range));
  const [number, picture] = [html("output"), html("div")];
  const draw = () => {
    const level = slider.valueAsNumber;
    number.textContent = slider.ariaValueText = String(map.levels[level]);
    picture.replaceChildren(...heatPicture(map, { level, ...members }, options, width));
  };
  slider.addEventListener("input", () => {
    shownLevels[title] = map.levels[slider.valueAsNumber];
    draw();
    scrollBack(picture);
  });
  slider.hidden = map.levels.length === 1;
  draw();
  return [map.ownLevels ? note("Each is at its own level.") : html("label", {}, ["Level", slider, number]), picture];
}
