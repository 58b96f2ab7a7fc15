// A model's inputs as transformers.js shapes them: `Tensor`s or plain arrays, under Python's names.

import { Tensor } from "@huggingface/transformers";
import { InputError } from "../errors.js";

/**
 * @typedef {object} Lengths
 * @property {boolean | "max_length"} [padding]
 * @property {boolean | null} [truncation]
 * @property {number | null} [max_length]
 */

/**
 * The core's options for those of transformers.js. There, `max_length` alone turns truncation on,
 * and no row is padded or cut to more than the model takes.
 * @param {Lengths} options
 * @param {number} modelMaxLength May be `Infinity`.
 */
export function lengthOptions(options, modelMaxLength) {
  const { padding = false, truncation = null, max_length: wanted = null } = options;
  if (wanted !== null && truncation === null && padding === true) {
    throw new InputError(`max_length needs truncation: true, or padding: "max_length"`);
  }
  const most = Math.min(wanted ?? Infinity, modelMaxLength);
  const isBounded = most !== Infinity;
  return {
    padding,
    truncation: isBounded && (truncation ?? (wanted !== null && padding === false)),
    maxLength: isBounded ? most : undefined,
  };
}

/**
 * @param {BigInt64Array | BigInt64Array[]} column The rows end to end, or each on its own.
 * @param {number} count Of rows.
 */
export function asTensor(column, count) {
  if (!Array.isArray(column)) return new Tensor("int64", column, [count, column.length / count]);
  const width = column[0].length;
  if (column.some((row) => row.length !== width)) {
    throw new InputError("rows of unequal length make no tensor; give padding and truncation");
  }
  const data = new BigInt64Array(count * width);
  for (const [index, row] of column.entries()) data.set(row, index * width);
  return new Tensor("int64", data, [count, width]);
}

/** @param {Iterable<number | bigint>} values */
function numbers(values) {
  return Array.from(values, Number);
}

/**
 * @param {Int32Array | BigInt64Array | (Int32Array | BigInt64Array)[]} column The rows end to end, or each on its own.
 * @param {number} count Of rows.
 */
export function asArrays(column, count) {
  if (Array.isArray(column)) return column.map((row) => numbers(row));
  const width = column.length / count;
  return Array.from({ length: count }, (_, row) =>
    numbers(column.subarray(row * width, (row + 1) * width)),
  );
}

/**
 * The token types of a model that takes none, and for which the core therefore makes none.
 * @param {{sequence: number, type_id: number}[]} template The core's, where a marker's sequence is -1.
 * @param {number[]} sequences For each id of a row, 0 or 1 for its text, or else -1.
 * @param {number[]} mask
 */
export function typesByTemplate(template, sequences, mask) {
  const markers = template.filter(({ sequence }) => sequence < 0);
  return sequences.map((own, at) => {
    if (!mask[at]) return 0;
    const part = own < 0 ? markers.shift() : template.find(({ sequence }) => sequence === own);
    return part?.type_id ?? 0;
  });
}

/**
 * The ids of one sequence, which a model gives as a batch of one.
 * @param {any} ids
 * @returns {Iterable<number | bigint>}
 */
export function oneSequence(ids) {
  if (!(ids instanceof Tensor)) return ids;
  const { dims } = ids;
  if (dims.length !== 1 && (dims.length !== 2 || dims[0] !== 1)) {
    throw new InputError(`decode takes one sequence, not a tensor of [${dims}]; use batch_decode`);
  }
  return /** @type {bigint[]} */ (ids.tolist().flat());
}
