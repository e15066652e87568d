// What the reader has chosen to look at. Neither drawing anew nor a reload resets it.

/** @type {Record<string, unknown>} */
const viewParts = {};

/** @returns {Record<string, unknown>} */
function recallView() {
  try {
    return JSON.parse(sessionStorage.getItem(location.pathname) ?? "{}");
  } catch {
    return {};
  }
}

const lastView = recallView();

/**
 * An object that keeps its properties over a reload.
 * @template {object} T
 * @param {string} name
 * @param {T} fresh
 * @returns {T}
 */
export function lasting(name, fresh) {
  viewParts[name] = Object.assign(fresh, lastView[name]);
  return fresh;
}

addEventListener("pagehide", () => {
  try {
    sessionStorage.setItem(location.pathname, JSON.stringify(viewParts));
  } catch {
    // Without storage, a reload starts afresh.
  }
});
