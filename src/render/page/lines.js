// Values against levels.

import { crowdOf } from "./crowd.js";
import { CROWD, extentOf, isShown, report } from "./data.js";
import { html, note, svg, swatch } from "./dom.js";
import { tickLabels } from "./numbers.js";
import { pick } from "./pick.js";
import { levelScale, valueScale } from "./scale.js";
import { followPointer, hideTooltip, showTooltip } from "./tooltip.js";

/** @import { Options, Point, Series } from "./data.js" */
/** @typedef {ReturnType<typeof frameFor>} Frame */

const [HEIGHT, TOP, BOTTOM] = [270, 10, 232];
/** A line with more points than this has a marker only at its end. */
const MOST_MARKERS = 12;
const MOST_READINGS = 12;
/** A point that is within so many pixels of a straight line adds nothing to see. */
const TOLERANCE = 0.25;

/**
 * @param {string} stat
 * @param {Series[]} all
 * @param {Options} options
 * @param {number} width
 */
export function lineChart(stat, all, options, width) {
  const isCrowd = all.length > CROWD;
  const frame = frameFor(all, options, width);
  const hasBands = options.hasBands && all.some(({ bands }) => bands);
  const [overlay, own] = [svg("g"), isCrowd ? [] : all];
  const drawing = svg("svg", { viewBox: `0 0 ${width} ${HEIGHT}` }, [
    axes(frame),
    svg("g", { class: "saved" }, own.flatMap(({ saved }) => (saved ? savedLine(saved, frame) : []))),
    ...own.map((series) => bandOf(series, frame)),
    ...own.map((series) => lineOf(series, frame)),
    overlay,
  ]);
  const label = `${stat} by level. The table has the values.`;
  const layers = isCrowd ? [crowdOf(stat, all, frame, [width, HEIGHT]), drawing] : [drawing];
  const picture = html("div", { class: "plot", role: "img", "aria-label": label, tabindex: 0 }, layers);

  /** @type {Point | undefined} */
  let shown;
  /** @type {(x: number, y: number, chosen?: Series) => void} */
  const showNear = (x, y, chosen) => {
    const near = pointsNear(all, frame, x, y);
    const nearest = near.find(({ series }) => series === chosen) ?? near[0];
    const points = near.slice(0, MOST_READINGS).sort((a, b) => valueOf(b) - valueOf(a));
    const [heading, others] = [`${stat} at level ${levelOf(nearest)}`, near.length - points.length];
    const box = picture.getBoundingClientRect();
    const zoom = box.width / width;
    const pointer = { clientX: box.left + x * zoom, clientY: box.top + y * zoom };
    showTooltip(pointer, { heading, points, nearest, others, hasKey: !isCrowd });
    const [cx, cy] = [frame.x(levelOf(nearest)), frame.y(valueOf(nearest))];
    overlay.replaceChildren(
      svg("path", { class: "whisker quiet", d: `M${cx},${TOP}V${BOTTOM}` }),
      ...(isCrowd ? [bandOf(nearest.series, frame), lineOf(nearest.series, frame)] : []),
      svg("circle", { class: "line", cx, cy, r: 6 }),
    );
    shown = nearest;
  };
  /** @param {PointerEvent} event */
  const follow = (event) => {
    const box = picture.getBoundingClientRect();
    const zoom = width / box.width;
    showNear((event.clientX - box.left) * zoom, (event.clientY - box.top) * zoom);
  };
  followPointer(picture, follow, () => {
    overlay.replaceChildren();
    hideTooltip();
  });
  const pickShown = () => shown && pick({ stat, entity: shown.series.entity, level: levelOf(shown) });
  picture.addEventListener("click", pickShown);
  picture.addEventListener("keydown", (event) => {
    if (event.key === "Enter") return pickShown();
    if (!event.key.startsWith("Arrow")) return;
    event.preventDefault();
    const point = pointBeside(shown, event.key, all);
    showNear(frame.x(levelOf(point)), frame.y(valueOf(point)), point.series);
  });

  const what = hasBands ? "names and bands" : "names";
  const advice = `Point at the chart for ${what}, or filter to ${CROWD} entities or fewer.`;
  return html("div", {}, [picture, isCrowd ? note(advice) : legend(all)]);
}

/** @param {Point} point */
const levelOf = ({ series, index }) => series.levels[index];

/** @param {Point} point */
const valueOf = ({ series, index }) => series.values[index];

/**
 * @param {Series[]} all
 * @param {Options} options
 * @param {number} width
 */
function frameFor(all, options, width) {
  const values = valueScale(extentOf(all, options), options.isLog);
  const withSaved = all.flatMap((series) => (series.saved && series.saved.levels !== series.levels ? [series, series.saved] : series));
  const levels = levelScale(withSaved, Math.max(Math.round(width / 80), 2));
  const notation = all[0].format?.notation;
  const labels = tickLabels(values.ticks, all.every(({ format }) => format?.notation === notation) ? notation : undefined);
  const left = Math.min(12 + 7.5 * Math.max(3, ...labels.map((label) => label.length)), width * 0.6);
  const right = width - 16;
  /** @param {number} level */
  const x = (level) => left + levels.fraction(level) * (right - left);
  /** @param {number} value */
  const y = (value) => BOTTOM - values.fraction(value) * (BOTTOM - TOP);
  return { options, values, labels, levels, left, right, x, y };
}

