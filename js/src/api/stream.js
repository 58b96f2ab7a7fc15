// Decoding ids as they arrive.

import * as protocol from "../runtime/protocol.js";
import { Runner } from "../runtime/runner.js";
import { idBytes, isSequence, oneIdBytes } from "../runtime/values.js";
import { bindMethods } from "./members.js";
import { ask } from "./stream-requests.js";

/** Made by `Tokenizer.decodeStream`. Its pieces and its `flush` add up to `decode`. */
export class DecodeStream {
  #runner;
  #first;
  #state;
  /** @type {number[]} The bytes of the ids that only a probe has seen. */
  #waiting = [];
  /** The probe's state after those. */
  #probed = new Uint8Array();

  /**
   * @param {unknown} runner
   * @param {Uint8Array} state
   */
  constructor(runner, state) {
    if (!(runner instanceof Runner)) throw new TypeError("streams are made by decodeStream");
    this.#runner = runner;
    this.#first = state;
    this.#state = state;
    bindMethods(this, DecodeStream.prototype);
  }

  /**
   * Whether a stop string has come. From then on, the stream gives no text.
   * @returns {boolean}
   */
  get stopped() {
    return this.#state.length === 0;
  }

  /**
   * The text that an id, or several, settle. That may be none yet.
   * @param {number | bigint | Iterable<number | bigint>} id
   * @returns {string}
   */
  step(id) {
    let ids = isSequence(id) ? idBytes(id) : oneIdBytes(id);
    // Sending a long run with each id would take quadratic time.
    if (this.#state.length > protocol.LONG_STATE) {
      const before = this.#waiting.length ? this.#probed : this.#state;
      const { text, state } = this.#ask(ids, before, protocol.MORE | protocol.PROBE);
      if (!text) {
        this.#probed = state;
        for (const byte of ids) this.#waiting.push(byte);
        return "";
      }
      ids = Uint8Array.from([...this.#waiting, ...ids]);
    }
    const { text, state } = this.#ask(ids, this.#state, protocol.MORE);
    this.#state = state;
    this.#waiting = [];
    return text;
  }

  /**
   * The text that was held back. Unless it has stopped, the stream then starts anew.
   * @returns {string}
   */
  flush() {
    const [ids, before] = [Uint8Array.from(this.#waiting), this.#state];
    this.#state = this.#first;
    this.#waiting = [];
    const { text, state } = this.#ask(ids, before, 0);
    if (!state.length) this.#state = state;
    return text;
  }

  /**
   * A stream that goes on from here by itself, as for another beam.
   * @returns {DecodeStream}
   */
  copy() {
    const twin = new DecodeStream(this.#runner, this.#first);
    twin.#state = this.#state;
    twin.#waiting = [...this.#waiting];
    twin.#probed = this.#probed;
    return twin;
  }

  /**
   * @param {Uint8Array} ids
   * @param {Uint8Array} state
   * @param {number} flags
   */
  #ask(ids, state, flags) {
    return ask(this.#runner, protocol.STREAM, [ids, state], flags);
  }
}
