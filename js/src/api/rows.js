// Model-ready arrays. The module lays out each slice of a batch, and judges the options.

import { InputError } from "../errors.js";
import * as messages from "../runtime/messages.js";
import { PAIRS, PARSE_SPECIAL, ROW_OPTIONS, ROWS } from "../runtime/protocol.js";
import { readTable, stack } from "../runtime/table.js";
import { checkedList, checkedOptions, isSequence } from "../runtime/values.js";
import { camelCase, givenOptions } from "./options.js";
import { rowRanges } from "./slices.js";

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
  const { parseSpecial, ...options } = checkedOptions(given, OPTIONS);
  const sides = sidesOf(texts, pairs);
  const header = JSON.stringify(givenOptions(options));
  const flags = (parseSpecial ? PARSE_SPECIAL : 0) | (pairs === null ? 0 : PAIRS);

  // The module checks the options of an empty batch too.
  const ranges = sides[0].length ? rowRanges(sides[0], sides[1]) : [[0, 0]];
  const tables = ranges.map(([start, stop]) => {
    const parts = [header];
    for (let row = start; row < stop; row++) for (const side of sides) parts.push(side[row]);
    return readTable(runner.request(ROWS, parts, flags, start + 1));
  });
  const arrays = stack(tables, options.dtype === "int32" ? Int32Array : BigInt64Array);
  /** @type {any} */
  const inputs = {};
  for (const name in arrays) inputs[camelCase(name)] = arrays[name];
  return inputs;
}

/**
 * The texts, and the pairs if there are any.
 * @param {unknown} texts
 * @param {unknown} pairs
 */
function sidesOf(texts, pairs) {
  const sides = Object.entries(pairs === null ? { texts } : { texts, pairs }).map(([name, side]) =>
    typeof side === "string" ? [side] : checkedList(side, name),
  );
  if (sides[1] && sides[0].length !== sides[1].length) {
    throw new InputError(messages.unequalPairs(sides[0].length, sides[1].length));
  }
  return sides;
}
