// Exact, sandboxed tokenizers: one WebAssembly module for Python, Node and the browser.

export { Batch } from "./batch.js";
export { InputError, IsotokError, LimitError, SandboxError, VocabularyError } from "./errors.js";
export { Limits } from "./limits.js";
export { load } from "./load.js";
export { DecodeStream } from "./stream.js";
export { Tokenizer } from "./tokenizer.js";
