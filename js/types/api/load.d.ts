import { Limits } from "./limits.js";
import { Tokenizer } from "./tokenizer.js";
export type UrlLike = {
  readonly href: string;
  readonly searchParams: object;
};
export type BlobLike = {
  readonly size: number;
  arrayBuffer(): Promise<ArrayBuffer>;
};
export type SignalLike = {
  readonly aborted: boolean;
  readonly reason?: unknown;
  addEventListener(type: "abort", listener: () => void): void;
  removeEventListener(type: "abort", listener: () => void): void;
};
export type Bytes = ArrayBufferView | ArrayBuffer | BlobLike;
export type FileSource = Bytes | UrlLike | string;
export type Source = FileSource | Record<string, FileSource> | Map<string, FileSource>;
export type Progress = {
  file: string;
  /**
   * Bytes so far.
   */
  loaded: number;
  /**
   * Null while it is not known.
   */
  total: number | null;
};
export type LoadOptions = {
  /**
   * The JSON that goes with a merges or `.model` file.
   */
  vocab?: FileSource;
  /**
   * What splits text: a name such as "cl100k", or a regular expression.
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
   * The family of a SentencePiece model, such as "t5", which sets its
   * ids and markers. A folder's configuration names it. A bare file has SentencePiece's own ids.
   */
  family?: string;
  /**
   * m2m_100, mbart50: the source's language, such as "de" or "de_DE".
   */
  srcLang?: string;
  /**
   * m2m_100, mbart50, speech_to_text: the target's language.
   */
  tgtLang?: string;
  /**
   * m2m_100, marian, mbart50: which side to encode.
   */
  side?: "source" | "target";
  /**
   * llama, t5: start a new word after a special token. On by default.
   */
  legacy?: boolean;
  /**
   * t5: how many sentinels, such as `<extra_id_0>`. 100 by default.
   */
  extraIds?: number;
  /**
   * BERT, albert, deberta_v2, speech_to_text, xlnet: put the text
   * in lower case first. On by default in BERT and albert.
   */
  doLowerCase?: boolean;
  /**
   * albert, xlnet: trim and collapse whitespace. On by default.
   */
  removeSpace?: boolean;
  /**
   * albert, xlnet: leave accents on their letters.
   */
  keepAccents?: boolean;
  /**
   * deberta_v2: split the text at punctuation first.
   */
  splitByPunct?: boolean;
  /**
   * Read that file where a folder has a `.model` file too.
   */
  prefer?: "tokenizer.json";
  /**
   * BERT: take accents off. By default, as `doLowerCase`.
   */
  stripAccents?: boolean;
  /**
   * BERT: make each Chinese character a word.
   */
  tokenizeChineseChars?: boolean;
  /**
   * Put a space before the text, so its first word is like any.
   */
  addPrefixSpace?: boolean;
  /**
   * `addSpecial` puts the start marker in front.
   */
  addBosToken?: boolean;
  /**
   * `addSpecial` appends the end marker.
   */
  addEosToken?: boolean;
  /**
   * Whisper: the speech's language, such as "de" or "german".
   */
  language?: string;
  /**
   * Whisper: what the model is to do.
   */
  task?: "transcribe" | "translate";
  /**
   * Whisper: leave out `<|notimestamps|>`.
   */
  predictTimestamps?: boolean;
  /**
   * Mistral: split as its own tokenizer does, whatever the
   * `tokenizer.json` says.
   */
  fixMistralRegex?: boolean;
  /**
   * Caps on what a file or a text may cost.
   */
  limits?: Partial<Limits>;
  /**
   * `isotok.wasm` as bytes, a URL or a `WebAssembly.Module`.
   */
  module?: FileSource | object;
  /**
   * The same for `chat.wasm`.
   */
  chatModule?: FileSource | object;
  /**
   * Ends the call, which rejects with the signal's reason.
   */
  signal?: SignalLike | null;
  /**
   * Told as the vocabulary's files arrive.
   */
  onProgress?: (progress: Progress) => void;
};
/**
 * Loads a shipped vocabulary such as "o200k_base", a file, a model's folder, a file's bytes, or
 * files by name.
 * @param {Source} source
 * @param {LoadOptions} [options]
 * @returns {Promise<Tokenizer>}
 */
export declare function load(source: Source, options?: LoadOptions): Promise<Tokenizer>;
export type HubOptions = {
  /**
   * One file of the model, such as a GGUF file.
   */
  file?: string;
  /**
   * A branch, a tag or a commit. "main" by default.
   */
  revision?: string;
  /**
   * Where in the model the tokenizer is, such as "tokenizer".
   */
  subfolder?: string;
  /**
   * For a private model. In Node, by default `HF_TOKEN` or that
   * of `hf auth login`.
   */
  token?: string | boolean;
  /**
   * In Node, where files are kept. By default, where Python keeps them.
   */
  cacheDir?: string;
  /**
   * In Node, use the cache and make no request.
   */
  localFilesOnly?: boolean;
  /**
   * The hub's address. In Node, `HF_ENDPOINT` by default.
   */
  endpoint?: string | UrlLike;
};
/**
 * Loads a model's tokenizer from the Hugging Face hub, or the shipped one of an OpenAI model.
 * @param {string} repo Such as "google-t5/t5-small" or "gpt-4o".
 * @param {HubOptions & LoadOptions} [options]
 * @returns {Promise<Tokenizer>}
 */
export declare function fromPretrained(
  repo: string,
  options?: HubOptions & LoadOptions,
): Promise<Tokenizer>;
