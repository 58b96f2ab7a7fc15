// What the demo asks of the core beyond the package's public names. No other module of the demo
// runs the package's internals.

import { runnerOf } from "../../js/src/api/internals.js";
import { HubModel } from "../../js/src/files/hub.js";
import { Folder, offersOf } from "../../js/src/files/offers.js";
import { readChosen } from "../../js/src/files/starts.js";
import { Transfer } from "../../js/src/files/transfer.js";
import { load, VocabularyError } from "../../js/src/index.js";
import { Instance } from "../../js/src/runtime/instance.js";

export { chatAuthors, JsonText, tokenBytes } from "../../js/src/api/internals.js";
export { BY_ASSISTANT, BY_OTHERS, BY_TEMPLATE } from "../../js/src/runtime/protocol.js";

/** @typedef {import("../../js/src/index.js").Tokenizer} Tokenizer */
/** @typedef {import("../../js/src/files/offers.js").Offer} Offer */

/**
 * @typedef {object} Description
 * @property {string} format
 * @property {string} model
 * @property {number} vocab_size
 * @property {string | null} family
 * @property {number | null} max_length
 */

/**
 * @param {Map<string, Blob>} files
 * @param {string} folder Its name, or empty for loose files.
 * @param {Parameters<typeof load>[1]} options
 */
export function loadFiles(files, folder, options) {
  return load(folder ? new Folder(folder, files) : files, options);
}

/** @param {Tokenizer} tokenizer */
export function description(tokenizer) {
  return /** @type {Description} */ (runnerOf(tokenizer).description);
}

/** @param {Tokenizer} tokenizer */
export function filesRead(tokenizer) {
  return [...runnerOf(tokenizer).source.files.keys()];
}

/**
 * `load` takes this module too, but the page downloads it only for the first chat.
 * @param {Tokenizer} tokenizer
 * @param {WebAssembly.Module | undefined} chatModule
 */
export function giveChatModule(tokenizer, chatModule) {
  runnerOf(tokenizer).source.chatModule = chatModule;
}

/**
 * Whether a folder holds a tokenizer, judged by names alone, so nothing is read.
 * @param {WebAssembly.Module} module
 */
export function folderJudge(module) {
  const instance = new Instance(module);
  return (/** @type {string[]} */ names) => {
    try {
      instance.prepare({ limits: {}, files: names.map((name) => [name, 0]), folder: "" });
      return true;
    } catch (error) {
      if (error instanceof VocabularyError) return false;
      throw error;
    }
  };
}

/** @param {Map<string, Blob>} files */
export async function localOffers(files) {
  return (await offersOf(files)).offers;
}

/**
 * The files in a folder of a model on the hub. Each is downloaded when it is read.
 * @param {string} repo
 * @param {ConstructorParameters<typeof HubModel>[1]} options
 * @param {(progress: {file: string, loaded: number}) => void} onProgress
 */
export async function hubOffers(repo, options, onProgress) {
  return (await new HubModel(repo, options, new Transfer(onProgress)).onHub()).files.offers;
}

/**
 * Reads the files that make the tokenizer, and of a GGUF file only the start.
 * @param {Offer[]} offers
 * @param {string} folder
 * @param {WebAssembly.Module} module
 */
export async function readTokenizerFiles(offers, folder, module) {
  const request = { limits: {}, folder: folder || undefined };
  const files = await readChosen(new Instance(module), offers, request);
  return /** @type {Map<string, Uint8Array<ArrayBuffer>>} */ (files);
}
