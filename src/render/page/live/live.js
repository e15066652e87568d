// Ties the inputs, the changes and the server to the report.

import { count, report } from "../data.js";
import { byId, html } from "../dom.js";
import { render } from "../report.js";
import { canUndo, changes, edits, endStep, setValues, settle, takeBack, undo } from "./changes.js";
import { chosen, drawInputs, searchRangeOf, updateInputs } from "./inputs.js";
import { ask, inputsById, oneAtATime, saved, server } from "./server.js";
import { closeWorking, explain, offerNumbers } from "./working.js";

/** @import { Chart, Series } from "../data.js" */
/** @import { Change } from "./changes.js" */
/** @import { Expectation, Input, Line, Moves } from "./server.js" */

let [isSolving, hasStopped] = [false, false];

/**
 * @param {Series} series
 * @param {Line} line
 * @returns {Series}
 */
function movedSeries(series, { values, levels, bands, texts }) {
  const ranks = new Map(levels && series.points.map(({ level, rank }) => [level, rank]));
  const points = values.map((value, place) => {
    const { level, rank } = levels ? { level: levels[place], rank: ranks.get(levels[place]) } : series.points[place];
    return { level, rank, value, band: bands?.[place] ?? undefined, texts: texts?.[place] };
  });
  return { ...series, points, saved: series.points };
}

/**
 * @param {Line[]} lines
 * @returns {Chart[]}
 */
function movedCharts(lines) {
  const moved = new Map(lines.map((line) => [`${line.chart} ${line.entity}`, line]));
  return saved.charts.map(({ stat, series: all }, chart) => {
    const series = all.map((one) => {
      const line = moved.get(`${chart} ${one.entity}`);
      return line ? movedSeries(one, line) : one;
    });
    return { stat, series: series.filter(({ points }) => points.length > 0) };
  });
}

/** Draws the report anew, with all that scrolls where it was. */
function redraw() {
  const scrolling = () => [...document.querySelectorAll("#view .scrolls")];
  const places = scrolling().map(({ scrollLeft, scrollTop }) => [scrollLeft, scrollTop]);
  render();
  scrolling().forEach((box, place) => box.scrollTo(places[place]?.[0] ?? 0, places[place]?.[1] ?? 0));
}

/** @param {Expectation[]} expectations */
function showExpectations(expectations) {
  const failing = expectations.filter(({ holds }) => !holds).length;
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
      setOnce([[input, change.new]]);
      byId("save").focus();
    });
    row.append(html("p", { class: "clash" }, [`The file now has ${input.value ?? "a formula"}.`, keep]));
  }
  return row;
}

/** @param {[Input, number][]} values */
function setOnce(values) {
  endStep();
  setValues(values);
  endStep();
}

function showChanges() {
  const all = changes();
  byId("change-count").textContent = all.length > 0 ? count(all.length, "unsaved change") : "No unsaved changes";
  byId("change-list").replaceChildren(...all.map(changeRow));
  // A button that is truly disabled would drop the keyboard's focus.
  byId("undo").ariaDisabled = String(!canUndo());
  byId("reset").ariaDisabled = byId("save").ariaDisabled = String(all.length === 0);
}

const follow = oneAtATime(async () => {
  const { version, expectations, errors: ofFiles } = saved.tuning;
  /** @type {?Moves} */
  const moves =
    changes().length > 0
      ? await ask("view", { changes: changes() })
      : { lines: [], heatMaps: saved.heatMaps, expectations, errors: [] };
  if (moves === null || version !== saved.tuning.version) return;
  Object.assign(report, saved, { charts: movedCharts(moves.lines), heatMaps: moves.heatMaps });
  showExpectations(moves.expectations);
  if (ofFiles.length > 0) showAlert("The files have errors. The charts are the last that could be computed.", ofFiles);
  else showAlert("With these values, some numbers cannot be computed.", moves.errors);
  redraw();
  explain();
  // The browser gets to draw before the next step of the drag is asked for.
  await new Promise((done) => setTimeout(done));
});

