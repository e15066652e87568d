// The numbers: a row for each entity and level, and a column for each stat.

import { bandText, report, valueText } from "./data.js";
import { html, paged, scrolling } from "./dom.js";
import { pickable, withArrowKeys } from "./pick.js";
import { lasting } from "./view.js";

/** @import { Chart, Options, Point, Series } from "./data.js" */
/**
 * @typedef {{entity: number, level: number}} Row
 * @typedef {object} Column
 * @property {string} heading
 * @property {"name" | "value"} kind
 * @property {string} [stat]
 * @property {(row: Row) => string | number | undefined} key
 * @property {(row: Row) => (Node | string)[]} [content] What is shown, where that is not the key.
 */

const CELLS_IN_A_PAGE = 4000;

const sorting = lasting("sorting", { column: "", isRising: false });

/**
 * @param {Series | undefined} series
 * @param {number} level
 * @returns {Point | undefined}
 */
function pointAt(series, level) {
  if (!series) return undefined;
  const ifUnbroken = level - series.levels[0];
  const index = series.levels[ifUnbroken] === level ? ifUnbroken : series.levels.indexOf(level);
  return index < 0 ? undefined : { series, index };
}

/** @param {Map<number, Series[]>} byEntity */
function rowsOf(byEntity) {
  /** @type {Row[]} */
  const rows = [];
  for (const [entity, [{ levels }, ...others]] of [...byEntity].sort(([a], [b]) => a - b)) {
    const more = others.flatMap((other) => other.levels.filter((level, index) => level !== levels[index]));
    const all = more.length > 0 ? [...new Set(levels.concat(more))].sort((a, b) => a - b) : levels;
    for (const level of all) rows.push({ entity, level });
  }
  return rows;
}

/**
 * @param {Chart} chart
 * @param {Options} options
 * @returns {Column}
 */
function statColumn({ stat, series: all }, { hasBands }) {
  const byEntity = new Map(all.map((series) => [series.entity, series]));
  const valueIn = (/** @type {Point | undefined} */ point) => point?.series.values[point.index];
  return {
    heading: stat,
    kind: "value",
    stat,
    key: ({ entity, level }) => valueIn(pointAt(byEntity.get(entity), level)),
    content({ entity, level }) {
      const point = pointAt(byEntity.get(entity), level);
      if (!point) return [];
      const value = html("span", { title: String(valueIn(point)) }, [valueText(point)]);
      const [saved, band] = [pointAt(point.series.saved, level), hasBands && bandText(point)];
      const was = saved && valueIn(saved) !== valueIn(point) ? [html("del", {}, [valueText(saved)]), " "] : [];
      return band ? [...was, value, html("small", { class: "quiet" }, [` (${band})`])] : [...was, value];
    },
  };
}

/**
 * Rows that have nothing in the column come last either way.
 * @param {Row[]} rows
 * @param {Column} column
 * @param {boolean} isRising
 */
function sortedBy(rows, { key }, isRising) {
  const keyed = rows.map((row) => ({ row, key: key(row) }));
  keyed.sort(({ key: a }, { key: b }) => {
    if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
    return (Number(a > b) - Number(a < b)) * (isRising ? 1 : -1);
  });
  return keyed.map(({ row }) => row);
}

/**
 * @param {Chart[]} charts
 * @param {Options} options
 */
export function tableView(charts, options) {
  const all = charts.flatMap(({ series }) => series);
  const byEntity = Map.groupBy(all, ({ entity }) => entity);
  const rows = rowsOf(byEntity);
  /** @type {Column[]} */
  const columns = [
    { heading: "entity", kind: "name", key: (row) => report.entities[row.entity].name },
    { heading: "level", kind: "value", key: (row) => row.level },
  ];
  /** @param {Row} row */
  const rankOf = ({ entity, level }) => {
    const point = byEntity.get(entity)?.map((series) => pointAt(series, level)).find(Boolean);
    return point?.series.ranks?.[point.index] ?? undefined;
  };
  if (all.some(({ ranks }) => ranks)) columns.push({ heading: "rank", kind: "name", key: rankOf });
  for (const chart of charts) columns.push(statColumn(chart, options));

  /** @param {Row} row */
  const line = (row) => {
    const cell = (/** @type {Column} */ { kind, key, content, stat }) => {
      const element = html("td", { class: kind }, content?.(row) ?? [String(key(row) ?? "")]);
      return stat === undefined || key(row) === undefined ? element : pickable(element, { stat, ...row });
    };
    return html("tr", {}, columns.map(cell));
  };
  const [body, foot] = [html("tbody"), html("div")];
  const headings = columns.map((column) => {
    const button = html("button", { title: "Sort" }, [column.heading]);
    button.addEventListener("click", () => {
      sorting.isRising = sorting.column === idOf(column) ? !sorting.isRising : column.kind === "name";
      sorting.column = idOf(column);
      list();
    });
    return html("th", { class: column.kind, scope: "col" }, [button]);
  });
  const list = () => {
    const sorted = columns.findIndex((column) => idOf(column) === sorting.column);
    const order = sorting.isRising ? "ascending" : "descending";
    headings.forEach((heading, index) => (heading.ariaSort = index === sorted ? order : null));
    const ordered = sorted < 0 ? rows : sortedBy(rows, columns[sorted], sorting.isRising);
    body.replaceChildren();
    foot.replaceChildren(paged(body, ordered, { name: "table", size: Math.ceil(CELLS_IN_A_PAGE / columns.length) }, line));
  };
  list();
  const table = html("table", {}, [html("thead", {}, [html("tr", {}, headings)]), body]);
  return withArrowKeys(scrolling("table", { id: "table" }, [table, foot]));
}

/**
 * A stat may be called `level` too.
 * @param {Column} column
 */
function idOf({ heading, stat }) {
  return stat === undefined ? heading : `stat ${heading}`;
}
