// The ids of many texts, in one flat array.

import * as messages from "../runtime/messages.js";

/** Text `i` has the ids `ids.subarray(offsets[i], offsets[i + 1])`. */
export class Batch {
  /**
   * @param {Uint32Array} ids
   * @param {Uint32Array} offsets
   */
  constructor(ids, offsets) {
    /** @readonly @type {Uint32Array} */
    this.ids = ids;
    /** @readonly @type {Uint32Array} */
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
    if (!Number.isInteger(row)) throw new TypeError(messages.notAnInteger("row"));
    if (row < -this.length || row >= this.length) {
      throw new RangeError(messages.noSuchRow(row, this.length));
    }
    const index = row < 0 ? row + this.length : row;
    return this.ids.slice(this.offsets[index], this.offsets[index + 1]);
  }

  /**
   * A batch with a copy of some rows, chosen as by an array's `slice`.
   * @param {number} [start]
   * @param {number} [end]
   * @returns {Batch}
   */
  slice(start, end) {
    const [first = 0] = this.offsets.subarray(0, -1).subarray(start, end);
    const ends = this.offsets.subarray(1).subarray(start, end);
    const offsets = new Uint32Array(ends.length + 1);
    offsets.set(
      ends.map((place) => place - first),
      1,
    );
    return new Batch(this.ids.slice(first, ends.at(-1) ?? first), offsets);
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
