// Caps on what a file or a text may cost. The module enforces them.

import * as messages from "../runtime/messages.js";
import * as protocol from "../runtime/protocol.js";
import { checkedOptions } from "../runtime/values.js";

/** Past any of these, isotok throws a `LimitError`. */
export class Limits {
  /** @readonly @type {number} Bytes in one file, after decompression. */
  fileSize = protocol.DEFAULT_FILE_SIZE;
  /** @readonly @type {number} Tokens or merges in a vocabulary, and so the highest id. */
  entries = protocol.DEFAULT_ENTRIES;
  /** @readonly @type {number} Bytes in one token, as the vocabulary spells it. */
  tokenLength = protocol.DEFAULT_TOKEN_LENGTH;
  /** @readonly @type {number} Bytes in one text, to encode or decoded. */
  textSize = protocol.DEFAULT_TEXT_SIZE;
  /** @readonly @type {number} Bytes of memory for the tokenizer, the vocabulary included. */
  memory = protocol.DEFAULT_MEMORY;
  /** @readonly @type {number} Steps per byte of input. */
  work = protocol.DEFAULT_WORK;

  /** @param {Partial<Limits>} [limits] Those that differ from the defaults. */
  constructor(limits) {
    for (const [name, value] of Object.entries(checkedOptions(limits, Object.keys(this)))) {
      if (value === undefined) continue;
      if (!Number.isInteger(value)) {
        throw new TypeError(messages.notAnInteger(`the limit ${name}`));
      }
      Object.assign(this, { [name]: value });
    }
    Object.freeze(this);
  }
}
