// A bar for each entity, by falling value, for a stat that has one value for each.

import { CROWD, extentOf, report, valueText } from "./data.js";
import { html, paged, scrolling } from "./dom.js";
import { pickable, withArrowKeys } from "./pick.js";
import { barFraction } from "./scale.js";
import { followPointer, showTooltip } from "./tooltip.js";

/** @import { Options, Series } from "./data.js" */

/**
 * @param {string} stat
 * @param {Series[]} all
 * @param {Options} options
 */
export function barChart(stat, all, options) {
  const fraction = barFraction(extentOf(all, options), options.isLog);

  /**
   * @param {string} classes
   * @param {number[]} ends
   */
  const stretch = (classes, ends) => {
    const [from, to] = ends.map((end) => 100 * fraction(end)).sort((a, b) => a - b);
    return html("span", { class: classes, style: `left:${from}%;width:${to - from}%` });
  };

  /** @param {Series} series */
  const row = (series) => {
    const { entity, levels, values, bands, saved } = series;
    const { name, classes } = report.entities[entity];
    const track = [stretch(`fill ${all.length > CROWD ? "c0" : classes}`, [0, values[0]])];
    if (saved) track.push(stretch("saved", [0, saved.values[0]]));
    if (bands?.[0] && options.hasBands) track.push(stretch("range", bands[0]));
    const element = html("li", {}, [
      html("span", { class: "name" }, [name]),
      html("span", { class: "value" }, [valueText({ series, index: 0 })]),
      html("span", { class: "track" }, track),
    ]);
    const heading = `${stat} at ${levels.length > 1 ? "every level" : `level ${levels[0]}`}`;
    const points = [{ series: levels.length > 1 ? { ...series, ranks: undefined } : series, index: 0 }];
    followPointer(element, (event) => showTooltip(event, { heading, points, hasKey: false }));
    return pickable(element, { stat, entity, level: levels[0] });
  };

  const [list, name] = [html("ol"), `bars of ${stat}`];
  const sorted = all.toSorted((a, b) => b.values[0] - a.values[0]);
  return withArrowKeys(scrolling(name, { class: "bars" }, [list, paged(list, sorted, { name, size: 240 }, row)]));
}
