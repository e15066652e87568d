// The unsaved changes, and the steps to earlier and later ones. The browser keeps them over a reload.

import { fullName, saved } from "./server.js";

/** @import { Input } from "./server.js" */

/** @typedef {{id: string, name: string, old: ?number, new: number}} Change `old` is what the file had. */

const MOST_STEPS = 100;

/** Its `edit` event follows each step of the user's, and `change` each change to the list. */
export const edits = new EventTarget();

/**
 * `offered` were left unsaved when `tune` last ran.
 * @type {{token: string, list: Change[], earlier: Change[][], later: Change[][], offered: Change[]}}
 */
const kept = recall() ?? { token: location.pathname, list: [], earlier: [], later: [], offered: saved.tuning.unsaved };

/** The input whose drag or typing is still going on, and so is one step. @type {?string} */
let openStep = null;

function recall() {
  try {
    const stored = JSON.parse(localStorage.getItem("changes") ?? "null");
    return stored?.token === location.pathname ? stored : null;
  } catch {
    return null;
  }
}

function remember() {
  try {
    localStorage.setItem("changes", JSON.stringify(kept));
  } catch {
    // Without storage, the server still has the changes to offer.
  }
  edits.dispatchEvent(new Event("change"));
}

/** @param {Change[]} list */
function edit(list) {
  kept.list = list;
  edits.dispatchEvent(new Event("edit"));
  remember();
}

// Another tab has made a change.
addEventListener("storage", ({ key }) => {
  if (key !== "changes") return;
  Object.assign(kept, recall());
  for (const event of ["edit", "change"]) edits.dispatchEvent(new Event(event));
});

export function changes() {
  return kept.list;
}

/** @param {{id: string}} input */
export function changeOf(input) {
  return kept.list.find(({ id }) => id === input.id);
}

export function offered() {
  return kept.offered.filter((change) => !changeOf(change));
}

/** @param {boolean} isTaken */
export function answerOffer(isTaken) {
  const taken = isTaken ? offered() : [];
  kept.offered = [];
  if (isTaken) beginStep();
  edit([...kept.list, ...taken]);
}

export function canUndo() {
  return kept.earlier.length > 0;
}

export function canRedo() {
  return kept.later.length > 0;
}

/**
 * Gives inputs new values, as one step. `null` gives an input its formula back.
 * @param {[Input, ?number][]} values
 */
export function setValues(values) {
  const only = values.length === 1 ? values[0][0].id : null;
  if (only === null || only !== openStep) beginStep();
  openStep = only;
  let { list } = kept;
  for (const [input, value] of values) {
    const index = list.findIndex(({ id }) => id === input.id);
    // A change that clashes with the file goes on clashing, until the user settles that.
    const old = index < 0 ? input.value : list[index].old;
    const own = value === null || (value === old && old === input.value) ? [] : [{ id: input.id, name: fullName(input), old, new: value }];
    list = index < 0 ? [...list, ...own] : list.toSpliced(index, 1, ...own);
  }
  edit(list);
}

/**
 * Lets a change replace what the file has now.
 * @param {Input} input
 */
export function overrule({ id, value }) {
  beginStep();
  edit(kept.list.map((change) => (change.id === id ? { ...change, old: value } : change)));
}

export function endStep() {
  // A step that came back to where it began is none.
  const isIdle = openStep !== null && JSON.stringify(kept.earlier.at(-1)) === JSON.stringify(kept.list);
  openStep = null;
  if (!isIdle) return;
  kept.earlier.pop();
  remember();
}

/**
 * Takes back the changes that pass the test, as one step.
 * @param {(change: Change) => boolean} test
 */
export function takeBack(test) {
  beginStep();
  edit(kept.list.filter((change) => !test(change)));
}

/** @type {(from: Change[][], to: Change[][]) => void} */
function travel(from, to) {
  endStep();
  const list = from.pop();
  if (!list) return;
  to.push(kept.list);
  edit(list);
}

export const undo = () => travel(kept.earlier, kept.later);
export const redo = () => travel(kept.later, kept.earlier);

/**
 * Drops the changes that the files now have. That of an input which is gone waits for its return.
 * @param {Map<string, Input>} inputs
 */
export function settle(inputs) {
  /** @param {Change} change */
  const isOpen = (change) => inputs.get(change.id)?.value !== change.new;
  kept.offered = kept.offered.filter(isOpen);
  if (!kept.list.every(isOpen)) Object.assign(kept, { list: kept.list.filter(isOpen), earlier: [], later: [] });
  remember();
}

function beginStep() {
  endStep();
  kept.earlier = [...kept.earlier.slice(1 - MOST_STEPS), kept.list];
  kept.later = [];
}
