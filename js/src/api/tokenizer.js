// The tokenizer's methods. Each is one request to the module.

import * as messages from "../runtime/messages.js";
import * as protocol from "../runtime/protocol.js";
import { Runner, sourceParts } from "../runtime/runner.js";
import { readText, textFile } from "../runtime/text.js";
import {
  checkedList,
  checkedOptions,
  checkedText,
  idBytes,
  oneIdBytes,
} from "../runtime/values.js";
import { Callable } from "./call.js";
import { Chats } from "./chat.js";
import { CHATS, RUNNERS, tokenBytes } from "./internals.js";
import { bindMethods, refuseSettings, showInNode } from "./members.js";
import { camelCase, encodingRequest, givenOptions } from "./options.js";
import { makeRows } from "./rows.js";
import { save } from "./save.js";
import { decodeBatch, encodeBatch } from "./slices.js";
import { DecodeStream } from "./stream.js";
import { firstState } from "./stream-requests.js";
import { truncate } from "./truncate.js";

/**
 * @typedef {object} EncodeOptions
 * @property {boolean} [addSpecial] Put the model's markers around the ids.
 * @property {boolean | Iterable<string>} [parseSpecial] Read markers that are written in the text:
 *   all, or only these.
 */

/**
 * @typedef {object} DecodeOptions
 * @property {boolean} [skipSpecial] Leave out the model's markers.
 * @property {boolean} [skipUnknown] Leave out ids that have no token, such as the -100 in labels.
 * @property {"replace" | "ignore" | "strict"} [errors] What to do with bytes that are not UTF-8.
 */

/**
 * @typedef {object} RenderOptions
 * @property {boolean} [addGenerationPrompt] End with the start of the assistant's next message.
 * @property {boolean | string} [continueFinalMessage] Leave the last message open: its content,
 *   or the field of this name, such as "reasoning_content".
 * @property {readonly object[] | null} [tools] Their JSON schemas.
 * @property {string | null} [template] One of the model's by its name, or a template's text.
 */

/**
 * Any other key is a variable of the template, spelled as there, such as `enable_thinking`.
 * @typedef {RenderOptions & Record<string, unknown>} RenderChatOptions
 */

/**
 * `parseSpecial` reads markers in the messages too: all, or those listed.
 * @typedef {RenderChatOptions & {parseSpecial?: boolean | Iterable<string>, maxLength?: number}}
 *   FitChatOptions
 */

/**
 * More than `maxLength` ids are an error, or with `truncation` are cut.
 * @typedef {FitChatOptions & {truncation?: boolean}} EncodeChatOptions
 */

/**
 * @typedef {object} StreamOptions
 * @property {Iterable<number | bigint> | null} [prompt] The text starts after that of these ids.
 * @property {string | Iterable<string> | null} [stop] The text ends before the first of these.
 */

/**
 * A template may read any other field, such as `tool_calls`.
 * @typedef {{role: string, content?: string | readonly object[] | null, [field: string]: unknown}}
 *   ChatMessage
 */

/**
 * @typedef {object} ChunkOptions
 * @property {number} [maxLength] The most ids in a stretch, with the markers.
 * @property {number} [overlap] The most ids that neighbours share.
 */

/**
 * @typedef {object} TruncateOptions
 * @property {number} [maxLength] The most ids, with the markers.
 * @property {"right" | "left"} [side] Where the text is cut.
 */

/** @typedef {[start: number, end: number]} Span In UTF-16 units, as `text.slice` counts. */
/** @typedef {{ids: Uint32Array, offsets: Span[]}} IdsWithOffsets */
/** @typedef {{ids: Uint32Array, mask: Uint8Array}} IdsWithMask */

const ENCODE_OPTIONS = ["addSpecial", "parseSpecial"];
const SKIP_OPTIONS = ["skipSpecial", "skipUnknown"];
const DECODE_OPTIONS = [...SKIP_OPTIONS, "errors"];
const STREAM_OPTIONS = ["prompt", "stop", ...DECODE_OPTIONS];
const CHUNK_OPTIONS = protocol.CHUNK_OPTIONS.map(camelCase);

/** @param {EncodeOptions | undefined} options */
function encoding(options) {
  const { addSpecial, parseSpecial } = checkedOptions(options, ENCODE_OPTIONS);
  return encodingRequest(addSpecial, parseSpecial);
}

