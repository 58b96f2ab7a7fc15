// Checks JavaScript's values, and makes them the parts of a request.

import * as messages from "./messages.js";

/** @typedef {string | Uint8Array} Part */

/**
 * @param {unknown} text
 * @param {string} name
 * @returns {string}
 */
export function checkedText(text, name = "text") {
  if (typeof text !== "string") throw new TypeError(messages.notAString(name));
  return text;
}

/**
 * A path, a URL or a name, for a message. A `data:` URL can take megabytes.
 * @param {string} text
 */
export function shortened(text, most = 1000) {
  return text.length > most ? `${text.slice(0, most)}...` : text;
}

/**
 * @template {object} T
 * @param {T | undefined} options
 * @param {readonly string[]} names
 * @returns {Partial<T>}
 */
export function checkedOptions(options, names) {
  if (options === undefined) return {};
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw new TypeError("options must be an object");
  }
  for (const name in options) {
    if (!names.includes(name)) {
      throw new TypeError(`there is no option ${name}; the options are ${names.join(", ")}`);
    }
  }
  return options;
}

/**
 * Whether `value` can be iterated and is no string.
 * @param {unknown} value
 * @returns {value is Iterable<unknown>}
 */
export function isSequence(value) {
  return typeof value === "object" && value !== null && Symbol.iterator in value;
}

/**
 * The entries of a `Map` or a plain object, or undefined for anything else.
 * @param {unknown} value
 * @returns {[unknown, unknown][] | undefined}
 */
export function entriesOf(value) {
  if (kindOf(value) === "Map") return [.../** @type {Map<unknown, unknown>} */ (value)];
  return kindOf(value) === "Object" ? Object.entries(/** @type {object} */ (value)) : undefined;
}

/**
 * Such as "Map". Unlike `instanceof`, this knows a value from another realm, as Node's are in Jest.
 * @param {unknown} value
 */
export function kindOf(value) {
  return Object.prototype.toString.call(value).slice(8, -1);
}

/**
 * @param {unknown} value
 * @returns {value is URL}
 */
export function isUrl(value) {
  return kindOf(value) === "URL";
}

/**
 * Texts as an array. The caller checks each.
 * @param {unknown} texts
 * @param {string} name
 * @returns {readonly string[]}
 */
export function checkedList(texts, name) {
  if (!isSequence(texts) || ArrayBuffer.isView(texts)) {
    throw new TypeError(messages.notStrings(name));
  }
  return Array.isArray(texts) ? texts : Array.from(/** @type {Iterable<string>} */ (texts));
}

/** @param {number | bigint} id */
export function oneIdBytes(id) {
  if (!isInteger(id)) throw new TypeError(messages.notAnInteger("id"));
  return idBytes([id]);
}

/** @param {unknown} value */
function isInteger(value) {
  return Number.isInteger(value) || typeof value === "bigint";
}

/**
 * Ids as 32-bit words. One that does not fit becomes the nearest that does, and is refused.
 * @param {Iterable<number | bigint>} ids
 * @returns {Uint8Array}
 */
export function idBytes(ids) {
  if (!isSequence(ids)) throw new TypeError(messages.notIds());
  const list = Array.isArray(ids) || ids instanceof Uint32Array ? ids : Array.from(ids);
  const words = new Int32Array(list.length);
  for (let index = 0; index < words.length; index++) {
    const id = list[index];
    if (!isInteger(id)) throw new TypeError(messages.notIds());
    words[index] = Math.min(Math.max(Number(id), -(2 ** 31)), 2 ** 31 - 1);
  }
  return new Uint8Array(words.buffer);
}
