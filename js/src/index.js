// Exact, sandboxed tokenizers: one WebAssembly module for Python, Node and the browser.

export { Batch } from "./api/batch.js";
export { Limits } from "./api/limits.js";
export { fromPretrained, load } from "./api/load.js";
export { DecodeStream } from "./api/stream.js";
export { Tokenizer } from "./api/tokenizer.js";
export { train } from "./api/train.js";
export { InputError, IsotokError, LimitError, SandboxError, VocabularyError } from "./errors.js";
