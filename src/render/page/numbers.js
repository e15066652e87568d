// Numbers for people to read. A stat's format is as in `digits.rs`, and a test holds the two equal.

/** @typedef {{notation?: "plain" | "thousands" | "percent" | "short", places?: number}} Format */

const UNITS = ["", "k", "M", "B", "T"];

/** Making one takes far longer than using it. @type {Map<string, Intl.NumberFormat>} */
const spellers = new Map();

/**
 * @param {number} number
 * @param {[number, number]} decimals The fewest and the most.
 */
function positional(number, [fewest, most], useGrouping = false) {
  const key = `${fewest} ${most} ${useGrouping}`;
  const options = { minimumFractionDigits: fewest, maximumFractionDigits: most, useGrouping };
  const speller = spellers.get(key) ?? new Intl.NumberFormat("en-US", { ...options, signDisplay: "negative" });
  spellers.set(key, speller);
  // Given a number, some browsers round its shortest digits and not its true value.
  return speller.format(/** @type {`${number}`} */ (number.toFixed(most)));
}

/** @type {(number: number, digits: number) => number} */
const significant = (number, digits) => Number(number.toPrecision(digits));

/** @param {number} number */
const exponential = (number) => number.toExponential().replace("+", "");

/**
 * With all its digits.
 * @param {number} number
 */
export function exact(number) {
  const size = Math.abs(number);
  return size === 0 || (size >= 1e-4 && size < 1e15) ? String(number) : exponential(number);
}

/**
 * To six digits, or to the unit if it has more than that before the point.
 * @param {number} number
 */
function brief(number) {
  const size = Math.abs(number);
  return exact(size >= 1e5 && size < 1e15 ? Math.round(number) : significant(number, 6));
}

/**
 * "20.7T": three digits, unless `places` says otherwise.
 * @param {number} number
 * @param {number} [places]
 */
function withUnit(number, places) {
  for (const [power, unit] of UNITS.entries()) {
    const scaled = number / 1000 ** power;
    const digits = places === undefined ? String(significant(scaled, 3)) : positional(scaled, [places, places]);
    if (Math.abs(Number(digits)) < 1000) return digits + unit;
  }
  return exponential(significant(number, 3));
}

/**
 * @param {number} number
 * @param {Format} [format]
 */
export function formatted(number, format) {
  if (!format) return brief(number);
  const { notation, places } = format;
  if (notation === "short") return withUnit(number, places);
  const [value, sign] = notation === "percent" ? [significant(100 * number, 15), "%"] : [number, ""];
  const size = Math.abs(value);
  if (size > 2 ** 53 || (size > 0 && size < 1e-6 && places === undefined)) return exponential(significant(value, 6)) + sign;
  // About five digits, and at least two of a small number.
  const zeros = size > 0 ? -Math.floor(Math.log10(size)) : 0;
  const most = places ?? Math.max(Math.min(4 + zeros, 4), 2, 1 + zeros);
  return positional(value, [places ?? 0, most], notation === "thousands") + sign;
}

/**
 * For where there is room for all the digits, unless the stat has a format.
 * @param {number} number
 * @param {Format} [format]
 */
export function inFull(number, format) {
  return format ? formatted(number, format) : exact(number);
}

/**
 * "500", or "2.5M" on an axis that reaches 10,000.
 * @param {number[]} ticks
 * @param {Format["notation"]} [notation]
 * @returns {string[]}
 */
export function tickLabels(ticks, notation) {
  if (notation === "percent") return tickLabels(ticks.map((tick) => significant(100 * tick, 15))).map((it) => `${it}%`);
  const largest = Math.max(...ticks.map(Math.abs));
  const areShort = largest >= 1e4 && ticks.every((tick) => significant(tick, 4) === tick);
  return ticks.map((tick) => {
    const [size, thousands] = [Math.abs(tick), Math.floor(Math.log10(Math.abs(tick)) / 3)];
    if (notation === "thousands" && largest < 1e12 && size >= 1000) return positional(tick, [0, 4], true);
    if (largest >= 1e15 && size >= 1e4) return exponential(tick);
    return areShort && thousands > 0 && thousands < UNITS.length ? tick / 1000 ** thousands + UNITS[thousands] : exact(tick);
  });
}

/**
 * "1 stat", "2 entities".
 * @param {number} number
 * @param {string} noun
 */
export function count(number, noun) {
  return `${number} ${number === 1 ? noun : `${noun.replace(/y$/, "ie")}s`}`;
}
