// The numbers that the page holds.

import { formatted } from "./numbers.js";

/** @import { Format } from "./numbers.js" */

/**
 * One entity's values of one stat. Each list has an item for each level.
 * @typedef {object} Series
 * @property {number} entity An index into the entities.
 * @property {Format} [format]
 * @property {number[]} levels Rising.
 * @property {number[] | Float64Array} values
 * @property {([number, number] | null)[]} [bands] The lowest and the highest draw.
 * @property {(string | null)[]} [ranks]
 * @property {Series} [saved] Where it was before it was moved.
 */

/**
 * @typedef {{series: Series, index: number}} Point
 * @typedef {{name: string, classes: string, marker: string}} Entity
 * @typedef {{stat: string, isSteep: boolean, series: Series[]}} Chart
 * @typedef {{severity: string, code: string, message: string, help: ?string, place: string}} Finding
 * @typedef {{isLog: boolean, hasBands: boolean}} Options
 */

/**
 * @typedef {{roles: string, members: string[], isSorted: boolean, indexes: number[]}} Axis
 * @typedef {object} HeatMap
 * @property {string} stat
 * @property {string} matchup
 * @property {Format} [format]
 * @property {Axis} across
 * @property {Axis} down
 * @property {[string, string][]} names For each row, what its combinations' names have before and after the column.
 * @property {number[]} levels
 * @property {(number | null)[] | null} ownLevels Row by row, if each combination has one level of its own.
 * @property {(number | null | "fault")[]} values Level by level, and in each row by row.
 */

/**
 * @typedef {object} Report
 * @property {boolean} isLog
 * @property {Entity[]} entities
 * @property {Chart[]} charts
 * @property {HeatMap[]} heatMaps
 * @property {number[][]} colours Those of a heat map from low to high, as red, green and blue.
 * @property {Finding[]} findings
 * @property {string[]} remarks
 * @property {unknown} [tuning] The live page has it.
 */

/** @type {Report} */
export const report = JSON.parse(document.getElementById("data")?.textContent ?? "");

export const isLive = report.tuning !== undefined;

/** With more entities than this in a chart, colours and names would be noise. */
export const CROWD = 24;

/**
 * Whether the scale has a place for `number`.
 * @param {number} number
 * @param {Options} options
 */
export function isShown(number, { isLog }) {
  return number > 0 || !isLog;
}

/**
 * The least and the most that are drawn, with the bands and the saved lines.
 * @param {Series[]} all
 * @param {Options} options
 * @returns {[number, number]}
 */
export function extentOf(all, options) {
  let [least, most] = [Infinity, -Infinity];
  const widen = (/** @type {Series["values"]} */ numbers) => {
    for (let index = 0; index < numbers.length; index++) {
      const number = numbers[index];
      if (number < least && isShown(number, options)) least = number;
      if (number > most && isShown(number, options)) most = number;
    }
  };
  for (const { values, bands, saved } of all) {
    widen(values);
    if (saved) widen(saved.values);
    if (options.hasBands) bands?.forEach((band) => band && widen(band));
  }
  return [least, most];
}

/**
 * Whether it has at every level what `first` has at its first.
 * @param {Series} series
 */
export function isSteady(series, first = series) {
  const [value, band] = [first.values[0], String(first.bands?.[0])];
  return series.values.every((own, index) => own === value && String(series.bands?.[index]) === band);
}

/** @param {Point} point */
export function valueText({ series, index }) {
  return formatted(series.values[index], series.format);
}

/** @param {Point} point */
export function bandText({ series, index }) {
  return series.bands?.[index]?.map((end) => formatted(end, series.format)).join(" to ") ?? "";
}

/** @type {(a: unknown[], b: unknown[]) => boolean} */
export function areAlike(a, b) {
  if (a.length !== b.length) return false;
  for (let index = 0; index < a.length; index++) if (a[index] !== b[index]) return false;
  return true;
}
