// Options as the JSON that the module reads and checks.

import { entriesOf } from "../files/offers.js";

/**
 * A copy of the options that are given, with the module's names.
 * @param {object} options
 * @returns {Record<string, any>}
 */
export function forModule(options) {
  const given = Object.entries(options).filter(([, value]) => (value ?? null) !== null);
  return Object.fromEntries(
    given.map(([name, value]) => [name.replace(/[A-Z]/g, "_$&").toLowerCase(), forJson(value)]),
  );
}

/**
 * What JSON would drop or turn into null becomes a string, for the module to refuse.
 * @param {unknown} value
 * @returns {unknown}
 */
function forJson(value) {
  const entries = entriesOf(value);
  // Unlike assignment, this keeps a key named `__proto__`.
  if (entries) return Object.fromEntries(entries.map(([key, item]) => [key, forJson(item)]));
  if (Array.isArray(value)) return value.map(forJson);
  if (typeof value === "bigint") return Number(value);
  return typeof value === "boolean" || Number.isFinite(value) ? value : String(value);
}
