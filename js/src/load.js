// Finds a vocabulary's files and hands their bytes to the module, which says what they are.

import { compiled } from "./assets.js";
import { VocabularyError } from "./errors.js";
import { Instance } from "./instance.js";
import { Limits } from "./limits.js";
import { entriesOf, offersOf } from "./offers.js";
import { checkedOptions } from "./protocol.js";
import { Runner } from "./runner.js";
import { Tokenizer } from "./tokenizer.js";

/** @typedef {ArrayBufferView | ArrayBuffer | Blob} Bytes */
/** @typedef {Bytes | URL | string} FileSource Bytes, a URL, or in Node a path. */

/**
 * @typedef {object} LoadOptions
 * @property {FileSource} [vocab] The JSON that goes with a merges file.
 * @property {string} [pattern] The name of the pattern that splits text, such as "cl100k".
 * @property {string} [clean] The name of CLIP's clean-up, such as "openai".
 * @property {number} [numMerges] How many merges of a merges file to use.
 * @property {Record<string, number> | Map<string, number>} [specialTokens] More, with their ids.
 * @property {Partial<Limits>} [limits] Caps on what a file or a text may cost.
 * @property {Bytes | URL | string} [module] The bytes or the URL of `isotok.wasm`.
 */

/** The options that the module reads and checks. */
const MODULE_OPTIONS = ["pattern", "clean", "numMerges", "specialTokens"];

/**
 * Loads "gpt2", "clip", a file, a model's folder, a file's bytes, or files by name.
 * @param {FileSource | Record<string, FileSource> | Map<string, FileSource>} source
 * @param {LoadOptions} [options]
 * @returns {Promise<Tokenizer>}
 */
export async function load(source, options) {
  const names = ["vocab", ...MODULE_OPTIONS, "limits", "module"];
  const { vocab, limits: wanted, module: given, ...rest } = checkedOptions(options, names);
  const limits = forModule(new Limits(wanted));
  const settings = forModule({ ...rest, hasVocab: vocab ? true : undefined });
  const [{ offers, folder }, module] = await Promise.all([
    offersOf(source, vocab),
    compiled(given),
  ]);
  const instance = new Instance(module);
  const files = new Map();
  for (const place of choose(instance, offers, folder, limits)) {
    files.set(offers[place].name, await offers[place].read(limits.file_size));
  }
  return new Tokenizer(new Runner(module, { files, options: settings, limits }, instance));
}

/**
 * The places of the files to read, none of which is too large.
 * @param {Instance} instance
 * @param {import("./offers.js").Offer[]} offers
 * @param {string | undefined} folder
 * @param {object} limits
 * @returns {number[]}
 */
function choose(instance, offers, folder, limits) {
  const files = offers.map(({ name, size }) => [name, size]);
  try {
    return instance.prepare({ limits, files, folder: folder !== undefined }).chosen;
  } catch (error) {
    const isAboutFolder = folder && error instanceof VocabularyError;
    throw isAboutFolder ? new VocabularyError(`${folder}: ${error.message}`) : error;
  }
}

/**
 * A copy of the options that are given, with the module's names.
 * @param {object} options
 * @returns {Record<string, any>}
 */
function forModule(options) {
  const given = Object.entries(options).filter(([, value]) => (value ?? null) !== null);
  return Object.fromEntries(
    given.map(([name, value]) => [name.replace(/[A-Z]/g, "_$&").toLowerCase(), forJson(value)]),
  );
}

/**
 * What JSON would drop or turn into null becomes a string, for the module to refuse.
 * @param {unknown} value
 * @returns {unknown}
 */
function forJson(value) {
  const entries = entriesOf(value);
  // Unlike assignment, this keeps a key named `__proto__`.
  if (entries) return Object.fromEntries(entries.map(([key, item]) => [key, forJson(item)]));
  if (Array.isArray(value)) return value.map(forJson);
  if (typeof value === "bigint") return Number(value);
  return typeof value === "boolean" || Number.isFinite(value) ? value : String(value);
}
