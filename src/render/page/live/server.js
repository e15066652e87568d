// What the server sends, and how it is asked. Every number on the page comes from there.

import { report } from "../data.js";

/** @import { HeatMap, Report } from "../data.js" */

/**
 * @typedef {object} Input
 * @property {string} id It stays the same when the files are edited.
 * @property {?string} owner
 * @property {string} name
 * @property {string} file
 * @property {string} place
 * @property {?number} value
 * @property {?string} formula
 * @property {string} mark The decimal mark of its cell or its file.
 */

/**
 * @typedef {{that: string, scope: string, holds: boolean, standing: string}} Expectation
 * @typedef {{version: number, inputs: Input[], expectations: Expectation[], errors: string[], remarks: string[]}} Tuning
 * @typedef {Report & {tuning: Tuning}} State The files as they stand.
 */

/**
 * A line that has moved. Without `levels`, it has those that it had.
 * @typedef {object} Line
 * @property {number} chart
 * @property {number} entity
 * @property {number[]} values
 * @property {number[]} [levels]
 * @property {([number, number] | null)[]} [bands]
 * @property {[string, string][]} [texts]
 */

/** @typedef {{lines: Line[], heatMaps: HeatMap[], expectations: Expectation[], errors: string[]}} Moves */

/** What the files give, while `report` has what is on show. */
export const saved = /** @type {State} */ ({ ...report });

/** The inputs of the files, and the other numbers that the page has met. @type {Map<string, Input>} */
export const inputsById = new Map();

/** @param {Input} input */
export function fullName({ owner, name }) {
  return owner === null ? name : `${owner}.${name}`;
}

/** Its `stop` event says that the server has gone, and `change` that the files have changed. */
export const server = new EventTarget();

const events = new EventSource("events");
events.addEventListener("message", ({ data }) => {
  if (Number(data) !== saved.tuning.version) server.dispatchEvent(new Event("change"));
});
// Some browsers cut the stream when the page is left, which is no news.
addEventListener("beforeunload", () => events.removeEventListener("error", giveUp));
events.addEventListener("error", giveUp);

/** A new server would have another token, so there is no use in trying again. */
function giveUp() {
  events.close();
  server.dispatchEvent(new Event("stop"));
}

/**
 * With no `question`, it only fetches. It gives null if the server has gone, or has newer files.
 * @param {string} route
 * @param {object} [question]
 * @returns {Promise<any>}
 */
export async function ask(route, question) {
  if (events.readyState === EventSource.CLOSED) return null;
  const body = question && JSON.stringify({ version: saved.tuning.version, ...question });
  try {
    const response = await fetch(route, { method: body ? "POST" : "GET", body });
    return response.ok ? await response.json() : null;
  } catch {
    giveUp();
    return null;
  }
}

/**
 * Calls of the result while `work` is running come to one more run after it.
 * @param {() => Promise<void>} work
 */
export function oneAtATime(work) {
  let [isRunning, isWanted] = [false, false];
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isWanted) {
        isWanted = false;
        await work();
      }
    } finally {
      isRunning = false;
    }
  };
}
