// The values under the pointer, with all their digits.

import { bandText, report } from "./data.js";
import { byId, html, note, swatch } from "./dom.js";
import { inFull } from "./numbers.js";

/** @import { Point } from "./data.js" */
/** @typedef {{clientX: number, clientY: number}} Pointer */

const tooltip = byId("tooltip");

/**
 * @param {Pointer} pointer
 * @param {{heading: string, points: Point[], nearest?: Point, others?: number, hasKey: boolean}} content
 */
export function showTooltip(pointer, { heading, points, nearest, others = 0, hasKey }) {
  const rows = points.map((point) => {
    const { series, index } = point;
    const entity = report.entities[series.entity];
    return html("tr", point === nearest ? { class: "nearest" } : {}, [
      html("td", { class: "name" }, hasKey ? [swatch(entity), entity.name] : [entity.name]),
      html("td", { class: "name quiet" }, [series.ranks?.[index] ?? ""]),
      html("td", { class: "value" }, [inFull(series.values[index], series.format)]),
      html("td", { class: "quiet" }, [bandText(point)]),
    ]);
  });
  const rest = others > 0 ? [note(`and ${others} more at this level`)] : [];
  showAtPointer(pointer, heading, [html("table", {}, rows), ...rest]);
}

/**
 * @param {Pointer} pointer
 * @param {string} heading
 * @param {Node[]} content
 */
export function showAtPointer({ clientX: x, clientY: y }, heading, content) {
  tooltip.replaceChildren(html("h3", { class: "name" }, [heading]), ...content);
  tooltip.hidden = false;

  const { clientWidth, clientHeight } = document.documentElement;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const left = x + 16 + width <= clientWidth ? x + 16 : x - 16 - width;
  const top = Math.min(y + 16, clientHeight - height - 4);
  tooltip.style.translate = `${Math.max(left, 0)}px ${Math.max(top, 0)}px`;
}

export function hideTooltip() {
  tooltip.hidden = true;
}

/**
 * Calls `show` for each place that is pointed at or tapped.
 * @param {HTMLElement} element
 * @param {(event: PointerEvent) => void} show
 */
export function followPointer(element, show, hide = hideTooltip) {
  element.addEventListener("pointermove", show);
  element.addEventListener("pointerdown", show);
  // A finger leaves as soon as it has tapped, so its value stays until the next touch.
  element.addEventListener("pointerleave", ({ pointerType }) => {
    if (pointerType === "touch") addEventListener("pointerdown", hide, { capture: true, once: true });
    else hide();
  });
  element.addEventListener("pointercancel", hide);
  element.addEventListener("blur", hide);
}
