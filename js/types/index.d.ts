export { Batch } from "./api/batch.js";
export { Limits } from "./api/limits.js";
export { fromPretrained, load } from "./api/load.js";
export { DecodeStream } from "./api/stream.js";
export { Tokenizer } from "./api/tokenizer.js";
export { train } from "./api/train.js";
export { InputError, IsotokError, LimitError, SandboxError, VocabularyError } from "./errors.js";
export type Source = import("./api/load.js").Source;
export type FileSource = import("./api/load.js").FileSource;
export type LoadOptions = import("./api/load.js").LoadOptions;
export type HubOptions = import("./api/load.js").HubOptions;
export type Progress = import("./api/load.js").Progress;
export type TrainOptions = import("./api/train.js").TrainOptions;
export type EncodeOptions = import("./api/tokenizer.js").EncodeOptions;
export type DecodeOptions = import("./api/tokenizer.js").DecodeOptions;
export type StreamOptions = import("./api/tokenizer.js").StreamOptions;
export type ChunkOptions = import("./api/tokenizer.js").ChunkOptions;
export type TruncateOptions = import("./api/tokenizer.js").TruncateOptions;
export type Span = import("./api/tokenizer.js").Span;
export type IdsWithOffsets = import("./api/tokenizer.js").IdsWithOffsets;
export type ChatMessage = import("./api/tokenizer.js").ChatMessage;
export type RenderChatOptions = import("./api/tokenizer.js").RenderChatOptions;
export type FitChatOptions = import("./api/tokenizer.js").FitChatOptions;
export type EncodeChatOptions = import("./api/tokenizer.js").EncodeChatOptions;
export type IdsWithMask = import("./api/tokenizer.js").IdsWithMask;
export type CallOptions<
  D extends import("./api/call.js").Dtype = "int64",
  P extends import("./api/call.js").Padding = Exclude<import("./api/call.js").Padding, false>,
> = import("./api/call.js").CallOptions<D, P>;
export type ModelInputs<
  D extends import("./api/call.js").Dtype = "int64",
  P extends import("./api/call.js").Padding = true,
> = import("./api/call.js").ModelInputs<D, P>;
/** @typedef {import("./api/load.js").Source} Source */
/** @typedef {import("./api/load.js").FileSource} FileSource */
/** @typedef {import("./api/load.js").LoadOptions} LoadOptions */
/** @typedef {import("./api/load.js").HubOptions} HubOptions */
/** @typedef {import("./api/load.js").Progress} Progress */
/** @typedef {import("./api/train.js").TrainOptions} TrainOptions */
/** @typedef {import("./api/tokenizer.js").EncodeOptions} EncodeOptions */
/** @typedef {import("./api/tokenizer.js").DecodeOptions} DecodeOptions */
/** @typedef {import("./api/tokenizer.js").StreamOptions} StreamOptions */
/** @typedef {import("./api/tokenizer.js").ChunkOptions} ChunkOptions */
/** @typedef {import("./api/tokenizer.js").TruncateOptions} TruncateOptions */
/** @typedef {import("./api/tokenizer.js").Span} Span */
/** @typedef {import("./api/tokenizer.js").IdsWithOffsets} IdsWithOffsets */
/** @typedef {import("./api/tokenizer.js").ChatMessage} ChatMessage */
/** @typedef {import("./api/tokenizer.js").RenderChatOptions} RenderChatOptions */
/** @typedef {import("./api/tokenizer.js").FitChatOptions} FitChatOptions */
/** @typedef {import("./api/tokenizer.js").EncodeChatOptions} EncodeChatOptions */
/** @typedef {import("./api/tokenizer.js").IdsWithMask} IdsWithMask */
/**
 * @template {import("./api/call.js").Dtype} [D="int64"]
 * @template {import("./api/call.js").Padding} [P=Exclude<import("./api/call.js").Padding, false>]
 * @typedef {import("./api/call.js").CallOptions<D, P>} CallOptions
 */
/**
 * @template {import("./api/call.js").Dtype} [D="int64"]
 * @template {import("./api/call.js").Padding} [P=true]
 * @typedef {import("./api/call.js").ModelInputs<D, P>} ModelInputs
 */
