// Makes a tokenizer of a model's files, and reports what became of them.

import { IsotokError } from "../../js/src/index.js";
import { description, filesRead, loadFiles } from "./core.js";
import { inPageTerms } from "./refusals.js";

/**
 * @typedef {object} Source
 * @property {Map<string, Blob>} files
 * @property {string} folder Empty for loose files.
 * @property {import("../page/link.js").Options} options
 * @property {WebAssembly.Module} module
 * @property {import("../page/catalog.js").BuiltIn} [builtIn]
 */

/**
 * @typedef {object} Report
 * @property {string[]} read The names of the files that the tokenizer is made of.
 * @property {import("./core.js").Description} [description]
 * @property {string} [refusal] In place of a description.
 * @property {string} [code] The refusal's, such as "give_merges".
 * @property {string} [mismatch] A sign that the configuration is another model's.
 * @property {number} [highestMarker] The higher of the ids that start and end a sequence.
 */

const CONFIG = "tokenizer_config.json";

/**
 * @param {Source} source
 * @returns {Promise<{tokenizer?: import("./core.js").Tokenizer, report: Report}>}
 */
export async function open({ files, folder, options, module }) {
  try {
    const tokenizer = await loadFiles(files, folder, {
      pattern: options.pattern || undefined,
      family: options.family || undefined,
      doLowerCase: options.casing ? options.casing === "uncased" : undefined,
      module,
    });
    const report = {
      read: filesRead(tokenizer),
      description: description(tokenizer),
      mismatch: await mismatchOf(tokenizer, files.get(CONFIG)),
      highestMarker: Math.max(tokenizer.bosId ?? 0, tokenizer.eosId ?? 0),
    };
    return { tokenizer, report };
  } catch (error) {
    if (!(error instanceof IsotokError)) throw error;
    return { report: { read: [], refusal: inPageTerms(error), code: error.code } };
  }
}

/**
 * Like transformers, the core gives new ids to the tokens of a configuration that the vocabulary
 * lacks. The ids that the configuration lists for them then show that it is another model's.
 * @param {import("./core.js").Tokenizer} tokenizer
 * @param {Blob} [config]
 */
async function mismatchOf(tokenizer, config) {
  // The core has accepted the file, but it also takes what Python's JSON has, such as Infinity.
  const settings = await new Response(config).json().catch(() => undefined);
  for (const [id, token] of Object.entries(settings?.added_tokens_decoder ?? {})) {
    const actual = typeof token?.content === "string" ? tokenizer.tokenToId(token.content) : null;
    if (actual !== null && actual !== Number(id)) {
      return `${CONFIG} has ${token.content} at id ${id}, and the vocabulary does not`;
    }
  }
  return undefined;
}