/** @param {Frame} frame */
function axes({ values, labels, levels, left, right, x, y }) {
  const across = values.ticks.map((tick) => `M${left},${y(tick)}H${right}`);
  const down = levels.ticks.map((tick) => `M${x(tick)},${TOP}V${BOTTOM + 4}`);
  /** @type {(classes: string, x: number, y: number, text: string) => SVGElement} */
  const label = (classes, x, y, text) => svg("text", { class: `quiet ${classes}`, x, y }, [text]);
  return svg("g", {}, [
    svg("path", { class: "grid", d: [...across, ...down].join("") }),
    ...labels.map((text, n) => label("end", left - 8, y(values.ticks[n]) + 4, text)),
    ...tickLabels(levels.ticks).map((text, n) => label("middle", x(levels.ticks[n]), BOTTOM + 18, text)),
    label("middle", (left + right) / 2, BOTTOM + 33, "level"),
  ]);
}

/**
 * The corners of a line, in runs between the values that a log scale cannot show. It goes straight
 * for as long as one slope passes near enough to every point.
 * @param {Series} series
 * @param {Frame} frame
 * @param {Series["values"]} numbers
 */
function runsOf({ levels, values }, frame, numbers = values) {
  /** @type {[number, number][][]} */
  const runs = [];
  let [corner, last, least, most] = [[0, 0], -1, -Infinity, Infinity];
  const turnAt = (/** @type {number} */ index) => {
    corner = [frame.x(levels[index]), frame.y(numbers[index])];
    [least, most] = [-Infinity, Infinity];
    runs[runs.length - 1].push([corner[0], corner[1]]);
  };
  for (let index = 0; index <= values.length; index++) {
    if (index === values.length || !isShown(values[index], frame.options)) {
      if (last >= 0) turnAt(last);
      last = -1;
      continue;
    }
    if (last < 0) {
      runs.push([]);
      turnAt(index);
    } else {
      const x = frame.x(levels[index]);
      const y = frame.y(numbers[index]);
      const slope = (y - corner[1]) / (x - corner[0]);
      if (slope < least || slope > most) turnAt(last);
      least = Math.max(least, (y - TOLERANCE - corner[1]) / (x - corner[0]));
      most = Math.min(most, (y + TOLERANCE - corner[1]) / (x - corner[0]));
    }
    last = index;
  }
  return runs;
}

/** @param {[number, number][][]} runs */
function pathOf(runs) {
  return runs.map((run) => `M${run.map((corner) => corner.map((pixels) => pixels.toFixed(1))).join(" ")}`).join("");
}

/**
 * @param {Series} series
 * @param {Frame} frame
 */
function bandOf(series, frame) {
  const { entity, values, bands } = series;
  if (!bands || !frame.options.hasBands) return svg("g");
  const [lows, highs] = [0, 1].map((end) => runsOf(series, frame, bands.map((band, index) => band?.[end] ?? values[index])));
  const d = pathOf(lows.map((run, index) => run.concat(highs[index].reverse())));
  return svg("path", { class: `band ${report.entities[entity].classes}`, d });
}

/**
 * @param {Series} series
 * @param {Frame} frame
 */
function lineOf(series, frame) {
  const { entity, levels, values } = series;
  const { classes, marker } = report.entities[entity];
  const shown = [...levels.keys()].filter((index) => isShown(values[index], frame.options));
  const marked = shown.slice(levels.length > MOST_MARKERS ? -1 : 0);
  const markers = marked.map((index) => `M${frame.x(levels[index])},${frame.y(values[index])}${marker}`);
  return svg("g", { class: classes }, [
    svg("path", { class: "line", d: pathOf(runsOf(series, frame)) }),
    svg("path", { class: "marker", d: markers.join("") }),
  ]);
}

/**
 * @param {Series} saved
 * @param {Frame} frame
 */
function savedLine(saved, frame) {
  const [colour] = report.entities[saved.entity].classes.split(" ");
  const dot = saved.levels.length > 1 ? "" : "dot";
  return svg("path", { class: `line ${colour} ${dot}`, d: pathOf(runsOf(saved, frame)) });
}

/**
 * Left and right go along a line, and up and down to the line before and after it.
 * @param {Point | undefined} from
 * @param {string} key
 * @param {Series[]} all
 * @returns {Point}
 */
function pointBeside(from, key, all) {
  if (!from) return { series: all[0], index: 0 };
  const [along, across] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1] }[key] ?? [0, 1];
  const series = all[all.indexOf(from.series) + across] ?? from.series;
  const level = levelOf(from);
  const index = series.levels.findLastIndex((own) => own <= level) + along;
  return { series, index: Math.min(Math.max(index, 0), series.levels.length - 1) };
}

/**
 * The series by falling last value, which is the order of their ends in the chart.
 * @param {Series[]} all
 */
function legend(all) {
  const last = (/** @type {Series} */ { values }) => values[values.length - 1];
  const entities = all.toSorted((a, b) => last(b) - last(a)).map(({ entity }) => report.entities[entity]);
  return html("ul", { class: "legend" }, entities.map((entity) => html("li", { class: "name" }, [swatch(entity), entity.name])));
}

/**
 * The points at the level that is nearest to `x`, starting with the nearest to `y`.
 * @param {Series[]} all
 * @param {Frame} frame
 * @param {number} x
 * @param {number} y
 */
function pointsNear(all, frame, x, y) {
  const across = (/** @type {Point} */ point) => Math.abs(frame.x(levelOf(point)) - x);
  const down = (/** @type {Point} */ point) => Math.abs(frame.y(valueOf(point)) - y);
  const points = all.map((series) => {
    let [low, high] = [0, series.levels.length - 1];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (frame.x(series.levels[middle]) < x) low = middle;
      else high = middle;
    }
    const [before, after] = [{ series, index: low }, { series, index: high }];
    return across(before) <= across(after) ? before : after;
  });
  const level = levelOf(points.reduce((a, b) => (across(a) <= across(b) ? a : b)));
  return points.filter((point) => levelOf(point) === level).sort((a, b) => down(a) - down(b));
}
