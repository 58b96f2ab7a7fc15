// Model-ready arrays. The module shapes each slice of a batch, and this stacks the slices.

import { InputError } from "../errors.js";
import {
  checkedList,
  checkedOptions,
  isInteger,
  isSequence,
  PAIRS,
  PARSE_SPECIAL,
  ROWS,
} from "../runtime/protocol.js";
import { forModule } from "./options.js";
import { cut } from "./slices.js";

/** @typedef {import("./call.js").Texts} Texts */
/** @typedef {import("./call.js").CallOptions<any, any>} CallOptions */
/** @typedef {Int32ArrayConstructor | BigInt64ArrayConstructor} Dtype */
/** @typedef {ReturnType<typeof readBlock>} Block */

/** @typedef {[fits: (value: unknown) => boolean, wanted: string]} Kind */
/** @type {Kind} */
const INTEGER = [isInteger, "an integer"];
/** @type {Kind} */
const STRING = [(value) => typeof value === "string", "a string"];
/** @type {Kind} */
const SWITCH = [(value) => ["boolean", "string"].includes(typeof value), "true, false or a string"];
/**
 * The types of the options. The module judges their values.
 * @type {Record<string, Kind>}
 */
const KINDS = {
  maxLength: INTEGER,
  padding: SWITCH,
  truncation: SWITCH,
  paddingSide: STRING,
  truncationSide: STRING,
  padId: INTEGER,
  windows: [(value) => typeof value === "boolean", "true or false"],
  overlap: INTEGER,
  dtype: STRING,
};
const OPTIONS = [...Object.keys(KINDS), "parseSpecial"];
const UNPADDED = 2 ** 32 - 1;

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
  const header = headerOf(options);
  const flags = (parseSpecial ? PARSE_SPECIAL : 0) | (pairs === null ? 0 : PAIRS);

  // The module checks the options of an empty batch too.
  const blocks = (sides[0].length ? cut(sides[0], sides[1]) : [[0, 0]]).map(([start, stop]) => {
    const parts = [header];
    for (let row = start; row < stop; row++) for (const side of sides) parts.push(side[row]);
    return readBlock(runner.request(ROWS, parts, flags, start + 1));
  });
  return assemble(blocks, options.dtype === "int32" ? Int32Array : BigInt64Array, options.windows);
}

/** @param {object} options */
function headerOf(options) {
  for (const [name, value] of Object.entries(options)) {
    const [fits, wanted] = KINDS[name];
    if ((value ?? null) !== null && !fits(value)) throw new TypeError(`${name} must be ${wanted}`);
  }
  return JSON.stringify(forModule(options));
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
    throw new InputError(`there are ${sides[0].length} texts but ${sides[1].length} pairs`);
  }
  return sides;
}

/**
 * One slice's rows. Each of `columns` is flat, and comes with what pads it.
 * @param {import("../runtime/instance.js").Instance} reply
 */
function readBlock(reply) {
  const [width, padId, padType, padsLeft, hasTypes] = reply.numbers(5);
  /** @type {Record<string, {values: Uint32Array | Uint8Array, pad: number}>} */
  const columns = {
    inputIds: { values: reply.numbers(0), pad: padId },
    attentionMask: { values: reply.part(2).slice(), pad: 0 },
  };
  if (hasTypes) columns.tokenTypeIds = { values: reply.part(3).slice(), pad: padType };
  return { columns, ends: reply.numbers(1), sources: reply.numbers(4), width, padsLeft };
}

/**
 * @param {Block[]} blocks
 * @param {Dtype} dtype
 * @param {boolean | undefined} windows
 */
function assemble(blocks, dtype, windows) {
  const count = blocks.reduce((sum, block) => sum + block.ends.length, 0);
  const widest = blocks.reduce((most, block) => Math.max(most, block.width), 0);
  const width = widest === UNPADDED ? null : widest;
  const arrays = Object.keys(blocks[0].columns).map((name) => [
    name,
    width === null ? split(blocks, name, dtype) : stack(blocks, name, dtype, count, width),
  ]);
  if (windows) {
    const sources = blocks.flatMap((block) => Array.from(block.sources));
    arrays.push(["rows", converted(sources, dtype)]);
  }
  return { ...Object.fromEntries(arrays), shape: [count, width] };
}

/**
 * @param {Block[]} blocks
 * @param {string} name
 * @param {Dtype} dtype
 */
function split(blocks, name, dtype) {
  return blocks.flatMap(({ columns, ends }) => {
    const all = converted(columns[name].values, dtype);
    return Array.from(ends, (end, row) => all.slice(ends[row - 1] ?? 0, end));
  });
}

/**
 * @param {Block[]} blocks
 * @param {string} name
 * @param {Dtype} dtype
 * @param {number} count
 * @param {number} width
 */
function stack(blocks, name, dtype, count, width) {
  if (blocks.length === 1) return converted(blocks[0].columns[name].values, dtype);
  const stacked = new Int32Array(count * width).fill(blocks[0].columns[name].pad);
  let at = 0;
  for (const { columns, ends, width: own, padsLeft } of blocks) {
    const { values } = columns[name];
    for (let row = 0; row < ends.length; row++, at += width) {
      stacked.set(values.subarray(row * own, (row + 1) * own), padsLeft ? at + width - own : at);
    }
  }
  return converted(stacked, dtype);
}

/**
 * @param {ArrayLike<number>} values None is negative.
 * @param {Dtype} dtype
 */
function converted(values, dtype) {
  if (dtype === Int32Array) return new Int32Array(values);
  // Writing the low words spares a BigInt for each value.
  const words = new Int32Array(2 * values.length);
  for (let index = 0; index < values.length; index++) words[2 * index] = values[index];
  return new BigInt64Array(words.buffer);
}
