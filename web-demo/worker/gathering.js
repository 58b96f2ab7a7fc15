// Reads a model's files from the user's disk or from the hub. The page keeps the copies, so an open
// model does not change when its files do.

import { IsotokError } from "../../js/src/index.js";
import { sha256 } from "../sha256.js";
import { folderJudge, hubOffers, localOffers, readTokenizerFiles } from "./core.js";
import { inHubTerms, inPageTerms } from "./refusals.js";

/**
 * @typedef {object} Gathered
 * @property {Map<string, Blob>} files
 * @property {string} folder What the core's messages call them. Empty for loose files.
 * @property {string} fingerprint The same for the same contents, whatever the files' names.
 */

/**
 * @typedef {object} Finding
 * @property {Gathered} [gathered]
 * @property {string} [refusal]
 * @property {string} [code] The refusal's.
 * @property {string[]} others Subfolders with a tokenizer, or a hub model's GGUF files.
 */

const FINGERPRINT_DIGITS = 12;

/**
 * @param {object} question
 * @param {Map<string, Blob>} question.files
 * @param {string} question.folder
 * @param {Map<string, string[]>} [question.subfolders] The names of the files in each, by path.
 * @param {WebAssembly.Module} question.module
 * @returns {Promise<Finding>}
 */
export async function gatherLocal({ files, folder, subfolders = new Map(), module }) {
  const holdsTokenizer = folderJudge(module);
  const others = [...subfolders].flatMap(([path, names]) => (holdsTokenizer(names) ? [path] : []));
  others.sort();
  try {
    return { gathered: await gather(await localOffers(files), folder, module), others };
  } catch (error) {
    if (!(error instanceof IsotokError)) throw error;
    return { refusal: inPageTerms(error), code: error.code, others };
  }
}

/**
 * @param {{address: import("../page/hub-address.js").Address, module: WebAssembly.Module}} question
 * @param {(bytes: number) => void} onProgress Told how much of all the files has arrived.
 * @returns {Promise<Finding>}
 */
export async function gatherFromHub({ address, module }, onProgress) {
  const { repo, revision, subfolder, file } = address;
  const place = subfolder ? `${repo}/${subfolder}` : repo;
  /** @type {string[]} */
  let others = [];
  /** @type {Map<string, number>} */
  const arrived = new Map();
  try {
    const offers = await hubOffers(repo, { revision, subfolder }, ({ file, loaded }) => {
      arrived.set(file, loaded);
      onProgress([...arrived.values()].reduce((sum, bytes) => sum + bytes));
    });
    const names = offers.map(({ name }) => name);
    if (file && !names.includes(file)) return { refusal: `${place} has no file ${file}.`, others };
    const hasTokenizer = folderJudge(module)(names);
    if (!file && !hasTokenizer) others = names.filter(isGguf);
    // The address of a config.json or a README stands for the model beside it.
    const isAlone = file && (isGguf(file) || !hasTokenizer);
    const wanted = isAlone ? offers.filter(({ name }) => name === file) : offers;
    return { gathered: await gather(wanted, isAlone ? "" : place, module), others };
  } catch (error) {
    if (!(error instanceof IsotokError)) throw error;
    if (others.length > 0) return { refusal: `${place} has several GGUF files.`, others };
    return { refusal: inHubTerms(error, address), others };
  }
}

/** @param {string} name */
function isGguf(name) {
  return name.endsWith(".gguf");
}

/**
 * @param {import("./core.js").Offer[]} offers
 * @param {string} folder
 * @param {WebAssembly.Module} module
 * @returns {Promise<Gathered>}
 */
async function gather(offers, folder, module) {
  const read = await readTokenizerFiles(offers, folder, module);
  const files = new Map([...read].map(([name, bytes]) => [name, new Blob([bytes])]));
  return { files, folder, fingerprint: await fingerprintOf([...read.values()]) };
}

/** @param {Uint8Array<ArrayBuffer>[]} contents */
async function fingerprintOf(contents) {
  const digests = await Promise.all(contents.map(sha256));
  const whole = await sha256(new TextEncoder().encode(digests.sort().join()));
  return whole.slice(0, FINGERPRINT_DIGITS);
}
