// The tokenizer's methods. Each is one request to the module.

import * as protocol from "./protocol.js";
import { checkedOptions, checkedText, idBytes, isInteger } from "./protocol.js";
import { Runner } from "./runner.js";
import { encodeBatch } from "./slices.js";
import { readText } from "./text.js";

/**
 * @typedef {object} EncodeOptions
 * @property {boolean} [addSpecial] Put the model's markers around the ids.
 * @property {boolean} [parseSpecial] Read markers that are written in the text.
 */

/**
 * @typedef {object} DecodeOptions
 * @property {boolean} [skipSpecial] Leave out the model's markers.
 * @property {"replace" | "ignore" | "strict"} [errors] What to do with bytes that are not UTF-8.
 */

const ENCODE_OPTIONS = ["addSpecial", "parseSpecial"];

/** @param {EncodeOptions | undefined} options */
function encodingFlags(options) {
  const { addSpecial, parseSpecial } = checkedOptions(options, ENCODE_OPTIONS);
  return (addSpecial ? protocol.ADD_SPECIAL : 0) | (parseSpecial ? protocol.PARSE_SPECIAL : 0);
}

/** Made by `load`. It never changes, and needs no freeing. */
export class Tokenizer {
  #runner;

  /** @param {unknown} runner */
  constructor(runner) {
    if (!(runner instanceof Runner)) throw new TypeError("tokenizers are made by isotok.load");
    this.#runner = runner;
  }

  /**
   * The ids of `text`.
   * @param {string} text
   * @param {EncodeOptions} [options]
   * @returns {Uint32Array}
   */
  encode(text, options) {
    return this.#askAbout(protocol.ENCODE, text, options).numbers(0);
  }

  /**
   * The ids of many texts.
   * @param {Iterable<string>} texts
   * @param {EncodeOptions} [options]
   */
  encodeBatch(texts, options) {
    return encodeBatch(this.#runner, texts, encodingFlags(options));
  }

  /**
   * The number of ids that `encode` would return.
   * @param {string} text
   * @param {EncodeOptions} [options]
   * @returns {number}
   */
  count(text, options) {
    return this.#askAbout(protocol.COUNT, text, options).numbers(0)[0];
  }

  /**
   * The tokens of `text`, as the vocabulary spells them.
   * @param {string} text
   * @param {EncodeOptions} [options]
   * @returns {string[]}
   */
  tokenize(text, options) {
    return this.#askAbout(protocol.TOKENIZE, text, options).json(0);
  }

  /**
   * `text` after the vocabulary's clean-up, as the model will see it.
   * @param {string} text
   * @returns {string}
   */
  normalize(text) {
    return readText(this.#runner.request(protocol.NORMALIZE, [checkedText(text)]).part(0));
  }

  /**
   * The text of `ids`.
   * @param {Iterable<number | bigint>} ids
   * @param {DecodeOptions} [options]
   * @returns {string}
   */
  decode(ids, options) {
    const { skipSpecial, errors = "replace" } = checkedOptions(options, ["skipSpecial", "errors"]);
    return readText(this.#decode([idBytes(ids), checkedText(errors, "errors")], skipSpecial));
  }

  /**
   * The bytes of `ids`, which may end in the middle of a character.
   * @param {Iterable<number | bigint>} ids
   * @param {Pick<DecodeOptions, "skipSpecial">} [options]
   * @returns {Uint8Array}
   */
  decodeBytes(ids, options) {
    const { skipSpecial } = checkedOptions(options, ["skipSpecial"]);
    return this.#decode([idBytes(ids)], skipSpecial).slice();
  }

  /** One more than the highest id. */
  get vocabSize() {
    return this.#runner.description.vocab_size;
  }

  /**
   * The id of `token`, or null.
   * @param {string} token
   * @returns {number | null}
   */
  tokenToId(token) {
    return this.#runner.request(protocol.TOKEN_TO_ID, [checkedText(token, "token")]).json(0);
  }

  /**
   * The token that has `id`, or null.
   * @param {number | bigint} id
   * @returns {string | null}
   */
  idToToken(id) {
    if (!isInteger(id)) throw new TypeError("id must be an integer");
    return this.#runner.request(protocol.ID_TO_TOKEN, [idBytes([id])]).json(0);
  }

  /**
   * Every token with its id.
   * @returns {Map<string, number>}
   */
  getVocab() {
    return new Map(this.#runner.request(protocol.VOCAB, [""]).json(0));
  }

  /**
   * @param {number} op
   * @param {string} text
   * @param {EncodeOptions | undefined} options
   */
  #askAbout(op, text, options) {
    return this.#runner.request(op, [checkedText(text)], encodingFlags(options));
  }

  /**
   * @param {protocol.Part[]} parts
   * @param {boolean | undefined} skipSpecial
   */
  #decode(parts, skipSpecial) {
    const flags = skipSpecial ? protocol.SKIP_SPECIAL : 0;
    return this.#runner.request(protocol.DECODE, parts, flags).part(0);
  }
}
