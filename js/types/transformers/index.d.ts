import { PreTrainedTokenizer } from "@huggingface/transformers";
import { Tokenizer } from "../api/tokenizer.js";
export type Options = import("@huggingface/transformers").PretrainedTokenizerOptions;
/** Takes the place of the class of this name in transformers.js. */
export declare const AutoTokenizer: {
  /**
   * @param {string | Tokenizer} model A name or a path as transformers.js takes it, or a tokenizer
   *   from `load` or `fromPretrained`.
   * @param {Options} [options] They go with a name.
   * @returns {Promise<PreTrainedTokenizer>}
   */
  from_pretrained(model: string | Tokenizer, options?: Options): Promise<PreTrainedTokenizer>;
};
