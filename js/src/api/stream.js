// Decoding one id at a time.

import { DECODE, MORE } from "../runtime/protocol.js";
import { Runner } from "../runtime/runner.js";
import { readText } from "../runtime/text.js";
import { oneIdBytes } from "../runtime/values.js";

/** Made by `Tokenizer.decodeStream`. Its pieces and its `flush` add up to `decode`. */
export class DecodeStream {
  #runner;
  #flags;
  #errors;
  #held = new Uint8Array();

  /**
   * @param {unknown} runner
   * @param {number} flags
   * @param {string} errors
   */
  constructor(runner, flags, errors) {
    if (!(runner instanceof Runner)) throw new TypeError("streams are made by decodeStream");
    this.#runner = runner;
    this.#flags = flags;
    this.#errors = errors;
    // Refuses a bad option now, not at the first id.
    this.flush();
  }

  /**
   * The text that `id` settles, which may be none yet.
   * @param {number | bigint} id
   * @returns {string}
   */
  step(id) {
    return this.#decode(oneIdBytes(id), MORE);
  }

  /**
   * The text that was held back. The stream then starts anew.
   * @returns {string}
   */
  flush() {
    try {
      return this.#decode(new Uint8Array(), 0);
    } finally {
      this.#held = new Uint8Array();
    }
  }

  /**
   * @param {Uint8Array} ids
   * @param {number} more
   */
  #decode(ids, more) {
    const reply = this.#runner.request(DECODE, [ids, this.#errors, this.#held], this.#flags | more);
    this.#held = reply.part(1).slice();
    return readText(reply.part(0));
  }
}
