import { Tokenizer } from "./tokenizer.js";
export type Bytes = ArrayBufferView | ArrayBuffer | Blob;
export type LoadOptions = {
  /**
   * The bytes or the URL of `isotok.wasm`.
   */
  module?: Bytes | URL | string;
};
/** @typedef {ArrayBufferView | ArrayBuffer | Blob} Bytes */
/**
 * @typedef {object} LoadOptions
 * @property {Bytes | URL | string} [module] The bytes or the URL of `isotok.wasm`.
 */
/**
 * Loads "gpt2", "clip", or a vocabulary's files by name.
 * @param {string | Record<string, Bytes>} source
 * @param {LoadOptions} [options]
 * @returns {Promise<Tokenizer>}
 */
export declare function load(
  source: string | Record<string, Bytes>,
  options?: LoadOptions,
): Promise<Tokenizer>;
