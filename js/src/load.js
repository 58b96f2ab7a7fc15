// Finds a vocabulary's files and hands their bytes to the module.

import { compiled, shippedFiles } from "./assets.js";
import { VocabularyError } from "./errors.js";
import { checkedOptions } from "./protocol.js";
import { copyBytes } from "./read.js";
import { Runner } from "./runner.js";
import { Tokenizer } from "./tokenizer.js";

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
export async function load(source, options) {
  const chosen = checkedOptions(options, ["module"]);
  const [files, module] = await Promise.all([filesOf(source), compiled(chosen.module)]);
  return new Tokenizer(new Runner(module, { files, options: {}, limits: {} }));
}

/**
 * @param {string | Record<string, Bytes>} source
 * @returns {Promise<Map<string, Uint8Array>>}
 */
async function filesOf(source) {
  if (typeof source === "string") {
    const files = await shippedFiles(source);
    if (!files) throw new VocabularyError(`'${source}' is neither "gpt2" nor "clip"`);
    return files;
  }
  if (Object.prototype.toString.call(source) !== "[object Object]") {
    throw new TypeError("source must be a string, or an object of files by name");
  }
  const copies = Object.entries(source).map(async ([name, bytes]) => {
    return /** @type {const} */ ([name, await copyBytes(bytes, `the file ${name} must be bytes`)]);
  });
  return new Map(await Promise.all(copies));
}
