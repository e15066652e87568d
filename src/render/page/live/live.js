// Ties the inputs, the changes and the server to the report.

import { report } from "../data.js";
import { byId, html, input } from "../dom.js";
import { count } from "../numbers.js";
import { render } from "../report.js";
import { lasting } from "../view.js";
import { answerOffer, canRedo, canUndo, changes, edits, endStep, offered, overrule, redo, setValues, settle, takeBack, undo } from "./changes.js";
import { chosen, drawInputs, endTyping, searchRangeOf, updateInputs } from "./inputs.js";
import { ask, inputsById, oneAtATime, saved, server } from "./server.js";
import { closeWorking, explain, offerNumbers } from "./working.js";

/** @import { Chart } from "../data.js" */
/** @import { Change } from "./changes.js" */
/** @import { Expectation, Input, Moves } from "./server.js" */

let [hasStopped, areKept, areAllHolding] = [false, true, false];
let [pendingFindings, pendingMoves, pendingKeep] = [0, 0, 0];

/** The search whose answer is still wanted. @type {?object} */
let search = null;

/**
 * @param {Moves} moves
 * @returns {Chart[]}
 */
function movedCharts({ lines, values }) {
  const charts = saved.charts.map(({ series }) => new Map(series.map((one) => [one.entity, one])));
  let end = 0;
  for (const { chart, entity, count, levels, bands, format } of lines) {
    const old = charts[chart].get(entity);
    end += count;
    if (!old) continue;
    const ranks = old.ranks && levels ? levels.map((level) => old.ranks?.[old.levels.indexOf(level)] ?? null) : old.ranks;
    const own = values.subarray(end - count, end);
    const before = old.levels.length > 0 ? old : undefined;
    charts[chart].set(entity, { entity, format, levels: levels ?? old.levels, values: own, bands, ranks, saved: before });
  }
  return saved.charts.map((chart, index) => ({ ...chart, series: [...charts[index].values()] }));
}

/** @param {Expectation[]} expectations */
function showExpectations(expectations) {
  const failing = expectations.filter(({ holds }) => !holds).length;
  areAllHolding = failing === 0;
  const all = count(expectations.length, "expectation");
  byId("expected").hidden = expectations.length === 0;
  byId("expected-count").textContent = failing > 0 ? `${failing} of ${all} failing` : `${all}, none failing`;
  byId("expected-count").className = failing > 0 ? "fails" : "";
  /** @param {Expectation} expectation */
  const item = ({ that, scope, holds, standing }) => {
    const mark = html("b", { class: "mark" }, [holds ? "✓ " : "✗ "]);
    const whom = html("span", { class: "quiet" }, [` for ${scope}`]);
    return html("li", { class: holds ? "holds" : "fails" }, [
      html("p", { class: "name", title: `${that}, for ${scope}` }, [mark, html("code", {}, [that]), whom]),
      html("p", { class: "name standing", title: standing }, [standing.replaceAll("`", "")]),
    ]);
  };
  byId("expectations").replaceChildren(...expectations.map(item));
}

/**
 * @param {string} heading
 * @param {string[]} lines With none, there is nothing to show.
 */
function showAlert(heading, lines) {
  if (hasStopped) return;
  byId("alert").hidden = lines.length === 0;
  byId("alert").replaceChildren(html("b", {}, [heading]), ...lines.map((line) => html("p", {}, [line])));
}

/** @type {(good: string[], bad?: string[]) => void} */
function say(good, bad = []) {
  const line = (/** @type {string} */ text) => html("p", { class: bad.includes(text) ? "fails" : "" }, [text]);
  byId("message").replaceChildren(...[...good, ...bad].map(line));
}

/** @param {Change} change */
function changeRow(change) {
  const input = inputsById.get(change.id);
  const { name } = change;
  const back = html("button", { "aria-label": `Reset ${name}` }, ["↺"]);
  back.addEventListener("click", () => {
    takeBack(({ id }) => id === change.id);
    byId("undo").focus();
  });
  const numbers = html("span", { class: "value" }, [`${change.old ?? "formula"} → ${change.new}`]);
  const row = html("li", {}, [html("span", { class: "name", title: name }, [name]), numbers, back]);
  if (!input) {
    row.append(html("p", { class: "clash" }, ["The files no longer have it."]));
  } else if (input.value !== change.old) {
    const keep = html("button", {}, ["Keep mine"]);
    keep.addEventListener("click", () => {
      overrule(input);
      byId("save").focus();
    });
    row.append(html("p", { class: "clash" }, [`The file now has ${input.value ?? "a formula"}.`, keep]));
  }
  return row;
}

