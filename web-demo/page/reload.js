// Carries the page's state over a reload, in storage that ends with the tab.

/**
 * @typedef {object} Kept
 * @property {string} fragment The controls, as a link without input holds them.
 * @property {Record<string, string>} inputs By direction.
 */

const KEY = "isotok-demo-1";

/** @param {() => Kept} current */
export function keepOverReload(current) {
  const keep = () => {
    try {
      // An older text must not come back in place of one that is too long to keep.
      sessionStorage.removeItem(KEY);
      sessionStorage.setItem(KEY, JSON.stringify(current()));
      return true;
    } catch {
      return false;
    }
  };
  // The browser then asks the user before it leaves.
  addEventListener("beforeunload", (event) => keep() || event.preventDefault());
  // A phone discards a hidden tab without unloading it.
  document.addEventListener("visibilitychange", keep);
}

/** @returns {Kept | null} */
export function keptState() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY) ?? "null");
  } catch {
    // The user has blocked storage.
    return null;
  }
}
