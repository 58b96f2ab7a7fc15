// Finds a vocabulary's files and hands their bytes to the module, which says what they are.

import { compiled } from "../files/assets.js";
import { encodingFiles } from "../files/encodings.js";
import { HubModel } from "../files/hub.js";
import { asking } from "../files/names.js";
import { folderOf, offersOf, vocabBeside } from "../files/offers.js";
import { readWhole } from "../files/reading.js";
import { ofStart, readChosen } from "../files/starts.js";
import { Instance } from "../runtime/instance.js";
import { LOAD_OPTIONS } from "../runtime/protocol.js";
import { Runner } from "../runtime/runner.js";
import { checkedOptions } from "../runtime/values.js";
import { Limits } from "./limits.js";
import { camelCase, forModule } from "./options.js";
import { Tokenizer } from "./tokenizer.js";

/** @typedef {ArrayBufferView | ArrayBuffer | Blob} Bytes */
/** @typedef {Bytes | URL | string} FileSource Bytes, a URL, or in Node a path. */

/**
 * @typedef {object} LoadOptions
 * @property {FileSource} [vocab] The JSON that goes with a merges or `.model` file.
 * @property {string} [pattern] What splits text: a name such as "cl100k", or a regular expression.
 * @property {string} [clean] The name of CLIP's clean-up, such as "openai".
 * @property {number} [numMerges] How many merges of a merges file to use.
 * @property {Record<string, number> | Map<string, number>} [specialTokens] More, with their ids.
 * @property {string} [family] The family of a SentencePiece model, such as "t5", which sets its
 *   ids and markers. A folder's configuration names it. A bare file has SentencePiece's own ids.
 * @property {string} [srcLang] m2m_100, mbart50: the source's language, such as "de" or "de_DE".
 * @property {string} [tgtLang] m2m_100, mbart50, speech_to_text: the target's language.
 * @property {"source" | "target"} [side] m2m_100, marian, mbart50: which side to encode.
 * @property {boolean} [legacy] llama, t5: start a new word after a special token. On by default.
 * @property {number} [extraIds] t5: how many sentinels, such as `<extra_id_0>`. 100 by default.
 * @property {boolean} [doLowerCase] BERT, albert, deberta_v2, speech_to_text, xlnet: put the text
 *   in lower case first. On by default in BERT and albert.
 * @property {boolean} [removeSpace] albert, xlnet: trim and collapse whitespace. On by default.
 * @property {boolean} [keepAccents] albert, xlnet: leave accents on their letters.
 * @property {boolean} [splitByPunct] deberta_v2: split the text at punctuation first.
 * @property {"tokenizer.json"} [prefer] Read that file where a folder has a `.model` file too.
 * @property {boolean} [stripAccents] BERT: take accents off. By default, as `doLowerCase`.
 * @property {boolean} [tokenizeChineseChars] BERT: make each Chinese character a word.
 * @property {boolean} [addPrefixSpace] Put a space before the text, so its first word is like any.
 * @property {boolean} [addBosToken] `addSpecial` puts the start marker in front.
 * @property {boolean} [addEosToken] `addSpecial` appends the end marker.
 * @property {string} [language] Whisper: the speech's language, such as "de" or "german".
 * @property {"transcribe" | "translate"} [task] Whisper: what the model is to do.
 * @property {boolean} [predictTimestamps] Whisper: leave out `<|notimestamps|>`.
 * @property {boolean} [fixMistralRegex] Mistral: split as its own tokenizer does, whatever the
 *   `tokenizer.json` says.
 * @property {Partial<Limits>} [limits] Caps on what a file or a text may cost.
 * @property {Bytes | URL | string | WebAssembly.Module} [module] `isotok.wasm`, or its URL.
 * @property {Bytes | URL | string | WebAssembly.Module} [chatModule] The same for `chat.wasm`.
 */

const OPTIONS = ["vocab", ...LOAD_OPTIONS.map(camelCase), "limits", "module", "chatModule"];

/**
 * Loads "gpt2", "clip", a file, a model's folder, a file's bytes, or files by name.
 * @param {FileSource | Record<string, FileSource> | Map<string, FileSource>} source
 * @param {LoadOptions} [options]
 * @returns {Promise<Tokenizer>}
 */
export async function load(source, options) {
  const {
    vocab: givenVocab,
    limits: wanted,
    module: given,
    chatModule,
    ...rest
  } = checkedOptions(options, OPTIONS);
  const limits = forModule(new Limits(wanted));
  const vocab = givenVocab ?? (await vocabBeside(source));
  const aboutVocab = vocab ? { [givenVocab ? "hasVocab" : "hasVocabBeside"]: true } : {};
  const settings = forModule({ ...rest, ...aboutVocab, isNew: true });
  const [path, module] = await Promise.all([folderOf(source), compiled(given)]);
  const instance = new Instance(module);
  const read = async () => {
    const { offers, folder } = await offersOf(source, vocab);
    return readChosen(instance, offers, { limits, folder, has_vocab: Boolean(vocab) });
  };
  const files = await (path === undefined ? read() : readWhole(path, asking(module), read));
  return new Tokenizer(
    new Runner(module, { files, options: settings, limits, chatModule }, instance),
  );
}

/**
 * @typedef {object} HubOptions
 * @property {string} [file] One file of the model, such as a GGUF file.
 * @property {string} [revision] A branch, a tag or a commit. "main" by default.
 * @property {string} [subfolder] Where in the model the tokenizer is, such as "tokenizer".
 * @property {string | boolean} [token] For a private model. In Node, by default `HF_TOKEN` or that
 *   of `hf auth login`.
 * @property {string} [cacheDir] In Node, where files are kept. By default, where Python keeps them.
 * @property {boolean} [localFilesOnly] In Node, use the cache and make no request.
 * @property {string | URL} [endpoint] The hub's address. In Node, `HF_ENDPOINT` by default.
 */

const HUB_OPTIONS = [
  "file",
  "revision",
  "subfolder",
  "token",
  "cacheDir",
  "localFilesOnly",
  "endpoint",
];

/**
 * Loads a model's tokenizer from the Hugging Face hub, or one of tiktoken's encodings.
 * @param {string} repo Such as "google-t5/t5-small" or "cl100k_base".
 * @param {HubOptions & LoadOptions} [options]
 * @returns {Promise<Tokenizer>}
 */
export async function fromPretrained(repo, options) {
  const given = checkedOptions(options, [...HUB_OPTIONS, ...OPTIONS]);
  const forLoad = Object.entries(given).filter(([name]) => !HUB_OPTIONS.includes(name));
  const loadFrom = (/** @type {any} */ files) => load(files, Object.fromEntries(forLoad));
  const encoding = given.file === undefined && (await encodingFiles(repo, given));
  if (encoding) return loadFrom(encoding);
  const model = new HubModel(repo, given);
  const limits = forModule(new Limits(given.limits));
  const module = await compiled(given.module);
  if (given.file !== undefined) {
    const instance = new Instance(module);
    instance.prepare({ limits, question: { known: [] } });
    return loadFrom(
      await model.file(given.file, limits.file_size, ofStart(instance, given.file, 0)),
    );
  }
  return model.read(
    loadFrom,
    asking(module, limits),
    limits.file_size,
    given.prefer === "tokenizer.json",
  );
}
