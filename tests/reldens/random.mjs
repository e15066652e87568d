// Seeded random numbers.

let state = 20261225;

/** @returns {number} From 0 up to 1, by Park and Miller's generator. */
export function random() {
  state = (state * 48271) % 2147483647;
  return state / 2147483647;
}

/**
 * @param {number} low
 * @param {number} high
 * @returns {number} A number with no, a few, or all of its decimals.
 */
export function number(low, high) {
  const value = low + random() * (high - low);
  return Number(value.toFixed([0, 1, 2, 5, 17][Math.floor(random() * 5)])) || 1;
}
