/** Text `i` has the ids `ids.subarray(offsets[i], offsets[i + 1])`. */
export declare class Batch {
  /** @readonly @type {Uint32Array} */
  readonly ids: Uint32Array;
  /** @readonly @type {Uint32Array} */
  readonly offsets: Uint32Array;
  /**
   * @param {Uint32Array} ids
   * @param {Uint32Array} offsets
   */
  constructor(ids: Uint32Array, offsets: Uint32Array);
  /** The number of texts. */
  get length(): number;
  /**
   * A copy of one text's ids. A negative row counts from the end.
   * @param {number} row
   * @returns {Uint32Array}
   */
  at(row: number): Uint32Array;
  /**
   * A batch with a copy of some rows, chosen as by an array's `slice`.
   * @param {number} [start]
   * @param {number} [end]
   * @returns {Batch}
   */
  slice(start?: number, end?: number): Batch;
  /** @returns {Generator<Uint32Array, void, undefined>} */
  [Symbol.iterator](): Generator<Uint32Array, void, undefined>;
  /**
   * One plain array of ids per text.
   * @returns {number[][]}
   */
  toArray(): number[][];
}
