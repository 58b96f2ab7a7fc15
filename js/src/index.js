// Exact, sandboxed tokenizers: one WebAssembly module for Python, Node and the browser.

export { Batch } from "./api/batch.js";
export { Limits } from "./api/limits.js";
export { fromPretrained, load } from "./api/load.js";
export { DecodeStream } from "./api/stream.js";
export { Tokenizer } from "./api/tokenizer.js";
export { train } from "./api/train.js";
export { InputError, IsotokError, LimitError, SandboxError, VocabularyError } from "./errors.js";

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
