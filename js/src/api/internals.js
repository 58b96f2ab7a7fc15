// What the demo asks of a tokenizer. index.js does not export it, and no declaration has it.

import { TOKEN_BYTES } from "../runtime/protocol.js";
import { idBytes } from "../runtime/values.js";

/** @typedef {import("../runtime/runner.js").Runner} Runner */
/** @typedef {import("./tokenizer.js").Tokenizer} Tokenizer */

/** @type {WeakMap<Tokenizer, Runner>} */
export const RUNNERS = new WeakMap();

/** @param {Tokenizer} tokenizer */
export function runnerOf(tokenizer) {
  return /** @type {Runner} */ (RUNNERS.get(tokenizer));
}

/**
 * What each token stands for in the middle of a text.
 * @param {Tokenizer} tokenizer
 * @param {Iterable<number | bigint>} ids
 * @returns {Uint8Array[]}
 */
export function tokenBytes(tokenizer, ids) {
  const reply = runnerOf(tokenizer).request(TOKEN_BYTES, [idBytes(ids)]);
  return reply.items().map((bytes) => bytes.slice());
}
