export type Texts = string | Iterable<string> | Iterable<Iterable<string>>;
export type Dtype = "int64" | "int32";
export type Padding = boolean | "longest" | "max_length";
export type CallOptions<D extends Dtype = "int64", P extends Padding = Exclude<Padding, false>> = {
  /**
   * The most ids in a row, with the markers.
   */
  maxLength?: number;
  /**
   * Pad to the longest row, to `maxLength`, or not at all.
   */
  padding?: P;
  /**
   * What to cut.
   */
  truncation?: boolean | "longest_first" | "only_first" | "only_second";
  paddingSide?: "right" | "left";
  truncationSide?: "right" | "left";
  /**
   * The id to pad with.
   */
  padId?: number;
  /**
   * Round the padded width up to a multiple of this.
   */
  padToMultipleOf?: number;
  /**
   * Split a long text into several rows, each with its markers.
   */
  windows?: boolean;
  /**
   * How many ids a window repeats from the one before.
   */
  overlap?: number;
  /**
   * "int64" gives `BigInt64Array`s, and "int32" `Int32Array`s.
   */
  dtype?: D;
  /**
   * Add `offsets`, `wordIds` and `sequenceIds`.
   */
  offsets?: boolean;
  /**
   * Each text is a list of words.
   */
  preSplit?: boolean;
  /**
   * Put the model's markers around the texts. On by default.
   */
  addSpecial?: boolean;
  /**
   * Read markers that are written in the text:
   * all, or only these.
   */
  parseSpecial?: boolean | Iterable<string>;
};
export type Numbers<D extends Dtype> = D extends "int32" ? Int32Array : BigInt64Array;
export type Column<D extends Dtype, P extends Padding> = P extends false
  ? Numbers<D>[]
  : Numbers<D>;
export type ModelInputs<D extends Dtype = "int64", P extends Padding = true> = {
  inputIds: Column<D, P>;
  attentionMask: Column<D, P>;
  /**
   * Where the model has them.
   */
  tokenTypeIds?: Column<D, P>;
  /**
   * With `offsets`, a start and an end for each id, in UTF-16 units.
   */
  offsets?: Column<D, P>;
  /**
   * With `offsets`, the index of each id's word, or -1.
   */
  wordIds?: Column<D, P>;
  /**
   * With `offsets`, 0 in the first text, 1 in the second, or -1.
   */
  sequenceIds?: Column<D, P>;
  /**
   * With `windows`, the text that each row came from.
   */
  rows?: Numbers<D>;
  /**
   * The rows and the columns.
   */
  shape: [number, P extends false ? null : number];
};
export type Call = {
  <D extends Dtype = "int64", P extends Padding = true>(
    texts: Texts,
    pairs?: Texts | null,
    options?: CallOptions<D, P>,
  ): ModelInputs<D, P>;
  <D extends Dtype = "int64", P extends Padding = true>(
    texts: Texts,
    options?: CallOptions<D, P>,
  ): ModelInputs<D, P>;
};
/** The base of a class whose instances are the functions given to its constructor. */
export declare const Callable: new (call: Call) => Call;