function showChanges() {
  const all = changes();
  byId("change-count").textContent = all.length > 0 ? count(all.length, "unsaved change") : "No unsaved changes";
  byId("change-list").replaceChildren(...all.map(changeRow));
  // A button that is truly disabled would drop the keyboard's focus.
  byId("undo").ariaDisabled = String(!canUndo());
  byId("redo").ariaDisabled = String(!canRedo());
  byId("reset").ariaDisabled = byId("save").ariaDisabled = String(all.length === 0);

  const left = offered().map((change) => `${change.name} → ${change.new}`);
  const listed = left.length > 5 ? [...left.slice(0, 5), "…"] : left;
  byId("offer").hidden = left.length === 0;
  byId("offer-text").textContent = `${count(left.length, "change")} from last time, not saved: ${listed.join(", ")}`;
}

/** A check takes far longer than a step of a drag, so it runs only while its findings are on show, or at a pause. */
const followFindings = oneAtATime(async () => {
  const findings = changes().length > 0 ? await ask("findings", { changes: changes() }) : saved.findings;
  if (findings === null) return;
  report.findings = findings;
  byId("finding-count").textContent = `(${findings.length})`;
  if (input("show-findings").checked) render();
});

/** @param {Moves} moves */
function showMoves(moves) {
  const { errors, isStale } = saved.tuning;
  const findings = changes().length > 0 && !isStale ? report.findings : saved.findings;
  Object.assign(report, saved, { charts: movedCharts(moves), heatMaps: moves.heatMaps, findings });
  showExpectations(moves.expectations);
  if (isStale) showAlert("The files have errors. The charts are the last that could be computed.", errors);
  else showAlert("Some numbers cannot be computed.", moves.errors);
  render();
  explain();
  clearTimeout(pendingFindings);
  if (!isStale) pendingFindings = window.setTimeout(followFindings, input("show-findings").checked ? 0 : 600);
}

/** The server computes the next step of a drag while the browser draws the last. */
const follow = oneAtATime(async () => {
  const { version, expectations, errors } = saved.tuning;
  /** @type {?Moves} */
  const moves =
    changes().length > 0
      ? await ask("view", { changes: changes() })
      : { lines: [], values: new Float64Array(), heatMaps: saved.heatMaps, expectations, errors };
  if (moves === null) return;
  clearTimeout(pendingMoves);
  pendingMoves = window.setTimeout(() => version === saved.tuning.version && showMoves(moves));
});

/** Has the server hold on to what is not saved, for the next time that it runs. */
const keepChanges = oneAtATime(async () => {
  areKept = Boolean(await ask("keep", { changes: [...changes(), ...offered()] }));
});

async function takeFiles() {
  const listed = new Set(saved.tuning.inputs.map(({ id }) => id));
  const ids = [...changes(), ...offered()].map(({ id }) => id).concat(Object.keys(chosen)).filter((id) => !listed.has(id));
  /** @type {?Input[]} */
  const numbers = ids.length > 0 ? await ask("numbers", { changes: [], ids }) : [];
  inputsById.clear();
  for (const input of [...saved.tuning.inputs, ...(numbers ?? [])]) inputsById.set(input.id, input);
  drawInputs();
  offerNumbers();
  // While a file is broken, its inputs may only seem to be gone.
  if (!saved.tuning.isStale) settle(inputsById);
  else edits.dispatchEvent(new Event("change"));
}

const fetchFiles = oneAtATime(async () => {
  const state = await ask("state");
  if (state === null || state.tuning.version === saved.tuning.version) return;
  const names = () => JSON.stringify([saved.entities, saved.heatMaps.map(({ stat, across, down }) => [stat, across, down])]);
  const gist = () => JSON.stringify([saved.tuning.inputs, saved.tuning.errors, saved.tuning.expectations, saved.findings]);
  const before = [names(), gist()];
  Object.assign(saved, state);
  // What is picked is known by its place.
  if (names() !== before[0]) closeWorking();
  if (gist() !== before[1]) dropMessage();
  await takeFiles();
});

