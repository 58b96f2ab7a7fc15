// What the demo and the adapter for transformers.js ask of a tokenizer.
// index.js does not export it, and no declaration has it.

import { AUTHORS, MASK, TOKEN_BYTES } from "../runtime/protocol.js";
import { idBytes } from "../runtime/values.js";

/** @typedef {import("../runtime/runner.js").Runner} Runner */
/** @typedef {import("./tokenizer.js").Tokenizer} Tokenizer */

/** @type {WeakMap<Tokenizer, Runner>} */
export const RUNNERS = new WeakMap();

/** @type {WeakMap<Tokenizer, import("./chat.js").Chats>} */
export const CHATS = new WeakMap();

/** A value in a chat that reaches the module as it was typed. Parsing would make 5 of `5.0`. */
export class JsonText {
  /** @param {string} text One JSON value. */
  constructor(text) {
    this.text = text;
  }
}

/** @param {Tokenizer} tokenizer */
export function runnerOf(tokenizer) {
  return /** @type {Runner} */ (RUNNERS.get(tokenizer));
}

/** @param {Tokenizer} tokenizer */
export function chatsOf(tokenizer) {
  return /** @type {import("./chat.js").Chats} */ (CHATS.get(tokenizer));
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

/**
 * A chat's ids, and for each `BY_TEMPLATE`, `BY_ASSISTANT` or `BY_OTHERS`.
 * @param {Tokenizer} tokenizer
 * @param {readonly object[]} messages
 * @param {import("./tokenizer.js").EncodeChatOptions} options
 * @param {boolean} findsTurns Without it, the assistant is the author of no token.
 */
export async function chatAuthors(tokenizer, messages, options, findsTurns) {
  const chats = chatsOf(tokenizer);
  const { ids, mask } = await chats.encode(messages, options, AUTHORS | (findsTurns ? MASK : 0));
  return { ids, authors: mask };
}
