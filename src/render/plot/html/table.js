// The numbers: a row for each entity and level, and a column for each stat.

import { bandText, report, valueText } from "./data.js";
import { html, paged } from "./dom.js";

/** @import { Chart, Options, Point } from "./data.js" */
/**
 * @typedef {{entity: number, level: number, rank?: string, points: Map<Chart, Point>}} Row
 * @typedef {object} Column
 * @property {string} heading
 * @property {"name" | "value"} kind
 * @property {(row: Row) => string | number | undefined} key
 * @property {(row: Row) => (Node | string)[]} [content] What is shown, where that is not the key.
 */

const CELLS_IN_A_PAGE = 3000;

/** @param {Chart[]} charts */
function rowsOf(charts) {
  /** @type {Map<string, Row>} */
  const rows = new Map();
  for (const chart of charts) {
    for (const { entity, points } of chart.series) {
      for (const point of points) {
        const { level, rank } = point;
        const row = rows.get(`${entity} ${level}`) ?? { entity, level, rank, points: new Map() };
        row.points.set(chart, point);
        rows.set(`${entity} ${level}`, row);
      }
    }
  }
  return [...rows.values()].sort((a, b) => a.entity - b.entity || a.level - b.level);
}

/**
 * @param {Chart} chart
 * @param {Options} options
 * @returns {Column}
 */
function statColumn(chart, { hasBands }) {
  return {
    heading: chart.stat,
    kind: "value",
    key: (row) => row.points.get(chart)?.value,
    content(row) {
      const point = row.points.get(chart);
      if (!point) return [];
      const value = html("span", { title: point.value }, [valueText(point)]);
      if (!point.band || !hasBands) return [value];
      return [value, html("small", { class: "quiet" }, [` (${bandText(point)})`])];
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
  return [...rows].sort((first, second) => {
    const [a, b] = [key(first), key(second)];
    if (a === undefined || b === undefined)
      return Number(a === undefined) - Number(b === undefined);
    return (Number(a > b) - Number(a < b)) * (isRising ? 1 : -1);
  });
}

/**
 * @param {Chart[]} charts
 * @param {Options} options
 */
export function tableView(charts, options) {
  const rows = rowsOf(charts);
  /** @type {Column[]} */
  const columns = [
    { heading: "entity", kind: "name", key: (row) => report.entities[row.entity].name },
    { heading: "level", kind: "value", key: (row) => row.level },
  ];
  if (rows.some(({ rank }) => rank))
    columns.push({ heading: "rank", kind: "name", key: (row) => row.rank });
  for (const chart of charts) columns.push(statColumn(chart, options));

  /** @param {Row} row */
  const line = (row) => {
    const cell = (/** @type {Column} */ { kind, key, content }) =>
      html("td", { class: kind }, content?.(row) ?? [String(key(row) ?? "")]);
    return html("tr", {}, columns.map(cell));
  };
  const [body, foot] = [html("tbody"), html("div")];
  /** @param {Row[]} ordered */
  const list = (ordered) => {
    body.replaceChildren();
    foot.replaceChildren(paged(body, ordered, Math.ceil(CELLS_IN_A_PAGE / columns.length), line));
  };

  const headings = columns.map((column) => {
    const button = html("button", { title: "Sort" }, [column.heading]);
    const heading = html("th", { class: column.kind, scope: "col" }, [button]);
    button.addEventListener("click", () => {
      const isRising = heading.ariaSort
        ? heading.ariaSort === "descending"
        : column.kind === "name";
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = isRising ? "ascending" : "descending";
      list(sortedBy(rows, column, isRising));
    });
    return heading;
  });
  list(rows);
  const table = html("table", {}, [html("thead", {}, [html("tr", {}, headings)]), body]);
  return html("div", { id: "table", tabindex: 0 }, [table, foot]);
}
