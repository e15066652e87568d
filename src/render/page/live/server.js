// What the server sends, and how it is asked. Every number on the page comes from there.

import { report } from "../data.js";

/** @import { HeatMap, Report, Series } from "../data.js" */
/** @import { Change } from "./changes.js" */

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
 * @typedef {{version: number, inputs: Input[], expectations: Expectation[], errors: string[], isStale: boolean, unsaved: Change[]}} Tuning
 *   If it `isStale`, the files cannot be read, and all but the errors is from before.
 * @typedef {Report & {tuning: Tuning}} State The files as they stand.
 */

/**
 * @typedef {{chart: number, entity: number, count: number, levels?: number[], bands?: Series["bands"], format?: Series["format"]}} Line
 *   A line that has moved, and how many of the values are its own. Without `levels`, it has those that it had.
 * @typedef {{lines: Line[], values: Float64Array, heatMaps: HeatMap[], expectations: Expectation[], errors: string[]}} Moves
 */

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
    if (!response.ok) return null;
    const isJson = response.headers.get("content-type")?.startsWith("application/json");
    return isJson ? await response.json() : unpack(await response.arrayBuffer());
  } catch {
    giveUp();
    return null;
  }
}

/**
 * The answer to a drag is doubles, the first of which counts the others, and then JSON.
 * @param {ArrayBuffer} bytes
 */
function unpack(bytes) {
  const values = new Float64Array(bytes, 8, new Float64Array(bytes, 0, 1)[0]);
  return { values, ...JSON.parse(new TextDecoder().decode(bytes.slice(8 + values.byteLength))) };
}

/**
 * Calls of the result while `work` is running come to one more run after it, which they wait for.
 * @param {() => Promise<void>} work
 */
export function oneAtATime(work) {
  let isWanted = false;
  /** @type {?Promise<void>} */
  let running = null;
  const run = async () => {
    try {
      while (isWanted) {
        isWanted = false;
        await work();
      }
    } finally {
      running = null;
    }
  };
  return () => {
    isWanted = true;
    return (running ??= run());
  };
}
