// Options as the JSON that the module reads and checks.

import * as messages from "../runtime/messages.js";
import {
  ADD_SPECIAL,
  ALL_MARKERS,
  PARSE_LISTED,
  PARSE_SPECIAL,
  UTF16,
} from "../runtime/protocol.js";
import { entriesOf, isSequence } from "../runtime/values.js";

/** @type {Record<string, string>} Each call spells its columns' names, which are few. */
const SPELLED = Object.create(null);

/** @param {string} name One of the module's. */
export function camelCase(name) {
  SPELLED[name] ??= name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  return SPELLED[name];
}

/**
 * The flags, and any part that goes after the texts.
 * @param {unknown} addSpecial
 * @param {unknown} parseSpecial
 * @returns {{flags: number, markers?: string}}
 */
export function encodingRequest(addSpecial, parseSpecial) {
  const flags = UTF16 | (addSpecial ? ADD_SPECIAL : 0);
  if (!parseSpecial) return { flags };
  const isOne = typeof parseSpecial === "string" && parseSpecial !== ALL_MARKERS;
  if (!isOne && !isSequence(parseSpecial)) return { flags: flags | PARSE_SPECIAL };
  const names = isSequence(parseSpecial) ? [...parseSpecial] : [parseSpecial];
  if (names.some((name) => typeof name !== "string")) {
    throw new TypeError(messages.notStrings("parseSpecial"));
  }
  return { flags: flags | PARSE_LISTED, markers: JSON.stringify(names) };
}

/**
 * A copy of the options that are given.
 * @param {object} options
 * @returns {Record<string, any>}
 */
export function givenOptions(options) {
  const given = Object.entries(options).filter(([, value]) => (value ?? null) !== null);
  return Object.fromEntries(given.map(([name, value]) => [name, forJson(value)]));
}

/**
 * The same, with the module's names.
 * @param {object} options
 * @returns {Record<string, any>}
 */
export function forModule(options) {
  const given = Object.entries(givenOptions(options));
  return Object.fromEntries(
    given.map(([name, value]) => [name.replace(/[A-Z]/g, "_$&").toLowerCase(), value]),
  );
}

/**
 * What JSON cannot carry becomes a value that the module refuses for the same reason.
 * @param {unknown} value
 * @returns {unknown}
 */
function forJson(value) {
  if (typeof value === "boolean" || typeof value === "string") return value;
  if (typeof value === "bigint" || Number.isFinite(value)) {
    return Math.min(Math.max(Number(value), -(2 ** 53)), 2 ** 53);
  }
  const entries = entriesOf(value);
  // Unlike assignment, this keeps a key named `__proto__`.
  if (entries) return Object.fromEntries(entries.map(([key, item]) => [key, forJson(item)]));
  return Array.isArray(value) ? value.map(forJson) : [];
}
