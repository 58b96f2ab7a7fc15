// Stacks the replies for a batch's slices into arrays. Each reply describes its own columns.

import { InputError } from "../errors.js";
import * as messages from "./messages.js";
import { readText } from "./text.js";

/** @typedef {Int32ArrayConstructor | BigInt64ArrayConstructor} Dtype */
/** @typedef {{name: string, type: "int32" | "uint8", per_token: number | null, pad: number | null}} Column */

/**
 * One slice's rows. The core's rows/table.rs explains the fields.
 * @typedef {object} Table
 * @property {number | null} width
 * @property {boolean} pads_left
 * @property {Column[]} columns
 * @property {Uint32Array} ends
 * @property {(Uint32Array | Uint8Array)[]} values Of each column. Words turn signed when they are copied.
 */

// Most calls get the description that the last one did.
let last = { text: "", description: /** @type {any} */ (undefined) };

/**
 * @param {import("./instance.js").Instance} reply
 * @returns {Table}
 */
export function readTable(reply) {
  const text = readText(reply.part(0));
  if (text !== last.text) last = { text, description: JSON.parse(text) };
  /** @type {Table} */
  const { width, pads_left, columns } = last.description;
  const values = columns.map(({ type }, index) =>
    type === "uint8" ? reply.part(2 + index).slice() : reply.numbers(2 + index),
  );
  return { width, pads_left, columns, ends: reply.numbers(1), values };
}

/**
 * Each column by its name, and `shape`.
 * @param {Table[]} tables
 * @param {Dtype} dtype
 */
export function stack(tables, dtype) {
  const count = tables.reduce((sum, table) => sum + table.ends.length, 0);
  const widest = tables.reduce((most, table) => Math.max(most, table.width ?? 0), 0);
  const width = tables[0].width === null ? null : widest;
  /** @type {Record<string, unknown>} */
  const arrays = {};
  for (const [index, { name, per_token: perToken }] of tables[0].columns.entries()) {
    arrays[name] =
      width === null && perToken !== null
        ? separateRows(tables, index, perToken, dtype)
        : converted(joined(tables, index, count, widest), dtype);
  }
  arrays.shape = [count, width];
  return arrays;
}

/**
 * @param {Table[]} tables
 * @param {number} index Of the column.
 * @param {number} perToken
 * @param {Dtype} dtype
 */
function separateRows(tables, index, perToken, dtype) {
  return tables.flatMap(({ values, ends }) => {
    const all = converted(values[index], dtype);
    return Array.from(ends, (end, row) =>
      all.slice(perToken * (ends[row - 1] ?? 0), perToken * end),
    );
  });
}

/**
 * All the rows of a column end to end, padded to one width.
 * @param {Table[]} tables
 * @param {number} index Of the column.
 * @param {number} count
 * @param {number} width
 */
function joined(tables, index, count, width) {
  if (tables.length === 1) return tables[0].values[index];
  const { per_token: perToken, pad } = tables[0].columns[index];
  const full = perToken === null ? 1 : perToken * width;
  const all = new Int32Array(count * full).fill(pad ?? 0);
  let at = 0;
  for (const { values, ends, pads_left: padsLeft } of tables) {
    const own = values[index].length / ends.length;
    if (own < full && pad === null) throw new InputError(messages.noPad());
    for (let row = 0; row < ends.length; row++, at += full) {
      all.set(values[index].subarray(row * own, (row + 1) * own), padsLeft ? at + full - own : at);
    }
  }
  return all;
}

/**
 * @param {Int32Array | Uint32Array | Uint8Array} values
 * @param {Dtype} dtype
 */
function converted(values, dtype) {
  if (dtype === Int32Array) return new Int32Array(values);
  // Writing the two words spares a BigInt for each value.
  const words = new Int32Array(2 * values.length);
  for (let index = 0; index < values.length; index++) {
    words[2 * index] = values[index];
    words[2 * index + 1] = values[index] >> 31;
  }
  return new BigInt64Array(words.buffer);
}
