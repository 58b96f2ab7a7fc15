import { Limits } from "./limits.js";
import { Tokenizer } from "./tokenizer.js";
export type TrainOptions = {
  /**
   * It includes the 256 bytes and the special tokens.
   */
  vocabSize: number;
  /**
   * How to split text: a name, such as "cl100k", or a regular
   * expression. "gpt2" by default.
   */
  pattern?: string;
  /**
   * They get the first ids.
   */
  specialTokens?: Iterable<string>;
  /**
   * A pair that occurs less often is not merged.
   */
  minFrequency?: number;
  /**
   * Caps on the training and on its tokenizer.
   */
  limits?: Partial<Limits>;
  /**
   * As for `load`.
   */
  module?: import("./load.js").LoadOptions["module"];
};
/**
 * Trains a byte-level BPE vocabulary on `texts`, which are read once.
 * @param {Iterable<string> | AsyncIterable<string>} texts
 * @param {TrainOptions} options
 * @returns {Promise<Tokenizer>}
 */
export declare function train(
  texts: Iterable<string> | AsyncIterable<string>,
  options: TrainOptions,
): Promise<Tokenizer>;
