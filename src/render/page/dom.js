// Builds elements. Strings become text nodes, so no name is ever read as markup.

import { isLive } from "./data.js";
import { lasting } from "./view.js";

/** @import { Entity } from "./data.js" */
/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) element.append(child);
  return element;
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function html(tag, attributes = {}, children = []) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes = {}, children = []) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function input(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/** @param {string} text */
export function note(text) {
  return html("p", { class: "note quiet" }, [text]);
}

/**
 * A sample of an entity's line and marker.
 * @param {Entity} entity
 */
export function swatch({ classes, marker }) {
  return svg("svg", { class: `swatch ${classes}`, width: 28, height: 10, "aria-hidden": "true" }, [
    svg("path", { class: "line", d: "M1,5h26" }),
    svg("path", { class: "marker", d: `M14,5${marker}` }),
  ]);
}

/** How many items of each list the reader has unfolded. @type {Record<string, number>} */
const unfolded = lasting("unfolded", {});

/**
 * Adds `items` to `list` a page at a time, and returns the button that asks for the next.
 * @template T
 * @param {HTMLElement} list
 * @param {T[]} items
 * @param {{name: string, size: number}} page A drag draws all anew, so the live page starts with a tenth.
 * @param {(item: T) => Node} draw
 */
export function paged(list, items, { name, size }, draw) {
  const button = html("button", { class: "more" });
  let shown = 0;
  const show = (/** @type {number} */ count) => {
    for (const item of items.slice(shown, count)) list.append(draw(item));
    shown = count;
    button.hidden = shown >= items.length;
    button.textContent = `Show more (${items.length - shown} left)`;
  };
  const first = isLive ? Math.ceil(size / 10) : size;
  button.addEventListener("click", () => show((unfolded[name] = shown + size)));
  if (first < size && first < items.length) {
    // Up to a whole page comes by scrolling.
    const watcher = new IntersectionObserver((entries) => {
      if (!button.isConnected || shown >= size) return watcher.disconnect();
      if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
      show((unfolded[name] = shown + first));
      watcher.unobserve(button);
      watcher.observe(button);
    });
    watcher.observe(button);
  }
  show(Math.max(first, unfolded[name] ?? 0));
  return button;
}

/** @type {Record<string, [number, number]>} */
const scrolled = lasting("scrolled", {});

/**
 * A box that scrolls, and stays where it was when it is drawn anew.
 * @param {string} name
 * @param {Attributes} attributes
 * @param {Node[]} children
 */
export function scrolling(name, attributes, children) {
  const box = html("div", { ...attributes, "data-scrolls": name, tabindex: 0 }, children);
  box.addEventListener("scroll", () => (scrolled[name] = [box.scrollLeft, box.scrollTop]));
  return box;
}

/** @param {Element} parent It is on the page. */
export function scrollBack(parent) {
  for (const box of parent.querySelectorAll("[data-scrolls]")) {
    const place = scrolled[box.getAttribute("data-scrolls") ?? ""];
    if (place) box.scrollTo(...place);
  }
}
