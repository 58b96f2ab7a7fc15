export type EncodeOptions = {
  /**
   * Put the model's markers around the ids.
   */
  addSpecial?: boolean;
  /**
   * Read markers that are written in the text.
   */
  parseSpecial?: boolean;
};
export type DecodeOptions = {
  /**
   * Leave out the model's markers.
   */
  skipSpecial?: boolean;
  /**
   * What to do with bytes that are not UTF-8.
   */
  errors?: "replace" | "ignore" | "strict";
};
/** Made by `load`. It never changes, and needs no freeing. */
export declare class Tokenizer {
  /** @param {unknown} runner */
  constructor(runner: unknown);
  /**
   * The ids of `text`.
   * @param {string} text
   * @param {EncodeOptions} [options]
   * @returns {Uint32Array}
   */
  encode(text: string, options?: EncodeOptions): Uint32Array;
  /**
   * The ids of many texts.
   * @param {Iterable<string>} texts
   * @param {EncodeOptions} [options]
   */
  encodeBatch(texts: Iterable<string>, options?: EncodeOptions): import("./batch.js").Batch;
  /**
   * The number of ids that `encode` would return.
   * @param {string} text
   * @param {EncodeOptions} [options]
   * @returns {number}
   */
  count(text: string, options?: EncodeOptions): number;
  /**
   * The tokens of `text`, as the vocabulary spells them.
   * @param {string} text
   * @param {EncodeOptions} [options]
   * @returns {string[]}
   */
  tokenize(text: string, options?: EncodeOptions): string[];
  /**
   * `text` after the vocabulary's clean-up, as the model will see it.
   * @param {string} text
   * @returns {string}
   */
  normalize(text: string): string;
  /**
   * The text of `ids`.
   * @param {Iterable<number | bigint>} ids
   * @param {DecodeOptions} [options]
   * @returns {string}
   */
  decode(ids: Iterable<number | bigint>, options?: DecodeOptions): string;
  /**
   * The bytes of `ids`, which may end in the middle of a character.
   * @param {Iterable<number | bigint>} ids
   * @param {Pick<DecodeOptions, "skipSpecial">} [options]
   * @returns {Uint8Array}
   */
  decodeBytes(
    ids: Iterable<number | bigint>,
    options?: Pick<DecodeOptions, "skipSpecial">,
  ): Uint8Array;
  /** One more than the highest id. */
  get vocabSize(): number;
  /**
   * The id of `token`, or null.
   * @param {string} token
   * @returns {number | null}
   */
  tokenToId(token: string): number | null;
  /**
   * The token that has `id`, or null.
   * @param {number | bigint} id
   * @returns {string | null}
   */
  idToToken(id: number | bigint): string | null;
  /**
   * Every token with its id.
   * @returns {Map<string, number>}
   */
  getVocab(): Map<string, number>;
}
