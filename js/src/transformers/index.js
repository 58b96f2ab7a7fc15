// isotok as a tokenizer for transformers.js. Only this folder imports that package.

import { PreTrainedTokenizer } from "@huggingface/transformers";
import { chatsOf } from "../api/internals.js";
import { load } from "../api/load.js";
import { Tokenizer } from "../api/tokenizer.js";
import { VocabularyError } from "../errors.js";
import { compiled, compiledForChats } from "../files/assets.js";
import { textFile } from "../runtime/text.js";
import { checkedOptions, checkedText } from "../runtime/values.js";
import { Adapter } from "./adapter.js";

/** @typedef {import("@huggingface/transformers").PretrainedTokenizerOptions} Options */

const OPTIONS = ["progress_callback", "config", "cache_dir", "local_files_only", "revision"];

/**
 * The `from_pretrained` of transformers.js hands a model's two files to the constructor of the class
 * that it is called on. So they come from where its `env` says, and through its cache.
 */
class Files {
  /** @param {Record<string, any>[]} contents */
  constructor(...contents) {
    this.contents = contents;
  }
}

/**
 * @param {string} name
 * @param {Options} options
 */
async function loadByName(name, options) {
  const [files] = await Promise.all([
    PreTrainedTokenizer.from_pretrained.call(Files, name, options),
    compiled(),
    compiledForChats(),
  ]);
  const [vocabulary, config] = /** @type {Files} */ (files).contents;
  if (!vocabulary) {
    throw new VocabularyError(
      `transformers.js finds no tokenizer_config.json for ${name}; give from_pretrained a tokenizer from isotok's load`,
    );
  }
  // Unless told otherwise, transformers.js decodes "it ' s" as "it's". BPE keeps the text's own
  // spaces, so there this would change the text, and transformers 5 leaves it out too.
  const usual = { clean_up_tokenization_spaces: !vocabulary.model?.merges };
  return load({
    "tokenizer.json": textFile(JSON.stringify(vocabulary)),
    "tokenizer_config.json": textFile(JSON.stringify({ ...usual, ...config })),
  });
}

/** Takes the place of the class of this name in transformers.js. */
export const AutoTokenizer = {
  /**
   * @param {string | Tokenizer} model A name or a path as transformers.js takes it, or a tokenizer
   *   from `load` or `fromPretrained`.
   * @param {Options} [options] They go with a name.
   * @returns {Promise<PreTrainedTokenizer>}
   */
  async from_pretrained(model, options) {
    const isLoaded = model instanceof Tokenizer;
    if (isLoaded && options !== undefined) {
      throw new TypeError("options go with a model's name, not with a tokenizer that is loaded");
    }
    const tokenizer = isLoaded
      ? model
      : await loadByName(checkedText(model, "model"), checkedOptions(options, OPTIONS));
    return new Adapter(tokenizer, await chatsOf(tokenizer).loaded());
  },
};
