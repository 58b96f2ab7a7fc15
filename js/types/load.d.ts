import { Limits } from "./limits.js";
import { Tokenizer } from "./tokenizer.js";
export type Bytes = ArrayBufferView | ArrayBuffer | Blob;
export type FileSource = Bytes | URL | string;
export type LoadOptions = {
  /**
   * The JSON that goes with a merges file.
   */
  vocab?: FileSource;
  /**
   * The name of the pattern that splits text, such as "cl100k".
   */
  pattern?: string;
  /**
   * The name of CLIP's clean-up, such as "openai".
   */
  clean?: string;
  /**
   * How many merges of a merges file to use.
   */
  numMerges?: number;
  /**
   * More, with their ids.
   */
  specialTokens?: Record<string, number> | Map<string, number>;
  /**
   * The model family of a SentencePiece file, which sets its ids and markers.
   */
  family?: string;
  /**
   * The language of source texts, in a translation model.
   */
  srcLang?: string;
  /**
   * The language of target texts.
   */
  tgtLang?: string;
  /**
   * Which side of a translation model to encode.
   */
  side?: string;
  /**
   * As `legacy` in transformers.
   */
  legacy?: boolean;
  /**
   * Put the text in lower case first.
   */
  doLowerCase?: boolean;
  /**
   * Split the text at punctuation first.
   */
  splitByPunct?: boolean;
  /**
   * Leave accents on their letters.
   */
  keepAccents?: boolean;
  /**
   * Trim and collapse whitespace first.
   */
  removeSpace?: boolean;
  /**
   * How many sentinel tokens to add.
   */
  extraIds?: number;
  /**
   * Caps on what a file or a text may cost.
   */
  limits?: Partial<Limits>;
  /**
   * The bytes or the URL of `isotok.wasm`.
   */
  module?: Bytes | URL | string;
};
/**
 * Loads "gpt2", "clip", a file, a model's folder, a file's bytes, or files by name.
 * @param {FileSource | Record<string, FileSource> | Map<string, FileSource>} source
 * @param {LoadOptions} [options]
 * @returns {Promise<Tokenizer>}
 */
export declare function load(
  source: FileSource | Record<string, FileSource> | Map<string, FileSource>,
  options?: LoadOptions,
): Promise<Tokenizer>;