async function takeFiles() {
  const listed = new Set(saved.tuning.inputs.map(({ id }) => id));
  const ids = [...changes().map(({ id }) => id), ...chosen].filter((id) => !listed.has(id));
  /** @type {?Input[]} */
  const numbers = ids.length > 0 ? await ask("numbers", { changes: [], ids }) : [];
  inputsById.clear();
  for (const input of [...saved.tuning.inputs, ...(numbers ?? [])]) inputsById.set(input.id, input);
  drawInputs();
  offerNumbers();
  // While a file is broken, its inputs may only seem to be gone.
  if (saved.tuning.errors.length === 0) settle(inputsById);
  else edits.dispatchEvent(new Event("change"));
}

const fetchFiles = oneAtATime(async () => {
  const state = await ask("state");
  if (state === null || state.tuning.version === saved.tuning.version) return;
  const names = () => JSON.stringify([saved.entities, saved.heatMaps.map(({ stat, across, down }) => [stat, across, down])]);
  const before = names();
  Object.assign(saved, state);
  // What is picked is known by its place.
  if (names() !== before) closeWorking();
  await takeFiles();
});

async function solve() {
  if (isSolving) return void ask("stop", {});
  const inputs = [...chosen].flatMap((id) => inputsById.get(id) ?? []);
  if (saved.tuning.expectations.length === 0) return say([], ["There is nothing to solve for. Write an expectation under `expect`."]);
  if (inputs.length === 0) return say([], ["Tick the inputs that Solve may move."]);
  const unknowns = inputs.map(searchRangeOf);
  if (unknowns.some(({ low, high }) => !(low <= high))) return say([], ["Give each ticked input a range from low to high."]);
  [isSolving, byId("solve").textContent] = [true, "Stop"];
  say(["Solving…"]);
  /** @type {?{values: number[], message: string}} */
  const answer = await ask("solve", { changes: changes(), unknowns });
  [isSolving, byId("solve").textContent] = [false, "Solve"];
  if (answer?.values.length) setOnce(answer.values.map((value, place) => [inputs[place], value]));
  say([answer?.message ?? "The files have changed. Try again."]);
}

async function save() {
  if (changes().length === 0) return;
  /** @type {?{saved: string[], left: string[], moved?: ?string}} */
  const answer = await ask("save", { changes: changes() });
  if (answer === null) return say([], ["Nothing is saved."]);
  await fetchFiles();
  const moved = answer.moved ? [`That moved ${answer.moved}.`] : [];
  say([...answer.saved.map((what) => `Saved ${what}.`), ...moved], answer.left.map((why) => `Not saved: ${why}.`));
}

edits.addEventListener("change", () => {
  showChanges();
  updateInputs();
  follow();
});
server.addEventListener("change", fetchFiles);
server.addEventListener("stop", () => {
  const lost = changes().length > 0 ? ["The changes that are listed here were not saved."] : [];
  showAlert("The server has stopped.", ["Run levelmod tune again, and open its new address.", ...lost]);
  hasStopped = byId("panel").inert = true;
});
byId("inputs").addEventListener("input", () => say([]));
byId("input-filter").addEventListener("input", drawInputs);
byId("solve").addEventListener("click", solve);
byId("undo").addEventListener("click", undo);
byId("reset").addEventListener("click", () => changes().length > 0 && takeBack(() => true));
byId("save").addEventListener("click", save);
addEventListener("keydown", (event) => {
  const isInSearch = event.target instanceof HTMLInputElement && event.target.type === "search";
  const action = { s: save, z: isInSearch ? undefined : undo }[event.key];
  if (!action || !(event.ctrlKey || event.metaKey) || hasStopped) return;
  event.preventDefault();
  action();
});
takeFiles();
say(saved.tuning.remarks);
