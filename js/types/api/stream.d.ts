/** Made by `Tokenizer.decodeStream`. Its pieces and its `flush` add up to `decode`. */
export declare class DecodeStream {
  /**
   * @param {unknown} runner
   * @param {Uint8Array} state
   */
  constructor(runner: unknown, state: Uint8Array);
  /**
   * Whether a stop string has come. From then on, the stream gives no text.
   * @returns {boolean}
   */
  get stopped(): boolean;
  /**
   * The text that an id, or several, settle. That may be none yet.
   * @param {number | bigint | Iterable<number | bigint>} id
   * @returns {string}
   */
  step(id: number | bigint | Iterable<number | bigint>): string;
  /**
   * The text that was held back. Unless it has stopped, the stream then starts anew.
   * @returns {string}
   */
  flush(): string;
  /**
   * A stream that goes on from here by itself, as for another beam.
   * @returns {DecodeStream}
   */
  copy(): DecodeStream;
}
