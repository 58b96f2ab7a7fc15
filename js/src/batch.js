// The ids of many texts, in one flat array.

import { checkedText, ENCODE, isSequence } from "./protocol.js";

// Slices stay in the processor's cache, and keep the module's memory small.
const SLICE_CHARACTERS = 1 << 18;
const SLICE_ROWS = 8192;

/** Text `i` has the ids `ids.subarray(offsets[i], offsets[i + 1])`. */
export class Batch {
  /**
   * @param {Uint32Array} ids
   * @param {Uint32Array} offsets
   */
  constructor(ids, offsets) {
    /** @readonly */
    this.ids = ids;
    /** @readonly */
    this.offsets = offsets;
  }

  /** The number of texts. */
  get length() {
    return this.offsets.length - 1;
  }

  /**
   * A copy of one text's ids. A negative row counts from the end.
   * @param {number} row
   * @returns {Uint32Array}
   */
  at(row) {
    if (!Number.isInteger(row)) throw new TypeError("row must be an integer");
    if (row < -this.length || row >= this.length) {
      throw new RangeError(`there is no row ${row} in a batch of ${this.length}`);
    }
    const index = row < 0 ? row + this.length : row;
    return this.ids.slice(this.offsets[index], this.offsets[index + 1]);
  }

  /** @returns {Generator<Uint32Array, void, undefined>} */
  *[Symbol.iterator]() {
    for (let row = 0; row < this.length; row++) yield this.at(row);
  }

  /**
   * One plain array of ids per text.
   * @returns {number[][]}
   */
  toArray() {
    return Array.from(this, (ids) => Array.from(ids));
  }
}

/**
 * @param {import("./runner.js").Runner} runner
 * @param {Iterable<string>} texts
 * @param {number} flags
 */
export function encodeBatch(runner, texts, flags) {
  if (!isSequence(texts) || ArrayBuffer.isView(texts)) {
    throw new TypeError("texts must be a sequence of strings");
  }
  const rows = Array.isArray(texts) ? texts : Array.from(texts);
  const offsets = new Uint32Array(rows.length + 1);
  const slices = [];
  for (const [start, stop] of cut(rows)) {
    const reply = runner.request(ENCODE, rows.slice(start, stop), flags, start + 1);
    slices.push({ start, ids: reply.numbers(0) });
    const ends = reply.numbers(1);
    for (let row = start; row < stop; row++) offsets[row + 1] = offsets[start] + ends[row - start];
  }
  if (slices.length === 1) return new Batch(slices[0].ids, offsets);
  const ids = new Uint32Array(offsets[rows.length]);
  for (const slice of slices) ids.set(slice.ids, offsets[slice.start]);
  return new Batch(ids, offsets);
}

/**
 * Where each slice starts and stops.
 * @param {readonly string[]} rows
 */
function cut(rows) {
  const slices = [];
  let start = 0;
  let characters = 0;
  for (let row = 0; row < rows.length; row++) {
    if (typeof rows[row] !== "string") checkedText(rows[row], `row ${row}`);
    characters += rows[row].length;
    const stop = row + 1;
    if (characters >= SLICE_CHARACTERS || stop - start === SLICE_ROWS || stop === rows.length) {
      slices.push([start, stop]);
      start = stop;
      characters = 0;
    }
  }
  return slices;
}
