// How the picked value comes about, which follows the drag too, and a slider for each number behind it.

import { byId, html, note } from "../dom.js";
import { inFull } from "../numbers.js";
import { lasting } from "../view.js";
import { changes } from "./changes.js";
import { inputRow, replaceRows } from "./inputs.js";
import { ask, fullName, inputsById, oneAtATime, saved } from "./server.js";

/** @import { Format } from "../numbers.js" */
/** @import { Cell } from "../pick.js" */
/** @import { Input } from "./server.js" */
/**
 * As `explain --format json` has it.
 * @typedef {{what: string, value: number, detail?: true, depth?: number, file?: string, line?: number, cell?: string}} Step
 */

const picked = lasting("picked", { cell: /** @type {?Cell} */ (null) });

/**
 * @param {Step} step
 * @param {Format} [format]
 */
function stepRow({ what, value, detail, depth = 0, file, line, cell }, format) {
  const place = file ? `${file.split(/[/\\]/).at(-1)}${cell ? ` ${cell}` : `:${line}`}` : "";
  const indent = `padding-left:${6 + 14 * (depth + Number(detail ?? 0))}px`;
  return html("tr", {}, [
    html("td", { class: "value", title: String(value) }, [detail ? "" : inFull(value, format)]),
    html("td", { class: detail ? "quiet" : "", style: indent }, [what]),
    html("td", { class: "quiet" }, [place]),
  ]);
}

/** @param {Cell} cell */
function questionOn(cell) {
  const chart = "stat" in cell ? saved.charts.findIndex(({ stat }) => stat === cell.stat) : undefined;
  return { changes: changes(), chart, ...cell };
}

export const offerNumbers = oneAtATime(async () => {
  const { cell } = picked;
  if (cell === null) return;
  /** @type {?Input[]} */
  const inputs = await ask("behind", questionOn(cell));
  if (inputs === null || cell !== picked.cell) return;
  for (const input of inputs) inputsById.set(input.id, input);
  replaceRows(byId("behind"), inputs.map((input) => inputRow(input, fullName(input))));
});

export const explain = oneAtATime(async () => {
  const { cell } = picked;
  if (cell === null) return;
  const answer = await ask("explain", questionOn(cell));
  if (answer === null || cell !== picked.cell) return;
  const { working, format, errors = [] } = answer;
  byId("working-title").textContent = working
    ? `${working.stat} of ${working.entity} at level ${working.level} = ${inFull(working.value, format ?? undefined)}`
    : "No value";
  /** @type {string[]} */
  const remarks = [...errors, ...(working?.not_modelled ?? []).map((/** @type {string} */ it) => `Not modelled: ${it}`)];
  const rows = working?.steps.map((/** @type {Step} */ step) => stepRow(step, format ?? undefined)) ?? [];
  byId("steps").replaceChildren(html("table", {}, rows), ...remarks.map(note));
  byId("working").hidden = false;
});

export function closeWorking() {
  picked.cell = null;
  byId("working").hidden = true;
  byId("behind").replaceChildren();
}

document.addEventListener("pick", (event) => {
  picked.cell = /** @type {CustomEvent<Cell>} */ (event).detail;
  explain();
  offerNumbers();
});
byId("close-working").addEventListener("click", closeWorking);
addEventListener("keydown", ({ key }) => key === "Escape" && closeWorking());
