// Carries the page's state over a reload, and over Back and Forward, in storage that ends with the tab.

/**
 * What the page showed at one entry of the tab's history.
 * @typedef {object} Visit
 * @property {string} fragment The controls, as a link without input holds them.
 * @property {Record<string, string>} inputs By mode.
 */

const KEY = "isotok-demo-2";
const MOST_VISITS = 20;

export class Visits {
  /** By the number that each entry has as its `history.state`, the one that was left last at the end. */
  #visits = new Map(kept());
  #entry = entry();
  #current;

  /**
   * @param {() => Visit} current
   * @param {(visit: Visit | undefined) => void} arrived Called after Back, Forward or a link to this
   *   page, with what the page showed there before.
   */
  constructor(current, arrived) {
    this.#current = current;
    addEventListener("popstate", () => {
      this.#leave();
      this.#entry = entry();
      arrived(this.#visits.get(this.#entry));
    });
    // The browser then asks the user before it leaves.
    addEventListener("beforeunload", (event) => this.#keep() || event.preventDefault());
    // A phone discards a hidden tab without unloading it.
    document.addEventListener("visibilitychange", () => this.#keep());
  }

  /** What the tab showed before this page was loaded. */
  get earlier() {
    return this.#visits.get(this.#entry) ?? [...this.#visits.values()].at(-1);
  }

  #leave() {
    this.#visits.delete(this.#entry);
    this.#visits.set(this.#entry, this.#current());
  }

  #keep() {
    this.#leave();
    const visits = [...this.#visits];
    return store(visits.slice(-MOST_VISITS)) || store(visits.slice(-1));
  }
}

/**
 * Changes the address, and stays at the same entry.
 * @param {string} fragment
 */
export function showFragment(fragment) {
  history.replaceState(history.state, "", location.pathname + location.search + fragment);
}

/** @returns {number} */
function entry() {
  if (typeof history.state !== "number") history.replaceState(Math.random(), "");
  return history.state;
}

/** @param {[number, Visit][]} visits */
function store(visits) {
  try {
    // An older text must not come back in place of one that is too long to keep.
    sessionStorage.removeItem(KEY);
    sessionStorage.setItem(KEY, JSON.stringify(visits));
    return true;
  } catch {
    return false;
  }
}

/** @returns {[number, Visit][]} */
function kept() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY) ?? "[]");
  } catch {
    // The user has blocked storage.
    return [];
  }
}
