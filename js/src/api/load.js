// Finds a vocabulary's files and hands their bytes to the module, which says what they are.

import { VocabularyError } from "../errors.js";
import { compiled } from "../files/assets.js";
import { offersOf } from "../files/offers.js";
import { Instance } from "../runtime/instance.js";
import { checkedOptions } from "../runtime/protocol.js";
import { Runner } from "../runtime/runner.js";
import { Limits } from "./limits.js";
import { forModule } from "./options.js";
import { Tokenizer } from "./tokenizer.js";

/** @typedef {ArrayBufferView | ArrayBuffer | Blob} Bytes */
/** @typedef {Bytes | URL | string} FileSource Bytes, a URL, or in Node a path. */

/**
 * @typedef {object} LoadOptions
 * @property {FileSource} [vocab] The JSON that goes with a merges or `.model` file.
 * @property {string} [pattern] The name of the pattern that splits text, such as "cl100k".
 * @property {string} [clean] The name of CLIP's clean-up, such as "openai".
 * @property {number} [numMerges] How many merges of a merges file to use.
 * @property {Record<string, number> | Map<string, number>} [specialTokens] More, with their ids.
 * @property {string} [family] The family of a SentencePiece model, such as "t5", which sets its
 *   ids and markers. A folder's configuration names it. A bare file has SentencePiece's own ids.
 * @property {string} [srcLang] m2m_100, mbart50: the source's language, such as "de" or "de_DE".
 * @property {string} [tgtLang] m2m_100, mbart50, speech_to_text: the target's language.
 * @property {"source" | "target"} [side] m2m_100, marian, mbart50: which side to encode.
 * @property {boolean} [legacy] t5: start a new word after a special token. On by default.
 * @property {number} [extraIds] t5: how many sentinels, such as `<extra_id_0>`. 100 by default.
 * @property {boolean} [doLowerCase] albert, deberta_v2, speech_to_text, xlnet: put the text in
 *   lower case first. On by default in albert.
 * @property {boolean} [removeSpace] albert, xlnet: trim and collapse whitespace. On by default.
 * @property {boolean} [keepAccents] albert, xlnet: leave accents on their letters.
 * @property {boolean} [splitByPunct] deberta_v2: split the text at punctuation first.
 * @property {Partial<Limits>} [limits] Caps on what a file or a text may cost.
 * @property {Bytes | URL | string} [module] The bytes or the URL of `isotok.wasm`.
 */

/** The options that the module reads and checks. */
const MODULE_OPTIONS = [
  "pattern",
  "clean",
  "numMerges",
  "specialTokens",
  "family",
  "srcLang",
  "tgtLang",
  "legacy",
  "doLowerCase",
  "splitByPunct",
  "keepAccents",
  "removeSpace",
  "extraIds",
  "side",
];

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
 * @param {import("../files/offers.js").Offer[]} offers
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
