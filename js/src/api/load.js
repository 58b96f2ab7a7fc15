// Finds a vocabulary's files and hands their bytes to the module, which says what they are.

import { InputError } from "../errors.js";
import { compiled } from "../files/assets.js";
import { HubModel } from "../files/hub.js";
import { asking } from "../files/names.js";
import { folderOf, offersOf, vocabBeside } from "../files/offers.js";
import { readWhole } from "../files/reading.js";
import { encodingOf, isShipped, shippedListing } from "../files/shipped.js";
import { ofStart, readChosen } from "../files/starts.js";
import { inBackground, Transfer } from "../files/transfer.js";
import { Instance } from "../runtime/instance.js";
import * as messages from "../runtime/messages.js";
import { LOAD_OPTIONS } from "../runtime/protocol.js";
import { Runner } from "../runtime/runner.js";
import { checkedOptions, checkedText } from "../runtime/values.js";
import { Limits } from "./limits.js";
import { camelCase, forModule } from "./options.js";
import { Tokenizer } from "./tokenizer.js";

// The web's classes are described by their members, so that the declarations compile without the
// DOM's library or Node's types.
/** @typedef {{readonly href: string, readonly searchParams: object}} UrlLike A `URL`. */
/** @typedef {{readonly size: number, arrayBuffer(): Promise<ArrayBuffer>}} BlobLike A `Blob`. */
/**
 * An `AbortSignal`.
 * @typedef {{
 *   readonly aborted: boolean,
 *   readonly reason?: unknown,
 *   addEventListener(type: "abort", listener: () => void): void,
 *   removeEventListener(type: "abort", listener: () => void): void,
 * }} SignalLike
 */

/** @typedef {ArrayBufferView | ArrayBuffer | BlobLike} Bytes */
/** @typedef {Bytes | UrlLike | string} FileSource Bytes, a URL, or in Node a path. */
/** @typedef {FileSource | Record<string, FileSource> | Map<string, FileSource>} Source */

/**
 * How much of one file has arrived. In its last report, and in no other, `loaded` equals `total`.
 * @typedef {object} Progress
 * @property {string} file
 * @property {number} loaded Bytes so far.
 * @property {number | null} total Null while it is not known.
 */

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
 * @property {FileSource | object} [module] `isotok.wasm` as bytes, a URL or a `WebAssembly.Module`.
 * @property {FileSource | object} [chatModule] The same for `chat.wasm`.
 * @property {SignalLike | null} [signal] Ends the call, which rejects with the signal's reason.
 * @property {(progress: Progress) => void} [onProgress] Told as the vocabulary's files arrive.
 */

const OPTIONS = [
  "vocab",
  ...LOAD_OPTIONS.map(camelCase),
  "limits",
  "module",
  "chatModule",
  "signal",
  "onProgress",
];

/**
 * Loads a shipped vocabulary such as "o200k_base", a file, a model's folder, a file's bytes, or
 * files by name.
 * @param {Source} source
 * @param {LoadOptions} [options]
 * @returns {Promise<Tokenizer>}
 */
export async function load(source, options) {
  const { signal, onProgress, module, ...rest } = checkedOptions(options, OPTIONS);
  return Transfer.run({ signal, onProgress }, async (transfer) => {
    const compiling = inBackground(compiled(module));
    const found = (await isShipped(source)) ? await shippedListing(String(source)) : source;
    return loadWith(found, rest, compiling, transfer);
  });
}

/**
 * @param {unknown} source
 * @param {Omit<LoadOptions, "signal" | "onProgress" | "module">} options
 * @param {Promise<WebAssembly.Module>} compiling
 * @param {Transfer} transfer
 */
async function loadWith(source, options, compiling, transfer) {
  const { vocab: givenVocab, limits: wanted, chatModule, ...rest } = options;
  const limits = forModule(new Limits(wanted));
  const vocab = givenVocab ?? (await vocabBeside(source));
  const aboutVocab = vocab ? { [givenVocab ? "hasVocab" : "hasVocabBeside"]: true } : {};
  const settings = forModule({ ...rest, ...aboutVocab, isNew: true });
  const path = await folderOf(source);
  const instantiating = inBackground(compiling.then((module) => new Instance(module)));
  const read = async () => {
    const [{ offers, folder }, instance] = await Promise.all([
      offersOf(source, vocab, transfer),
      instantiating,
    ]);
    return readChosen(instance, offers, { limits, folder, has_vocab: Boolean(vocab) }, transfer);
  };
  const files = await (path === undefined ? read() : readWhole(path, asking(compiling), read));
  const [module, instance] = await Promise.all([compiling, instantiating]);
  transfer.signal.throwIfAborted();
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
 * @property {string | UrlLike} [endpoint] The hub's address. In Node, `HF_ENDPOINT` by default.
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
 * Loads a model's tokenizer from the Hugging Face hub, or the shipped one of an OpenAI model.
 * @param {string} repo Such as "google-t5/t5-small" or "gpt-4o".
 * @param {HubOptions & LoadOptions} [options]
 * @returns {Promise<Tokenizer>}
 */
export async function fromPretrained(repo, options) {
  const { signal, onProgress, module, ...given } = checkedOptions(options, [
    ...HUB_OPTIONS,
    ...OPTIONS,
  ]);
  const encoding = given.file === undefined && encodingOf(checkedText(repo, "repo"));
  if (encoding && (given.revision ?? given.subfolder ?? null) !== null) {
    throw new InputError(messages.notOnHub(repo));
  }
  const forLoad = Object.entries(given).filter(([name]) => !HUB_OPTIONS.includes(name));
  return Transfer.run({ signal, onProgress }, async (transfer) => {
    const compiling = inBackground(compiled(module));
    const loadFrom = (/** @type {unknown} */ source) =>
      loadWith(source, Object.fromEntries(forLoad), compiling, transfer);
    if (encoding) return loadFrom(await shippedListing(encoding));
    const model = new HubModel(repo, given, transfer);
    const limits = forModule(new Limits(given.limits));
    if (given.file === undefined) {
      const prefersJson = given.prefer === "tokenizer.json";
      return model.read(loadFrom, asking(compiling, limits), limits.file_size, prefersJson);
    }
    const measuring = compiling.then((compiledModule) => {
      const instance = new Instance(compiledModule);
      instance.prepare({ limits, question: { known: [] } });
      return instance;
    });
    const reader = ofStart(inBackground(measuring), given.file, 0);
    // Awaited side by side, so that the module's failure is not taken for one of the download.
    const [files] = await Promise.all([
      model.file(given.file, limits.file_size, reader),
      measuring,
    ]);
    return loadFrom(files);
  });
}
