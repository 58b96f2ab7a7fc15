// Caps on what a file or a text may cost. The module enforces them.

import { checkedOptions } from "../runtime/protocol.js";

/** Past any of these, isotok throws a `LimitError`. */
export class Limits {
  /** @readonly Bytes in one file, after decompression. */
  fileSize = 128 * 2 ** 20;
  /** @readonly Tokens or merges in a vocabulary, and so the highest id. */
  entries = 10 ** 6;
  /** @readonly Bytes in one token, as the vocabulary spells it. */
  tokenLength = 2 ** 12;
  /** @readonly Bytes in one text, to encode or decoded. */
  textSize = 256 * 2 ** 20;
  /** @readonly Bytes of memory for the tokenizer, the vocabulary included. */
  memory = 2 * 2 ** 30;
  /** @readonly Steps per byte of input. */
  work = 2 ** 8;

  /** @param {Partial<Limits>} [limits] Those that differ from the defaults. */
  constructor(limits) {
    for (const [name, value] of Object.entries(checkedOptions(limits, Object.keys(this)))) {
      if (value === undefined) continue;
      if (!Number.isInteger(value)) throw new TypeError(`the limit ${name} must be an integer`);
      Object.assign(this, { [name]: value });
    }
    Object.freeze(this);
  }
}