/**
 * @param {DecodeOptions | undefined} options
 * @returns {[flags: number, errors: string]}
 */
function decoding(options) {
  const { skipSpecial, skipUnknown, errors = "replace" } = checkedOptions(options, DECODE_OPTIONS);
  const flags =
    (skipSpecial ? protocol.SKIP_SPECIAL : 0) | (skipUnknown ? protocol.SKIP_UNKNOWN : 0);
  return [flags, checkedText(errors, "errors")];
}

/** @param {Iterable<string>} tokens */
function checkedTokens(tokens) {
  return Array.from(checkedList(tokens, "tokens"), (token) => checkedText(token, "a token"));
}

/**
 * @param {Uint32Array} edges
 * @returns {Span[]}
 */
function spansOf(edges) {
  return Array.from({ length: edges.length / 2 }, (_, at) => [edges[2 * at], edges[2 * at + 1]]);
}

/** Made by `load`. It never changes, and needs no freeing. Calling it gives arrays for a model. */
export class Tokenizer extends Callable {
  #runner;
  #chats;

  static {
    refuseSettings(Tokenizer.prototype);
    showInNode(Tokenizer.prototype);
  }

  /** @param {unknown} runner */
  constructor(runner) {
    if (!(runner instanceof Runner)) throw new TypeError(messages.notFromLoad());
    super(makeRows.bind(null, runner));
    this.#runner = runner;
    this.#chats = new Chats(runner);
    RUNNERS.set(this, runner);
    CHATS.set(this, this.#chats);
    bindMethods(this, Tokenizer.prototype);
  }

  /**
   * The ids of `text`.
   * @param {string} text
   * @param {EncodeOptions} [options]
   * @returns {Uint32Array}
   */
  encode(text, options) {
    return this.#askAbout(protocol.ENCODE, text, options).numbers(0);
  }

  /**
   * The ids of many texts.
   * @param {Iterable<string>} texts
   * @param {EncodeOptions} [options]
   */
  encodeBatch(texts, options) {
    return encodeBatch(this.#runner, texts, encoding(options));
  }

  /**
   * The ids of `text`, and for each the start and end of what it came from, in UTF-16 units.
   * @param {string} text
   * @param {EncodeOptions} [options]
   * @returns {IdsWithOffsets}
   */
  encodeWithOffsets(text, options) {
    const reply = this.#askAbout(protocol.OFFSETS, text, options);
    return { ids: reply.numbers(0), offsets: spansOf(reply.numbers(1)) };
  }

  /**
   * The start and end, in UTF-16 units, of stretches of `text` that each fit `maxLength` with their
   * markers. They end between words where they can. Neighbours share up to `overlap` ids.
   * @param {string} text
   * @param {ChunkOptions} [options]
   * @returns {Span[]}
   */
  chunks(text, options) {
    const header = JSON.stringify(givenOptions(checkedOptions(options, CHUNK_OPTIONS)));
    const parts = [header, checkedText(text)];
    return spansOf(this.#runner.request(protocol.CHUNKS, parts, protocol.UTF16).numbers(0));
  }

  /**
   * As much of `text` as fits `maxLength` with its markers. `side` is where it is cut.
   * @param {string} text
   * @param {TruncateOptions} [options]
   * @returns {string}
   */
  truncate(text, options) {
    return truncate(this.#runner, text, options);
  }

  /**
   * The number of ids that `encode` would return.
   * @param {string} text
   * @param {EncodeOptions} [options]
   * @returns {number}
   */
  count(text, options) {
    return this.#askAbout(protocol.COUNT, text, options).numbers(0)[0];
  }

  /**
   * The tokens of `text`, as the vocabulary spells them.
   * @param {string} text
   * @param {EncodeOptions} [options]
   * @returns {string[]}
   */
  tokenize(text, options) {
    return this.#askAbout(protocol.TOKENIZE, text, options).json(0);
  }

  /**
   * `text` after the vocabulary's clean-up, as the model will see it.
   * @param {string} text
   * @returns {string}
   */
  normalize(text) {
    return readText(this.#runner.request(protocol.NORMALIZE, [checkedText(text)]).part(0));
  }

  /**
   * The text of `ids`.
   * @param {Iterable<number | bigint>} ids
   * @param {DecodeOptions} [options]
   * @returns {string}
   */
  decode(ids, options) {
    const [flags, errors] = decoding(options);
    return readText(this.#runner.request(protocol.DECODE, [idBytes(ids), errors], flags).part(0));
  }

  /**
   * The text of each row of ids.
   * @param {Iterable<Iterable<number | bigint>>} rows
   * @param {DecodeOptions} [options]
   * @returns {string[]}
   */
  decodeBatch(rows, options) {
    return decodeBatch(this.#runner, rows, ...decoding(options));
  }

  /**
   * The bytes of `ids`, which may end in the middle of a character.
   * @param {Iterable<number | bigint>} ids
   * @param {Omit<DecodeOptions, "errors">} [options]
   * @returns {Uint8Array}
   */
  decodeBytes(ids, options) {
    const [flags] = decoding(checkedOptions(options, SKIP_OPTIONS));
    return this.#runner
      .request(protocol.DECODE, [idBytes(ids)], flags)
      .part(0)
      .slice();
  }

  /**
   * A decoder for ids as they arrive. It never emits part of a character.
   * @param {DecodeOptions & StreamOptions} [options]
   * @returns {DecodeStream}
   */
  decodeStream(options) {
    const { prompt = null, stop, ...rest } = checkedOptions(options, STREAM_OPTIONS);
    const state = firstState(this.#runner, prompt, stop ?? [], ...decoding(rest));
    return new DecodeStream(this.#runner, state);
  }

  /**
   * The text of tokens, such as those from `tokenize`.
   * @param {Iterable<string>} tokens
   * @returns {string}
   */
  convertTokensToString(tokens) {
    return readText(this.#runner.request(protocol.JOIN, checkedTokens(tokens)).part(0));
  }

  /**
   * The text that the model's chat template makes of `messages`. The calls on chats return
   * promises, because the first one loads a second module.
   * @param {readonly (ChatMessage | object)[]} messages
   * @param {RenderChatOptions} [options]
   * @returns {Promise<string>}
   */
  renderChat(messages, options) {
    return this.#chats.render(messages, options);
  }

  /**
   * The ids of `renderChat`'s text. A marker in a message stays text unless it is parsed.
   * @param {readonly (ChatMessage | object)[]} messages
   * @param {EncodeChatOptions} [options]
   * @returns {Promise<Uint32Array>}
   */
  async encodeChat(messages, options) {
    return (await this.#chats.encode(messages, options)).ids;
  }

  /**
   * The ids of `encodeChat`, and for each a 1 if the assistant wrote it, or else a 0.
   * @param {readonly (ChatMessage | object)[]} messages
   * @param {EncodeChatOptions} [options]
   * @returns {Promise<IdsWithMask>}
   */
  encodeChatWithMask(messages, options) {
    return this.#chats.encode(messages, options, protocol.MASK);
  }

  /**
   * The system's messages and the latest turns, as many as `encodeChat` fits in `maxLength`. A turn
   * starts where a user speaks, so no call is parted from its results.
   * @template {object} T
   * @param {readonly T[]} messages
   * @param {FitChatOptions} [options]
   * @returns {Promise<T[]>}
   */
  fitChat(messages, options) {
    return this.#chats.fit(messages, options);
  }

  /**
   * A new tokenizer whose only chat template is `text`. It is saved with it.
   * @param {string} text
   * @returns {Tokenizer}
   */
  withChatTemplate(text) {
    const { module, source } = this.#runner;
    const parts = [checkedText(text), ...source.files.keys()];
    const kept = this.#runner.request(protocol.KEPT_WITH_TEMPLATE, parts).part(0);
    const files = new Map([...source.files].filter((_, at) => kept[at]));
    files.set(protocol.TEMPLATE_FILE, textFile(text));
    return new Tokenizer(new Runner(module, { ...source, files }));
  }

  /**
   * A new tokenizer that also has these markers. New ones take the next ids.
   * @param {Iterable<string>} tokens
   * @returns {Tokenizer}
   */
  withSpecialTokens(tokens) {
    return this.#withAdded(tokens, (name) => name);
  }

  /**
   * A new tokenizer that also has these ordinary tokens, which any text may hold.
   * @param {Iterable<string>} tokens
   * @returns {Tokenizer}
   */
  withTokens(tokens) {
    return this.#withAdded(tokens, (content) => ({ content }));
  }

  /**
   * In Node, writes a folder that `load` and transformers open. If this fails, it changes no file.
   * @param {string | import("./load.js").UrlLike} folder
   * @returns {Promise<void>}
   */
  save(folder) {
    return save(this.#runner, folder);
  }

  /**
   * The tokenizer and its chat templates as one compact file, which `load` opens.
   * @returns {Uint8Array}
   */
  pack() {
    return this.#runner.request(protocol.PACK, sourceParts(this.#runner.source)).part(0).slice();
  }

  /**
   * One more than the highest id.
   * @returns {number}
   */
  get vocabSize() {
    return this.#runner.description.vocab_size;
  }

  /**
   * The most ids that the model takes in a row, if its files say so.
   * @returns {number | null}
   */
  get maxLength() {
    return this.#runner.description.max_length;
  }

  /**
   * Every marker with its id.
   * @returns {Map<string, number>}
   */
  get specialTokens() {
    return new Map(this.#runner.description.special_tokens);
  }

  /**
   * The id that begins a sequence, or null.
   * @returns {number | null}
   */
  get bosId() {
    return this.#runner.description.bos_id;
  }

  /**
   * The id that ends a sequence, or null.
   * @returns {number | null}
   */
  get eosId() {
    return this.#runner.description.eos_id;
  }

  /**
   * Every id that ends a model's reply, with `eosId`.
   * @returns {number[]}
   */
  get stopIds() {
    return [...this.#runner.request(protocol.STOP_IDS, [""]).numbers(0)];
  }

  /**
   * The id that pads rows, or null.
   * @returns {number | null}
   */
  get padId() {
    return this.#runner.description.pad_id;
  }

  /**
   * The id that stands for unknown text, or null.
   * @returns {number | null}
   */
  get unkId() {
    return this.#runner.description.unk_id;
  }

  /**
   * The id that hides a token from the model, or null.
   * @returns {number | null}
   */
  get maskId() {
    return this.#runner.description.mask_id;
  }

  /**
   * The id of `token`, or null.
   * @param {string} token
   * @returns {number | null}
   */
  tokenToId(token) {
    return this.#runner.request(protocol.TOKEN_TO_ID, [checkedText(token, "token")]).json(0);
  }

  /**
   * The token that has `id`, or null.
   * @param {number | bigint} id
   * @returns {string | null}
   */
  idToToken(id) {
    return this.#runner.request(protocol.ID_TO_TOKEN, [oneIdBytes(id)]).json(0);
  }

  /**
   * What a token adds in the middle of a text: " a" for `▁a`, which alone decodes to "a".
   * @param {number | bigint} id
   * @returns {Uint8Array}
   */
  tokenBytes(id) {
    return this.#runner
      .request(protocol.TOKEN_BYTES, [oneIdBytes(id)])
      .part(0)
      .slice();
  }

  /**
   * The `tokenBytes` of every id. One that has no token has no bytes.
   * @returns {Uint8Array[]}
   */
  vocabBytes() {
    return tokenBytes(
      this,
      new Uint32Array(this.vocabSize).map((_, id) => id),
    );
  }

  /**
   * Every token with its id.
   * @returns {Map<string, number>}
   */
  getVocab() {
    return new Map(this.#runner.request(protocol.VOCAB, [""]).json(0));
  }

  toString() {
    return `<isotok.Tokenizer: ${this.#runner.description.summary}>`;
  }

  /**
   * @param {Iterable<string>} tokens
   * @param {(name: string) => unknown} spell As the module takes a new token.
   */
  #withAdded(tokens, spell) {
    return new Tokenizer(this.#runner.withTokens(JSON.stringify(checkedTokens(tokens).map(spell))));
  }

  /**
   * @param {number} op
   * @param {string} text
   * @param {EncodeOptions | undefined} options
   */
  #askAbout(op, text, options) {
    const parts = [checkedText(text)];
    const { flags, markers } = encoding(options);
    if (markers) parts.push(markers);
    return this.#runner.request(op, parts, flags);
  }
}
