// Model-ready arrays. The module lays out each slice of a batch, and judges the options.

import { InputError } from "../errors.js";
import * as messages from "../runtime/messages.js";
import { PAIRS, ROW_OPTIONS, ROWS } from "../runtime/protocol.js";
import { readTable, stack } from "../runtime/table.js";
import { checkedList, checkedOptions, checkedText, isSequence } from "../runtime/values.js";
import { camelCase, encodingRequest, givenOptions } from "./options.js";
import { lengthOf, rowRanges } from "./slices.js";

/** @typedef {import("./call.js").Texts} Texts */
/** @typedef {import("./call.js").CallOptions<any, any>} CallOptions */

const OPTIONS = [...ROW_OPTIONS.map(camelCase), "parseSpecial"];

/**
 * @param {import("../runtime/runner.js").Runner} runner
 * @param {Texts} texts
 * @param {Texts | CallOptions | null} [second] The pairs, or without them the options.
 * @param {CallOptions} [third]
 */
export function makeRows(runner, texts, second, third) {
  const isOptions = third === undefined && typeof second === "object" && !isSequence(second);
  const [pairs, given] = isOptions ? [null, second ?? undefined] : [second ?? null, third];
  return layOut(runner, texts, pairs, checkedOptions(given, OPTIONS));
}

/**
 * @param {import("../runtime/runner.js").Runner} runner
 * @param {unknown} texts
 * @param {unknown} pairs Or null.
 * @param {CallOptions & {like_tokenizers?: boolean}} options The last is for drop-in replacements.
 */
export function layOut(runner, texts, pairs, { parseSpecial, ...options }) {
  const sides = sidesOf(texts, pairs, options.preSplit ? wordRows : textRows);
  const header = JSON.stringify(givenOptions(options));
  const encoding = encodingRequest(false, parseSpecial);
  const flags = encoding.flags | (pairs === null ? 0 : PAIRS);

  /** @type {(texts: readonly any[], row: number) => number} */
  const sizeOf = options.preSplit ? (texts, row) => texts[row].length : lengthOf;
  const [first, other] = sides;
  const ranges = rowRanges(
    first.length,
    (row) => sizeOf(first, row) + (other ? sizeOf(other, row) : 0),
  );
  const tables = ranges.map(([start, stop]) => {
    const parts = [header];
    for (let row = start; row < stop; row++) for (const side of sides) parts.push(side[row]);
    const request = options.preSplit ? withCounts(header, parts.slice(1)) : parts;
    if (encoding.markers) request.push(encoding.markers);
    return readTable(runner.request(ROWS, request, flags, start + 1));
  });
  const arrays = stack(tables, options.dtype === "int32" ? Int32Array : BigInt64Array);
  /** @type {any} */
  const inputs = {};
  for (const name in arrays) inputs[camelCase(name)] = arrays[name];
  return inputs;
}

/**
 * @param {string} header
 * @param {any[]} texts Each a list of words.
 */
function withCounts(header, texts) {
  const counts = Uint32Array.from(texts, (words) => words.length);
  return [header, new Uint8Array(counts.buffer), ...texts.flat()];
}

/**
 * One text is a batch of one row.
 * @param {unknown} texts
 * @param {string} name
 */
function textRows(texts, name) {
  return typeof texts === "string" ? [texts] : checkedList(texts, name);
}

/**
 * One list of words is a batch of one row.
 * @param {unknown} texts
 * @param {string} name
 */
function wordRows(texts, name) {
  /** @type {readonly unknown[]} */
  const rows = checkedList(texts, name);
  return Array.from(typeof rows[0] === "string" ? [rows] : rows, (words, row) =>
    Array.from(checkedList(words, `row ${row}`), (word) =>
      checkedText(word, `a word of row ${row}`),
    ),
  );
}

/**
 * The texts, and the pairs if there are any.
 * @param {unknown} texts
 * @param {unknown} pairs
 * @param {(texts: unknown, name: string) => readonly any[]} rowsOf
 */
function sidesOf(texts, pairs, rowsOf) {
  const sides = [rowsOf(texts, "texts")];
  if (pairs !== null) sides.push(rowsOf(pairs, "pairs"));
  if (sides[1] && sides[0].length !== sides[1].length) {
    throw new InputError(messages.unequalPairs(sides[0].length, sides[1].length));
  }
  return sides;
}
