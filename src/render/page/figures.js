// The charts and the heat maps, each drawn when it comes near the screen.

import { barChart } from "./bars.js";
import { CROWD, areAlike, bandText, isShown, isSteady, report, valueText } from "./data.js";
import { html, note, scrollBack } from "./dom.js";
import { heatMap, titleOf } from "./heat.js";
import { lineChart } from "./lines.js";
import { count } from "./numbers.js";
import { lasting } from "./view.js";

/** @import { Chart, HeatMap, Options } from "./data.js" */
/** @import { Chosen } from "./heat.js" */

/** How far beyond the screen a figure is drawn, in pixels. */
const NEAR = 400;
/** How many figures out of sight are drawn at a pause, for the Tab key and the browser's search. */
const MOST_UNSEEN = 24;

/** The blanks that hold the places of the figures to come. @type {Map<Element, {name: string, draw: (width: number) => Node[]}>} */
const waiting = new Map();

/** Each figure's height when it was last drawn, which its blank takes. @type {Record<string, number>} */
const heights = lasting("heights", {});

/** Each stat's chart as it was last drawn, for use again if a drag has not moved it. @type {Map<string, {look: unknown[], parts: Node[]}>} */
const drawnCharts = new Map();

const figureWatcher = new IntersectionObserver(
  (entries) => drawWaiting(entries.filter(({ isIntersecting }) => isIntersecting).map(({ target }) => target)),
  { rootMargin: `${NEAR}px` },
);
let pause = 0;

/** @type {(title: string, classes: string, draw: (width: number) => Node[]) => HTMLElement} */
function figure(title, classes, draw) {
  const name = `${classes} ${title}`;
  const blank = html("div", { style: `height:${heights[name] ?? 300}px` });
  waiting.set(blank, { name, draw });
  return html("figure", { class: classes }, [html("h2", { class: "name" }, [title]), blank]);
}

/**
 * All are measured, then filled, then measured again, since each turn costs a layout.
 * @param {Element[]} blanks
 */
function drawWaiting(blanks) {
  const jobs = blanks.flatMap((blank) => {
    const job = waiting.get(blank);
    waiting.delete(blank);
    return job ? [{ ...job, blank, width: Math.max(blank.clientWidth, 240) }] : [];
  });
  for (const { blank, draw, width } of jobs) {
    blank.removeAttribute("style");
    blank.append(...draw(width));
  }
  for (const { blank, name } of jobs) {
    heights[name] = blank.clientHeight;
    scrollBack(blank);
  }
}

/** Call it before making the figures of a new view. */
export function forgetFigures() {
  figureWatcher.disconnect();
  waiting.clear();
  clearTimeout(pause);
}

/** Those on the screen are drawn at once, so that a drag does not flicker. The rest wait for it to rest. */
export function drawFigures() {
  const isOnScreen = (/** @type {Element} */ blank) => {
    const { top, bottom } = blank.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  };
  drawWaiting([...waiting.keys()].filter(isOnScreen));
  const drawLater = () => {
    for (const blank of waiting.keys()) figureWatcher.observe(blank);
    drawWaiting([...waiting.keys()].slice(0, MOST_UNSEEN));
  };
  pause = window.setTimeout(drawLater, 300);
}

/**
 * The pictures that suit `chart`, and notes on what they leave out.
 * @param {Chart} chart
 * @param {Options} options
 * @param {number} width
 */
function pictures({ stat, series: all }, options, width) {
  const shown = all.filter(({ values }) => values.some((value) => isShown(value, options)));
  const parts = [];
  if (shown.length > 0) {
    const areSteady = shown.every((series) => isSteady(series));
    const haveOneLevel = all.every(({ levels }) => levels.length === 1);
    // Many items are best seen against their levels too, where the odd one stands out.
    const areItems = haveOneLevel && all.some(({ levels }) => levels[0] !== all[0].levels[0]);
    if (!areSteady || (areItems && shown.length > CROWD)) parts.push(lineChart(stat, shown, options, width));
    if (areSteady) parts.push(barChart(stat, shown, options));
    if (areSteady && !haveOneLevel) parts.push(note("The same at every level."));
  }
  if (!options.isLog) return parts;
  let hidden = 0;
  for (const { values } of all) for (let index = 0; index < values.length; index++) if (values[index] <= 0) hidden++;
  parts.push(note(hidden > 0 ? `${count(hidden, "value")} of 0 or less left out of the log scale.` : "On a log scale."));
  if (options.hasBands && all.some(({ bands }) => bands?.some((band) => band && band[0] <= 0))) {
    parts.push(note("Draws of 0 or less are cut off by the log scale."));
  }
  return parts;
}

/**
 * A stat that has just one value needs no chart.
 * @param {Chart} chart
 */
function foldedStat({ stat, series }) {
  const point = { series: series[0], index: 0 };
  const names = series.slice(0, 3).map(({ entity }) => report.entities[entity].name);
  const whom = series.length > 3 ? `all ${series.length} entities that have it` : names.join(", ");
  const band = bandText(point) && ` (${bandText(point)})`;
  return html("li", {}, [html("b", {}, [stat]), ` is ${valueText(point)}${band} for ${whom}`]);
}

/**
 * @param {Chart[]} charts
 * @param {(chart: Chart) => Options} optionsOf
 */
export function chartFigures(charts, optionsOf) {
  const [grid, single] = [html("div", { id: "charts" }), html("ul", { id: "folded" })];
  for (const chart of charts) {
    const [{ stat, series }, options] = [chart, optionsOf(chart)];
    /** @param {number} width */
    const draw = (width) => {
      const [old, look] = [drawnCharts.get(stat), [options.isLog, options.hasBands, width, ...series]];
      const parts = old && areAlike(old.look, look) ? old.parts : pictures(chart, options, width);
      drawnCharts.set(stat, { look, parts });
      return parts;
    };
    if (series.every((one) => isSteady(one, series[0]))) single.append(foldedStat(chart));
    else grid.append(figure(stat, "chart", draw));
  }
  return html("div", {}, [grid, single]);
}

/** @type {(map: HeatMap, members: Chosen, options: Options, isTable: boolean) => HTMLElement} */
export function heatFigure(map, members, options, isTable) {
  return figure(titleOf(map), "heat", (width) => heatMap(map, members, options, isTable ? null : width));
}
