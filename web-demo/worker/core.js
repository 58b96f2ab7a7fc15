// What the demo asks of the core beyond the package's public names. No other module of the demo
// runs the package's internals.

import { runnerOf } from "../../js/src/api/internals.js";
import { compiled } from "../../js/src/files/assets.js";
import { HubModel } from "../../js/src/files/hub.js";
import { Folder } from "../../js/src/files/offers.js";
import { readChosen } from "../../js/src/files/starts.js";
import { load, VocabularyError } from "../../js/src/index.js";
import { Instance } from "../../js/src/runtime/instance.js";

export { chatAuthors, tokenBytes } from "../../js/src/api/internals.js";
export { BY_ASSISTANT, BY_OTHERS, BY_TEMPLATE } from "../../js/src/runtime/protocol.js";

/** @typedef {import("../../js/src/index.js").Tokenizer} Tokenizer */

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
 * The paths of the folders that hold a tokenizer, judged by names alone, so nothing is read.
 * @param {Map<string, string[]>} folders The names of the files in each.
 * @param {Uint8Array} module
 */
export async function withTokenizer(folders, module) {
  if (folders.size === 0) return [];
  const instance = new Instance(await compiled(module));
  return [...folders.keys()].sort().filter((path) => {
    const files = folders.get(path)?.map((name) => [name, 0]);
    try {
      instance.prepare({ limits: {}, files, folder: path });
      return true;
    } catch (error) {
      if (error instanceof VocabularyError) return false;
      throw error;
    }
  });
}

/**
 * The files that make the tokenizer of a model on the hub.
 * @param {string} name ORG/NAME, and then any subfolder.
 * @param {Uint8Array} module
 */
export async function hubFiles(name, module) {
  const parts = name.split("/");
  const model = new HubModel(parts.slice(0, 2).join("/"), { subfolder: parts.slice(2).join("/") });
  const { offers, folder } = (await model.onHub()).files;
  const files = await readChosen(new Instance(await compiled(module)), offers, {
    limits: {},
    folder,
  });
  return [...files].map(
    ([name, bytes]) => new File([/** @type {Uint8Array<ArrayBuffer>} */ (bytes)], name),
  );
}
