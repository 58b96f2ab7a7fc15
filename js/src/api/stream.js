// Decoding one id at a time.

import { DECODE, LONG_HELD, MORE, PROBE } from "../runtime/protocol.js";
import { Runner } from "../runtime/runner.js";
import { readText } from "../runtime/text.js";
import { oneIdBytes } from "../runtime/values.js";

/** Made by `Tokenizer.decodeStream`. Its pieces and its `flush` add up to `decode`. */
export class DecodeStream {
  #runner;
  #flags;
  #errors;
  #held = new Uint8Array();
  #probed = this.#held;
  /** @type {number[]} The bytes of the ids that only a probe has seen. */
  #waiting = [];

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
    const ids = oneIdBytes(id);
    // Sending a long run with each id would take quadratic time.
    if (this.#held.length > LONG_HELD) {
      const { text, held } = this.#decode(ids, this.#probed, MORE | PROBE);
      if (!text) {
        this.#probed = held;
        this.#waiting.push(...ids);
        return "";
      }
    }
    const all = this.#waiting.length ? Uint8Array.from([...this.#waiting, ...ids]) : ids;
    const { text, held } = this.#decode(all, this.#held, MORE);
    this.#keep(held);
    return text;
  }

  /**
   * The text that was held back. The stream then starts anew.
   * @returns {string}
   */
  flush() {
    try {
      return this.#decode(Uint8Array.from(this.#waiting), this.#held, 0).text;
    } finally {
      this.#keep(new Uint8Array());
    }
  }

  /** @param {Uint8Array<ArrayBuffer>} held */
  #keep(held) {
    this.#held = held;
    this.#probed = held;
    this.#waiting = [];
  }

  /**
   * @param {Uint8Array} ids
   * @param {Uint8Array} held
   * @param {number} flags
   */
  #decode(ids, held, flags) {
    const reply = this.#runner.request(DECODE, [ids, this.#errors, held], this.#flags | flags);
    return { text: readText(reply.part(0)), held: reply.part(1).slice() };
  }
}