/** What was said or searched for is about numbers that have changed since. */
function dropMessage() {
  say(search ? ["Solve has stopped, since the numbers have changed."] : []);
  if (search) ask("stop", {});
  showSolving(null);
}

/** @param {?object} running */
function showSolving(running) {
  search = running;
  byId("solve").textContent = running ? "Stop" : "Solve";
}

async function solve() {
  if (search) return void ask("stop", {});
  const ticked = Object.keys(chosen).flatMap((id) => inputsById.get(id) ?? []);
  if (saved.tuning.isStale) return say([], ["Mend the files first."]);
  if (saved.tuning.expectations.length === 0) return say([], ["There is nothing to solve for. Write an expectation under `expect`."]);
  if (ticked.length === 0) return say([], ["Tick the inputs that Solve may move."]);
  // A formula stays as it is until it is given a range.
  const inputs = ticked.filter((input) => input.value !== null || searchRangeOf(input).high !== null);
  if (inputs.length === 0 && areAllHolding) return say(["Every expectation holds as it is."]);
  const unknowns = inputs.map(searchRangeOf);
  if (inputs.length === 0 || unknowns.some(({ low, high }) => !((low ?? NaN) <= (high ?? NaN)))) {
    return say([], ["Give each ticked input a range from low to high."]);
  }
  showSolving(unknowns);
  say(["Solving…"]);
  /** @type {?{values: (?number)[], message: string}} */
  const answer = await ask("solve", { changes: changes(), unknowns });
  if (search !== unknowns) return;
  showSolving(null);
  /** @type {[Input, number][]} */
  const moved = [];
  answer?.values.forEach((value, index) => value !== null && moved.push([inputsById.get(inputs[index].id) ?? inputs[index], value]));
  endStep();
  if (moved.length > 0) setValues(moved);
  endStep();
  say([answer?.message ?? "The files have changed. Try again."]);
}

async function save() {
  if (changes().length === 0) return;
  /** @type {?{saved: string[], left: string[], moved?: ?string}} */
  const answer = await ask("save", { changes: changes() });
  if (answer === null) return say([], ["Nothing is saved."]);
  endTyping();
  await fetchFiles();
  const moved = answer.moved ? [`That moved ${answer.moved}.`] : [];
  say([...answer.saved.map((what) => `Saved ${what}.`), ...moved], answer.left.map((why) => `Not saved: ${why}.`));
}

edits.addEventListener("edit", dropMessage);
edits.addEventListener("change", () => {
  follow();
  clearTimeout(pendingKeep);
  [areKept, pendingKeep] = [false, window.setTimeout(keepChanges, 300)];
  showChanges();
  updateInputs();
});
server.addEventListener("change", fetchFiles);
server.addEventListener("stop", () => {
  const fate = areKept ? "It will offer the changes that are listed here." : "The changes that are listed here were not saved.";
  showAlert("The server has stopped.", ["Run levelmod tune again, and open its new address.", ...(changes().length > 0 ? [fate] : [])]);
  hasStopped = byId("panel").inert = true;
});
byId("input-filter").addEventListener("input", drawInputs);
byId("show-findings").addEventListener("input", () => saved.tuning.isStale || followFindings());
byId("solve").addEventListener("click", solve);
byId("undo").addEventListener("click", undo);
byId("redo").addEventListener("click", redo);
byId("reset").addEventListener("click", () => changes().length > 0 && takeBack(() => true));
byId("save").addEventListener("click", save);
byId("restore").addEventListener("click", () => answerOffer(true));
byId("discard").addEventListener("click", () => answerOffer(false));
addEventListener("keydown", (event) => {
  const isInSearch = event.target instanceof HTMLInputElement && event.target.type === "search";
  const key = event.key.toLowerCase();
  const action = key === "s" ? save : !isInSearch && { z: event.shiftKey ? redo : undo, y: redo }[key];
  if (!action || !(event.ctrlKey || event.metaKey) || hasStopped) return;
  event.preventDefault();
  action();
});
const expected = lasting("expected", { isOpen: true });
byId("expected").toggleAttribute("open", expected.isOpen);
byId("expected").addEventListener("toggle", () => (expected.isOpen = byId("expected").hasAttribute("open")));
takeFiles();
