// Makes a tokenizer a function, and gives that function its type.

/** @typedef {string | Iterable<string> | Iterable<Iterable<string>>} Texts */
/** @typedef {"int64" | "int32"} Dtype */
/** @typedef {boolean | "longest" | "max_length"} Padding */

/**
 * An option that is left out takes the model's default.
 * @template {Dtype} [D="int64"]
 * @template {Padding} [P=Exclude<Padding, false>]
 * @typedef {object} CallOptions
 * @property {number} [maxLength] The most ids in a row, with the markers.
 * @property {P} [padding] Pad to the longest row, to `maxLength`, or not at all.
 * @property {boolean | "longest_first" | "only_first" | "only_second"} [truncation] What to cut.
 * @property {"right" | "left"} [paddingSide]
 * @property {"right" | "left"} [truncationSide]
 * @property {number} [padId] The id to pad with.
 * @property {number} [padToMultipleOf] Round the padded width up to a multiple of this.
 * @property {boolean} [windows] Split a long text into several rows, each with its markers.
 * @property {number} [overlap] How many ids a window repeats from the one before.
 * @property {D} [dtype] "int64" gives `BigInt64Array`s, and "int32" `Int32Array`s.
 * @property {boolean} [offsets] Add `offsets`, `wordIds` and `sequenceIds`.
 * @property {boolean} [preSplit] Each text is a list of words.
 * @property {boolean} [addSpecial] Put the model's markers around the texts. On by default.
 * @property {boolean | Iterable<string>} [parseSpecial] Read markers that are written in the text:
 *   all, or only these.
 */

/**
 * @template {Dtype} D
 * @typedef {D extends "int32" ? Int32Array : BigInt64Array} Numbers
 */

/**
 * The rows end to end, or without padding one array for each.
 * @template {Dtype} D
 * @template {Padding} P
 * @typedef {P extends false ? Numbers<D>[] : Numbers<D>} Column
 */

/**
 * @template {Dtype} [D="int64"]
 * @template {Padding} [P=true]
 * @typedef {object} ModelInputs
 * @property {Column<D, P>} inputIds
 * @property {Column<D, P>} attentionMask
 * @property {Column<D, P>} [tokenTypeIds] Where the model has them.
 * @property {Column<D, P>} [offsets] With `offsets`, a start and an end for each id, in UTF-16 units.
 * @property {Column<D, P>} [wordIds] With `offsets`, the index of each id's word, or -1.
 * @property {Column<D, P>} [sequenceIds] With `offsets`, 0 in the first text, 1 in the second, or -1.
 * @property {Numbers<D>} [rows] With `windows`, the text that each row came from.
 * @property {[number, P extends false ? null : number]} shape The rows and the columns.
 */

/**
 * @typedef {{
 *   <D extends Dtype = "int64", P extends Padding = true>(
 *     texts: Texts, pairs?: Texts | null, options?: CallOptions<D, P>): ModelInputs<D, P>;
 *   <D extends Dtype = "int64", P extends Padding = true>(
 *     texts: Texts, options?: CallOptions<D, P>): ModelInputs<D, P>;
 * }} Call
 */

/** Extending `Function` instead would compile a string, which a Content-Security-Policy forbids. */
class FromFunction {
  /** @param {Call} call */
  constructor(call) {
    // biome-ignore lint/correctness/noConstructorReturn: the function becomes the subclass's `this`.
    return Object.setPrototypeOf(call, new.target.prototype);
  }
}
Object.setPrototypeOf(FromFunction.prototype, Function.prototype);

/** The base of a class whose instances are the functions given to its constructor. */
export const Callable = /** @type {new (call: Call) => Call} */ (FromFunction);
