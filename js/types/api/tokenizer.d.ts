import { Callable } from "./call.js";
import { DecodeStream } from "./stream.js";
export type EncodeOptions = {
  /**
   * Put the model's markers around the ids.
   */
  addSpecial?: boolean;
  /**
   * Read markers that are written in the text:
   * all, or only these.
   */
  parseSpecial?: boolean | Iterable<string>;
};
export type DecodeOptions = {
  /**
   * Leave out the model's markers.
   */
  skipSpecial?: boolean;
  /**
   * Leave out ids that have no token, such as the -100 in labels.
   */
  skipUnknown?: boolean;
  /**
   * What to do with bytes that are not UTF-8.
   */
  errors?: "replace" | "ignore" | "strict";
};
export type RenderOptions = {
  /**
   * End with the start of the assistant's next message.
   */
  addGenerationPrompt?: boolean;
  /**
   * Leave the last message open: its content,
   * or the field of this name, such as "reasoning_content".
   */
  continueFinalMessage?: boolean | string;
  /**
   * Their JSON schemas.
   */
  tools?: readonly object[] | null;
  /**
   * One of the model's by its name, or a template's text.
   */
  template?: string | null;
};
export type RenderChatOptions = RenderOptions & Record<string, unknown>;
export type FitChatOptions = RenderChatOptions & {
  parseSpecial?: boolean | Iterable<string>;
  maxLength?: number;
};
export type EncodeChatOptions = FitChatOptions & {
  truncation?: boolean;
};
export type StreamOptions = {
  /**
   * The text starts after that of these ids.
   */
  prompt?: Iterable<number | bigint> | null;
  /**
   * The text ends before the first of these.
   */
  stop?: string | Iterable<string> | null;
};
export type ChatMessage = {
  role: string;
  content?: string | readonly object[] | null;
  [field: string]: unknown;
};
export type ChunkOptions = {
  /**
   * The most ids in a stretch, with the markers.
   */
  maxLength?: number;
  /**
   * The most ids that neighbours share.
   */
  overlap?: number;
};
export type TruncateOptions = {
  /**
   * The most ids, with the markers.
   */
  maxLength?: number;
  /**
   * Where the text is cut.
   */
  side?: "right" | "left";
};
export type Span = [start: number, end: number];
export type IdsWithOffsets = {
  ids: Uint32Array;
  offsets: Span[];
};
export type IdsWithMask = {
  ids: Uint32Array;
  mask: Uint8Array;
};
/** Made by `load`. It never changes, and needs no freeing. Calling it gives arrays for a model. */
export declare class Tokenizer extends Callable {
  /** @param {unknown} runner */
  constructor(runner: unknown);
  /**
   * The ids of `text`.
   * @param {string} text
   * @param {EncodeOptions} [options]
   * @returns {Uint32Array}
   */
  encode(text: string, options?: EncodeOptions): Uint32Array;
  /**
   * The ids of many texts.
   * @param {Iterable<string>} texts
   * @param {EncodeOptions} [options]
   */
  encodeBatch(texts: Iterable<string>, options?: EncodeOptions): import("./batch.js").Batch;
  /**
   * The ids of `text`, and for each the start and end of what it came from, in UTF-16 units.
   * @param {string} text
   * @param {EncodeOptions} [options]
   * @returns {IdsWithOffsets}
   */
  encodeWithOffsets(text: string, options?: EncodeOptions): IdsWithOffsets;
  /**
   * The start and end, in UTF-16 units, of stretches of `text` that each fit `maxLength` with their
   * markers. They end between words where they can. Neighbours share up to `overlap` ids.
   * @param {string} text
   * @param {ChunkOptions} [options]
   * @returns {Span[]}
   */
  chunks(text: string, options?: ChunkOptions): Span[];
  /**
   * As much of `text` as fits `maxLength` with its markers. `side` is where it is cut.
   * @param {string} text
   * @param {TruncateOptions} [options]
   * @returns {string}
   */
  truncate(text: string, options?: TruncateOptions): string;
  /**
   * The number of ids that `encode` would return.
   * @param {string} text
   * @param {EncodeOptions} [options]
   * @returns {number}
   */
  count(text: string, options?: EncodeOptions): number;
  /**
   * The tokens of `text`, as the vocabulary spells them.
   * @param {string} text
   * @param {EncodeOptions} [options]
   * @returns {string[]}
   */
  tokenize(text: string, options?: EncodeOptions): string[];
  /**
   * `text` after the vocabulary's clean-up, as the model will see it.
   * @param {string} text
   * @returns {string}
   */
  normalize(text: string): string;
  /**
   * The text of `ids`.
   * @param {Iterable<number | bigint>} ids
   * @param {DecodeOptions} [options]
   * @returns {string}
   */
  decode(ids: Iterable<number | bigint>, options?: DecodeOptions): string;
  /**
   * The text of each row of ids.
   * @param {Iterable<Iterable<number | bigint>>} rows
   * @param {DecodeOptions} [options]
   * @returns {string[]}
   */
  decodeBatch(rows: Iterable<Iterable<number | bigint>>, options?: DecodeOptions): string[];
  /**
   * The bytes of `ids`, which may end in the middle of a character.
   * @param {Iterable<number | bigint>} ids
   * @param {Omit<DecodeOptions, "errors">} [options]
   * @returns {Uint8Array}
   */
  decodeBytes(ids: Iterable<number | bigint>, options?: Omit<DecodeOptions, "errors">): Uint8Array;
  /**
   * A decoder for ids as they arrive. It never emits part of a character.
   * @param {DecodeOptions & StreamOptions} [options]
   * @returns {DecodeStream}
   */
  decodeStream(options?: DecodeOptions & StreamOptions): DecodeStream;
  /**
   * The text of tokens, such as those from `tokenize`.
   * @param {Iterable<string>} tokens
   * @returns {string}
   */
  convertTokensToString(tokens: Iterable<string>): string;
  /**
   * The text that the model's chat template makes of `messages`. The calls on chats return
   * promises, because the first one loads a second module.
   * @param {readonly (ChatMessage | object)[]} messages
   * @param {RenderChatOptions} [options]
   * @returns {Promise<string>}
   */
  renderChat(
    messages: readonly (ChatMessage | object)[],
    options?: RenderChatOptions,
  ): Promise<string>;
  /**
   * The ids of `renderChat`'s text. A marker in a message stays text unless it is parsed.
   * @param {readonly (ChatMessage | object)[]} messages
   * @param {EncodeChatOptions} [options]
   * @returns {Promise<Uint32Array>}
   */
  encodeChat(
    messages: readonly (ChatMessage | object)[],
    options?: EncodeChatOptions,
  ): Promise<Uint32Array>;
  /**
   * The ids of `encodeChat`, and for each a 1 if the assistant wrote it, or else a 0.
   * @param {readonly (ChatMessage | object)[]} messages
   * @param {EncodeChatOptions} [options]
   * @returns {Promise<IdsWithMask>}
   */
  encodeChatWithMask(
    messages: readonly (ChatMessage | object)[],
    options?: EncodeChatOptions,
  ): Promise<IdsWithMask>;
  /**
   * The system's messages and the latest turns, as many as `encodeChat` fits in `maxLength`. A turn
   * starts where a user speaks, so no call is parted from its results.
   * @template {object} T
   * @param {readonly T[]} messages
   * @param {FitChatOptions} [options]
   * @returns {Promise<T[]>}
   */
  fitChat<T extends object>(messages: readonly T[], options?: FitChatOptions): Promise<T[]>;
  /**
   * A new tokenizer whose only chat template is `text`. It is saved with it.
   * @param {string} text
   * @returns {Tokenizer}
   */
  withChatTemplate(text: string): Tokenizer;
  /**
   * A new tokenizer that also has these markers. New ones take the next ids.
   * @param {Iterable<string>} tokens
   * @returns {Tokenizer}
   */
  withSpecialTokens(tokens: Iterable<string>): Tokenizer;
  /**
   * A new tokenizer that also has these ordinary tokens, which any text may hold.
   * @param {Iterable<string>} tokens
   * @returns {Tokenizer}
   */
  withTokens(tokens: Iterable<string>): Tokenizer;
  /**
   * In Node, writes a folder that `load` and transformers open. If this fails, it changes no file.
   * @param {string | import("./load.js").UrlLike} folder
   * @returns {Promise<void>}
   */
  save(folder: string | import("./load.js").UrlLike): Promise<void>;
  /**
   * The tokenizer and its chat templates as one compact file, which `load` opens.
   * @returns {Uint8Array}
   */
  pack(): Uint8Array;
  /**
   * One more than the highest id.
   * @returns {number}
   */
  get vocabSize(): number;
  /**
   * The most ids that the model takes in a row, if its files say so.
   * @returns {number | null}
   */
  get maxLength(): number | null;
  /**
   * Every marker with its id.
   * @returns {Map<string, number>}
   */
  get specialTokens(): Map<string, number>;
  /**
   * The id that begins a sequence, or null.
   * @returns {number | null}
   */
  get bosId(): number | null;
  /**
   * The id that ends a sequence, or null.
   * @returns {number | null}
   */
  get eosId(): number | null;
  /**
   * Every id that ends a model's reply, with `eosId`.
   * @returns {number[]}
   */
  get stopIds(): number[];
  /**
   * The id that pads rows, or null.
   * @returns {number | null}
   */
  get padId(): number | null;
  /**
   * The id that stands for unknown text, or null.
   * @returns {number | null}
   */
  get unkId(): number | null;
  /**
   * The id that hides a token from the model, or null.
   * @returns {number | null}
   */
  get maskId(): number | null;
  /**
   * The id of `token`, or null.
   * @param {string} token
   * @returns {number | null}
   */
  tokenToId(token: string): number | null;
  /**
   * The token that has `id`, or null.
   * @param {number | bigint} id
   * @returns {string | null}
   */
  idToToken(id: number | bigint): string | null;
  /**
   * What a token adds in the middle of a text: " a" for `▁a`, which alone decodes to "a".
   * @param {number | bigint} id
   * @returns {Uint8Array}
   */
  tokenBytes(id: number | bigint): Uint8Array;
  /**
   * The `tokenBytes` of every id. One that has no token has no bytes.
   * @returns {Uint8Array[]}
   */
  vocabBytes(): Uint8Array[];
  /**
   * Every token with its id.
   * @returns {Map<string, number>}
   */
  getVocab(): Map<string, number>;
  toString(): string;
}
