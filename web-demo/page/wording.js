// Phrases that several parts of the page share.

import { figure } from "./dom.js";

/** @typedef {import("../worker/rows.js").Limit} Limit */

/**
 * @param {string} doing Such as "Downloading chat.wasm".
 * @param {number} bytes How many have arrived.
 */
export function progressOf(doing, bytes) {
  if (bytes === 0) return `${doing}…`;
  return `${doing}… ${bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} KB` : `${(bytes / 1e6).toFixed(1)} MB`}`;
}

/** @param {number} count */
export function tokenCount(count) {
  return `${figure(count)} ${count === 1 ? "token" : "tokens"}`;
}

/**
 * How many ids are past the limit. Negative if there is room.
 * @param {Limit} limit
 */
export function excess({ size, markers, used }) {
  return used + markers - size;
}

/** @param {Limit} limit */
export function standing(limit) {
  const over = excess(limit);
  if (over > 0) return `${figure(over)} over the limit`;
  return over === 0 ? "just fits" : `fits, ${figure(-over)} left`;
}
