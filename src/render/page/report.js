// Ties the controls to the three views: charts, table and findings.

import { isLive, report } from "./data.js";
import { byId, html, input, note, paged, scrollBack } from "./dom.js";
import { chartFigures, drawFigures, forgetFigures, heatFigure } from "./figures.js";
import { filterOf } from "./filter.js";
import { chosenMembers, combinationNames } from "./heat.js";
import { count } from "./numbers.js";
import { tableView } from "./table.js";
import { hideTooltip } from "./tooltip.js";
import { lasting } from "./view.js";

/** @import { Chart, Finding } from "./data.js" */

/** What the reader has typed or ticked, by the control's id. @type {Record<string, string | boolean>} */
const controls = lasting("controls", {});

function* entityNames() {
  for (const { name } of report.entities) yield name;
  for (const map of report.heatMaps) yield* combinationNames(map);
}

/** What passes the filters. */
function passing() {
  const isEntity = filterOf(input("entity-filter").value, entityNames);
  const isStat = filterOf(input("stat-filter").value, () => [...report.charts, ...report.heatMaps].map(({ stat }) => stat));
  const isChosen = report.entities.map(({ name }) => isEntity?.(name) ?? true);
  const charts = report.charts
    .filter(({ stat }) => isStat?.(stat) ?? true)
    .map((chart) => ({ ...chart, series: chart.series.filter(({ entity, levels }) => isChosen[entity] && levels.length > 0) }))
    .filter(({ series }) => series.length > 0);
  const maps = report.heatMaps
    .filter(({ stat }) => isStat?.(stat) ?? true)
    .map((map) => ({ map, members: chosenMembers(map, isEntity) }))
    .filter(({ members }) => members.rows.length > 0);
  return { charts, maps };
}

function findingsView() {
  if (report.findings.length === 0) return [note("levelmod check finds nothing.")];
  /** @param {Finding} finding */
  const item = ({ severity, code, message, help, place }) =>
    html("li", { class: severity }, [
      html("p", {}, [html("b", {}, [severity]), " ", html("code", { class: "quiet" }, [code])]),
      html("p", {}, [message]),
      html("p", { class: "quiet" }, [help ?? ""]),
      html("code", { class: "quiet" }, [place]),
    ]);
  const list = html("ul", { id: "findings" });
  return [list, paged(list, report.findings, { name: "findings", size: 300 }, item)];
}

/**
 * Until the reader chooses, only steep growth is on a log scale.
 * @param {Chart} [chart]
 */
function optionsOf(chart) {
  const isLog = Boolean(controls.log ?? (report.isLog || chart?.isSteep));
  return { isLog, hasBands: input("bands").checked };
}

/** @param {ReturnType<typeof passing>} passing */
function chosenView({ charts, maps }) {
  if (input("show-findings").checked) return findingsView();
  if (report.charts.length + report.heatMaps.length === 0) return [note("There is nothing to plot.")];
  if (charts.length + maps.length === 0) return [note("Nothing matches the filter.")];
  const isTable = input("show-table").checked;
  const figures = maps.map(({ map, members }) => heatFigure(map, members, optionsOf(), isTable));
  if (isTable) return charts.length > 0 ? [tableView(charts, optionsOf()), ...figures] : figures;
  // On the live page, what is dragged shows first in the entities' own charts.
  return isLive ? [chartFigures(charts, optionsOf), ...figures] : [...figures, chartFigures(charts, optionsOf)];
}

export function render() {
  forgetFigures();
  hideTooltip();
  const { charts, maps } = passing();
  const entities = new Set(charts.flatMap(({ series }) => series.map(({ entity }) => entity)));
  byId("status").textContent =
    `${entities.size} of ${count(report.entities.length, "entity")}, ` +
    `${charts.length} of ${count(report.charts.length, "stat")}`;
  // A large matchup has only its heat map, and so nothing to count.
  byId("status").hidden = report.charts.length === 0;
  byId("finding-count").textContent = `(${report.findings.length})`;
  byId("remarks").replaceChildren(...report.remarks.map((remark) => note(`Note: ${remark}.`)));
  const scales = new Set([...charts.map(optionsOf), ...maps.map(() => optionsOf())].map(({ isLog }) => isLog));
  if (scales.size > 0) Object.assign(input("log"), { checked: !scales.has(false), indeterminate: scales.size > 1 });
  byId("view").replaceChildren(...chosenView({ charts, maps }));
  scrollBack(byId("view"));
  drawFigures();
}

let pendingRender = 0;

/** Waits for a pause in typing or resizing. */
function renderSoon() {
  clearTimeout(pendingRender);
  pendingRender = window.setTimeout(render, 120);
}

input("bands").disabled = !report.charts.some(({ series }) => series.some(({ bands }) => bands));
input("bands").checked = !input("bands").disabled;
for (const control of document.querySelectorAll(/** @type {"input"} */ ("nav input, #input-filter"))) {
  const [key, isText] = [control.name || control.id, control.type === "search"];
  if (isText) control.value = String(controls[key] ?? "");
  else if (key in controls) control.checked = controls[key] === (control.name ? control.id : true);
  control.addEventListener("input", () => {
    controls[key] = isText ? control.value : control.name ? control.id : control.checked;
    if (control.closest("nav")) (isText ? renderSoon : render)();
  });
}
// Only the width matters, and phones change the height as they scroll.
let drawnWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth !== drawnWidth && input("show-charts").checked) renderSoon();
  drawnWidth = innerWidth;
});
render();
