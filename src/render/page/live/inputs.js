// A slider and a number field for each input, grouped by where it is defined.

import { byId, html, input, note, paged } from "../dom.js";
import { filterOf } from "../filter.js";
import { lasting } from "../view.js";
import { changeOf, endStep, setValues } from "./changes.js";
import { numberField } from "./field.js";
import { fullName, saved } from "./server.js";

/** @import { Input } from "./server.js" */
/** @typedef {{low: number, high: number, step: number}} Span */

const GROUPS_IN_A_PAGE = 400;

/** The range of each input's slider, which Solve searches too. @type {Map<string, Span>} */
const spans = new Map();

/** The ids of the inputs that Solve may move. @type {Record<string, true>} */
export const chosen = lasting("chosen", {});

/** The change, if any, that each input had before the typing that is going on in its field. @type {Map<string, ?number>} */
const beforeTyping = new Map();

/** A field that is being replaced is not being left. */
let isReplacing = false;

/** The names that some input with a fraction has. The others move in whole steps. @type {Set<string>} */
let fractionalNames = new Set();

/** For each row on show, what brings it up to date. @type {WeakMap<Element, () => void>} */
const updates = new WeakMap();

/**
 * From 0 to twice the value. A factor such as 1.06 goes from 1, since its gain is what matters.
 * @param {number} value
 * @param {boolean} isWhole
 * @returns {Span}
 */
function usualSpan(value, isWhole) {
  const start = value > 1 && value <= 1.25 ? 1 : 0;
  const reach = Math.max(2 * Math.abs(value - start), isWhole ? 10 : 0) || 1;
  const decimals = String(value).split(".")[1]?.length ?? 0;
  const fine = Math.min(Math.floor(Math.log10(reach / 20)), decimals > 0 && decimals < 7 ? -decimals : 0);
  const step = isWhole ? 1 : Number(`1e${fine}`);
  const end = Number((start + Math.ceil(reach / step - 1e-9) * step).toPrecision(12));
  return { low: value > 0 ? start : -end, high: value < 0 ? 0 : end, step };
}

/**
 * It always holds the input's present value.
 * @param {Input} input
 */
export function spanOf(input) {
  const value = changeOf(input)?.new ?? input.value;
  // A whole game's 0 or 1 is more often a factor than a count.
  const mayBeCount = input.owner !== null || Math.abs(input.value ?? 0) > 1;
  const isWhole = mayBeCount && !fractionalNames.has(input.name) && Number.isInteger(input.value ?? 0);
  const span = (changeOf(input) && spans.get(input.id)) ?? usualSpan(input.value ?? value ?? 0, isWhole);
  if (value === null) return span;
  if (value < span.low || value > span.high) {
    const wider = usualSpan(value, isWhole);
    [span.low, span.high] = [Math.min(span.low, wider.low), Math.max(span.high, wider.high)];
  }
  spans.set(input.id, span);
  return span;
}

/** @type {(type: string, label: string) => HTMLInputElement} */
function control(type, label) {
  return /** @type {HTMLInputElement} */ (html("input", { type, "aria-label": label }));
}

/** @typedef {{id: string, low: ?number, high: ?number, whole: boolean}} SearchRange */

/** Where Solve looks, if not along the slider. @type {Record<string, SearchRange>} */
const searchRanges = lasting("ranges", {});

/** @param {Input} input */
export function searchRangeOf(input) {
  // A formula has no one value to put a range around.
  const isFormula = input.value === null && !changeOf(input);
  const { low, high, step } = isFormula ? { low: null, high: null, step: 0 } : spanOf(input);
  return searchRanges[input.id] ?? { id: input.id, low, high, whole: step === 1 };
}

/** @param {Input} input */
function searchFields(input) {
  const [{ id, low, high, whole }, name] = [searchRangeOf(input), fullName(input)];
  const [from, to] = [numberField(`Lowest ${name}`, input.mark), numberField(`Highest ${name}`, input.mark)];
  const isWhole = control("checkbox", `Keep ${name} whole`);
  from.show(low);
  to.show(high);
  isWhole.checked = whole;
  const keep = () => {
    const lowest = isWhole.checked ? Math.ceil(from.read()) : from.read();
    searchRanges[id] = { id, low: lowest, high: to.read(), whole: isWhole.checked };
  };
  for (const field of [from.element, to.element, isWhole]) field.addEventListener("input", keep);
  return ["from", from.element, "to", to.element, html("label", {}, [isWhole, "whole"])];
}

/**
 * @param {Input} input
 * @param {string} title
 */
