// Axes. The filter changes their range, so the page works them out as `scale.rs` does.

/** @typedef {{ticks: number[], fraction: (number: number) => number}} Scale */

/**
 * How far from `low` to `high` a number is. What lies outside is held at the ends.
 * @param {number} low
 * @param {number} high
 * @param {boolean} isLog
 * @returns {Scale["fraction"]}
 */
function fractionOf(low, high, isLog) {
  // Halving keeps the widest spans finite.
  const [start, end] = [low, high].map((number) => (isLog ? Math.log(number) : number / 2));
  if (!(start < end)) return () => 0.5;
  return (number) =>
    number <= low ? 0 : number >= high ? 1 : ((isLog ? Math.log(number) : number / 2) - start) / (end - start);
}

/**
 * The shortest run of the rising `ticks` that reaches from `low` to `high`.
 * @param {number[]} ticks
 * @param {number} low
 * @param {number} high
 */
function enclosing(ticks, low, high) {
  return [...new Set(ticks.filter(Number.isFinite))].filter(
    (_, index, all) => !(all[index + 1] <= low || all[index - 1] >= high),
  );
}

/**
 * @param {number} low
 * @param {number} high
 * @param {number} steps
 */
function evenTicks(low, high, steps) {
  const rough = high / steps - low / steps;
  if (rough < 1e-307) return [...new Set([low, high])];
  const exponent = Math.floor(Math.log10(rough));
  const digit = [1, 2, 5].find((digit) => Number(`${digit}e${exponent}`) >= rough * 0.75) ?? 10;
  const first = Math.floor(low / Number(`${digit}e${exponent}`)) - 1;
  const ticks = Array.from(
    { length: 2 * steps + 4 },
    (_, n) => `${(first + n) * digit}e${exponent}`,
  );
  return enclosing(ticks.map(Number), low, high);
}

/**
 * @param {number} low
 * @param {number} high
 */
function logTicks(low, high) {
  const [first, last] = [Math.floor(Math.log10(low)), Math.ceil(Math.log10(high))];
  const digits = high / low <= 100 ? [1, 2, 5] : [1];
  const stride = Math.floor((last - first) / 9) + 1;
  const powers = Array.from({ length: 12 }, (_, n) => (Math.floor(first / stride) + n) * stride);
  const ticks = powers.flatMap((power) => digits.map((digit) => Number(`${digit}e${power}`)));
  return enclosing(ticks, low, high);
}

/**
 * @param {[number, number]} extent
 * @param {boolean} isLog
 * @returns {Scale}
 */
export function valueScale([least, most], isLog) {
  const all = isLog && most / least >= 5 ? logTicks(least, most) : evenTicks(least, most, 5);
  const ticks = all.filter((tick) => tick > 0 || !isLog);
  return { ticks, fraction: fractionOf(Math.min(least, ...ticks), Math.max(most, ...ticks), isLog) };
}

/**
 * @param {{levels: number[]}[]} series
 * @param {number} steps
 * @returns {Scale}
 */
export function levelScale(series, steps) {
  const low = series.reduce((least, { levels }) => Math.min(least, levels[0]), Infinity);
  const high = series.reduce((most, { levels }) => Math.max(most, levels[levels.length - 1]), -Infinity);
  const fraction = fractionOf(low, high, false);
  const areWhole = series.every(({ levels }) => levels.every(Number.isInteger));
  const between = evenTicks(low, high, steps)
    .filter((tick) => Math.min(fraction(tick), 1 - fraction(tick)) > 0.4 / steps)
    .filter((tick) => Number.isInteger(tick) || !areWhole);
  return { ticks: [...new Set([low, ...between, high])], fraction };
}

/**
 * Bars start at 0, or on a log scale short of the least.
 * @param {[number, number]} extent
 * @param {boolean} isLog
 */
export function barFraction([least, most], isLog) {
  const low = isLog ? Math.max(least / 2, Number.MIN_VALUE) : Math.min(least, 0);
  return fractionOf(low, Math.max(most, 0), isLog);
}
