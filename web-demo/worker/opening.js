// Makes a tokenizer of the user's files, which may have been opened in several steps.

import { IsotokError } from "../../js/src/index.js";
import { description, filesRead, loadFiles, withTokenizer } from "./core.js";
import { inPageTerms } from "./refusals.js";

/** @typedef {import("../page/catalog.js").OwnFiles} OwnFiles */

/**
 * What became of the files, by their names.
 * @typedef {object} Report
 * @property {string[]} held Those that the next files may join.
 * @property {string[]} read Those that the tokenizer is made of.
 * @property {import("./core.js").Description} [description]
 * @property {string} [conflict] Why the newest files do not go with those before them.
 * @property {string[]} folders Those that hold a tokenizer, by path.
 */

/**
 * @typedef {object} Attempt
 * @property {File[]} files
 * @property {string[]} read
 * @property {import("./core.js").Tokenizer} [tokenizer]
 * @property {Error} [refusal]
 * @property {string} [conflict]
 */

/**
 * @param {OwnFiles} source
 * @param {Uint8Array} module
 */
export async function openOwn({ steps, folder, folders, options }, module) {
  /**
   * @param {File[]} files
   * @returns {Promise<Attempt>}
   */
  async function attempt(files) {
    try {
      const byName = new Map(files.map((file) => [file.name, file]));
      const tokenizer = await loadFiles(byName, folder, { ...options, module });
      return { files, read: filesRead(tokenizer), tokenizer };
    } catch (refusal) {
      if (refusal instanceof IsotokError) return { files, read: [], refusal };
      throw refusal;
    }
  }

  let opened = await attempt(steps[0]);
  for (const files of steps.slice(1)) opened = await joined(opened, await attempt(files), attempt);
  const { files, read, tokenizer, refusal, conflict } = opened;
  const held = tokenizer ? read : files.map(({ name }) => name);
  /** @type {Report} */
  const report = {
    held,
    read,
    conflict,
    description: tokenizer && description(tokenizer),
    folders: await withTokenizer(folders, module),
  };
  return { tokenizer, refusal, report };
}

/**
 * Newer files replace earlier ones, unless either are incomplete and the core accepts both together.
 * @param {Attempt} earlier
 * @param {Attempt} newer
 * @param {(files: File[]) => Promise<Attempt>} attempt
 * @returns {Promise<Attempt>}
 */
async function joined(earlier, newer, attempt) {
  if (earlier.tokenizer && newer.tokenizer) return newer;
  const files = [...earlier.files, ...newer.files];
  const both = await attempt(files);
  if (newer.files.some(({ name }) => both.read.includes(name))) return both;
  // Neither is a tokenizer yet, and a third file may complete them.
  if (!earlier.tokenizer && !newer.tokenizer) return { ...newer, files };
  return { ...newer, conflict: both.refusal && inPageTerms(both.refusal) };
}