export function inputRow(input, title) {
  const name = fullName(input);
  const [tick, slider] = [control("checkbox", `Solve for ${name}`), control("range", name)];
  const [field, search] = [numberField(`${name} as a number`, input.mark), html("div", { class: "below" })];
  const label = html("label", { class: "name", title: `${name}, at ${input.place}` }, [tick, title]);
  const formula = input.formula === null ? [] : [html("code", { class: "below quiet name" }, [input.formula])];
  const refusal = html("p", { class: "below fails", role: "alert", hidden: "" });
  const row = html("div", { class: "input" }, [label, slider, field.element, refusal, ...formula, search]);
  const present = () => changeOf(input)?.new ?? input.value;
  let drawn = "";

  const update = () => {
    const [value, { low, high, step }, isChanged] = [present(), spanOf(input), changeOf(input) !== undefined];
    const state = `${[value, low, high, step, isChanged]}`;
    if (state === drawn) return;
    drawn = state;
    refusal.hidden = true;
    Object.assign(slider, { min: low, max: high, step, value: value ?? 0, disabled: value === null });
    if (document.activeElement !== field.element || !beforeTyping.has(input.id)) field.show(value);
    row.classList.toggle("changed", isChanged);
  };
  const finish = () => {
    if (isReplacing) return;
    beforeTyping.delete(input.id);
    endStep();
    update();
    field.show(present());
  };
  slider.addEventListener("input", () => setValues([[input, slider.valueAsNumber]]));
  slider.addEventListener("change", finish);
  field.element.addEventListener("input", () => {
    if (!beforeTyping.has(input.id)) beforeTyping.set(input.id, changeOf(input)?.new ?? null);
    const typed = field.read();
    refusal.hidden = true;
    // The start of a text that is no number must not count as one.
    setValues([[input, Number.isNaN(typed) ? (beforeTyping.get(input.id) ?? null) : typed]]);
  });
  field.element.addEventListener("change", () => {
    update();
    refusal.hidden = !Number.isNaN(field.read()) || field.element.value.trim() === "";
    refusal.textContent = `“${field.element.value}” is no number here. Write one such as 1${input.mark}5 or 15%.`;
  });
  for (const event of ["change", "blur"]) field.element.addEventListener(event, finish);
  field.element.addEventListener("keydown", (event) => {
    const sign = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (sign === undefined) return;
    event.preventDefault();
    beforeTyping.delete(input.id);
    const value = (present() ?? 0) + sign * spanOf(input).step;
    setValues([[input, Number(value.toPrecision(15))]]);
  });
  const showSearch = () => search.replaceChildren(...(tick.checked ? searchFields(input) : []));
  tick.checked = input.id in chosen;
  tick.addEventListener("input", () => {
    if (tick.checked) chosen[input.id] = true;
    else delete chosen[input.id];
    showSearch();
  });
  updates.set(row, update);
  update();
  showSearch();
  return row;
}

/** What has been typed is now the number to fall back on. */
export function endTyping() {
  beforeTyping.clear();
}

export function updateInputs() {
  for (const row of document.querySelectorAll(".input")) updates.get(row)?.();
}

/**
 * Puts new rows in the box, and keeps the place, the focus and what is being typed.
 * @param {HTMLElement} box
 * @param {Node[]} children
 */
export function replaceRows(box, children) {
  const [top, old] = [box.scrollTop, box.querySelector(/** @type {"input"} */ ("input:focus"))];
  isReplacing = true;
  box.replaceChildren(...children);
  isReplacing = false;
  box.scrollTop = top;
  const twin = [...box.querySelectorAll("input")].find(({ ariaLabel }) => ariaLabel === old?.ariaLabel);
  twin?.focus();
  if (old?.type === "text" && twin && (beforeTyping.size > 0 || old.closest(".below"))) {
    twin.value = old.value;
    twin.setSelectionRange(old.selectionStart, old.selectionEnd);
  }
}

export function drawInputs() {
  const fractional = saved.tuning.inputs.filter(({ value }) => !Number.isInteger(value));
  fractionalNames = new Set(fractional.map(({ name }) => name));
  const searched = (/** @type {Input} */ { file, owner, name }) => `${file}/${owner ?? ""}/${name}`;
  const isWanted = filterOf(input("input-filter").value, () => saved.tuning.inputs.flatMap((it) => [fullName(it), searched(it)]));
  const wanted = saved.tuning.inputs.filter((input) => !isWanted || isWanted(searched(input)) || isWanted(fullName(input)));
  const groups = Map.groupBy(wanted, ({ owner, file }) => JSON.stringify([owner, file]));
  /** @param {Input[]} inputs */
  const group = (inputs) => {
    const [{ owner, file }] = inputs;
    const title = html("span", { class: "name" }, [owner ?? "Whole game"]);
    const heading = html("h2", {}, [title, html("span", { class: "name quiet" }, [file])]);
    return html("section", {}, [heading, ...inputs.map((input) => inputRow(input, input.name))]);
  };

  const list = html("div");
  const more = paged(list, [...groups.values()], { name: "inputs", size: GROUPS_IN_A_PAGE }, group);
  const none = saved.tuning.inputs.length > 0 ? "No input matches." : "There is no input, and no stat with one number for all its levels.";
  replaceRows(byId("inputs"), [wanted.length > 0 ? list : note(none), more]);
}
