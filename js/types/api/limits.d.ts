/** Past any of these, isotok throws a `LimitError`. */
export declare class Limits {
  /** @readonly @type {number} Bytes in one file, after decompression. */
  readonly fileSize: number;
  /** @readonly @type {number} Tokens or merges in a vocabulary, and so the highest id. */
  readonly entries: number;
  /** @readonly @type {number} Bytes in one token, as the vocabulary spells it. */
  readonly tokenLength: number;
  /** @readonly @type {number} Bytes in one text, to encode or decoded. */
  readonly textSize: number;
  /** @readonly @type {number} Bytes of memory for the tokenizer, the vocabulary included. */
  readonly memory: number;
  /** @readonly @type {number} Steps per byte of input. */
  readonly work: number;
  /** @param {Partial<Limits>} [limits] Those that differ from the defaults. */
  constructor(limits?: Partial<Limits>);
}
