// The module's operations and flags, and JavaScript's values as the parts of a request.

export const RESERVE = 0;
export const PREPARE = 1;
export const LOAD = 2;
export const ENCODE = 3;
export const COUNT = 4;
export const TOKENIZE = 5;
export const NORMALIZE = 6;
export const DECODE = 7;
export const TOKEN_TO_ID = 8;
export const ID_TO_TOKEN = 9;
export const VOCAB = 10;
export const OFFSETS = 11;
export const ROWS = 12;
export const JOIN = 13;

export const ADD_SPECIAL = 1;
export const PARSE_SPECIAL = 2;
export const SKIP_SPECIAL = 4;
export const UTF16 = 8;
export const PAIRS = 16;
export const MORE = 32;

/** @typedef {string | Uint8Array} Part */

const NOT_IDS = "ids must be a flat sequence of integers";

/**
 * @param {unknown} text
 * @param {string} name
 * @returns {string}
 */
export function checkedText(text, name = "text") {
  if (typeof text !== "string") throw new TypeError(`${name} must be a string`);
  return text;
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
 * Texts as an array. The caller checks each.
 * @param {unknown} texts
 * @param {string} name
 * @returns {readonly string[]}
 */
export function checkedList(texts, name) {
  if (!isSequence(texts) || ArrayBuffer.isView(texts)) {
    throw new TypeError(`${name} must be a sequence of strings`);
  }
  return Array.isArray(texts) ? texts : Array.from(/** @type {Iterable<string>} */ (texts));
}

/** @param {number | bigint} id */
export function oneIdBytes(id) {
  if (!isInteger(id)) throw new TypeError("id must be an integer");
  return idBytes([id]);
}

/** @param {unknown} value */
export function isInteger(value) {
  return Number.isInteger(value) || typeof value === "bigint";
}

/**
 * Ids as 32-bit words. One that does not fit becomes the nearest that does, and is refused.
 * @param {Iterable<number | bigint>} ids
 * @returns {Uint8Array}
 */
export function idBytes(ids) {
  if (!isSequence(ids)) throw new TypeError(NOT_IDS);
  const list = Array.isArray(ids) || ids instanceof Uint32Array ? ids : Array.from(ids);
  const words = new Int32Array(list.length);
  for (let index = 0; index < words.length; index++) {
    const id = list[index];
    if (!isInteger(id)) throw new TypeError(NOT_IDS);
    words[index] = Math.min(Math.max(Number(id), -(2 ** 31)), 2 ** 31 - 1);
  }
  return new Uint8Array(words.buffer);
}
