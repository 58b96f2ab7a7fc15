/** Made by `Tokenizer.decodeStream`. Its pieces and its `flush` add up to `decode`. */
export declare class DecodeStream {
  /**
   * @param {unknown} runner
   * @param {number} flags
   * @param {string} errors
   */
  constructor(runner: unknown, flags: number, errors: string);
  /**
   * The text that `id` settles, which may be none yet.
   * @param {number | bigint} id
   * @returns {string}
   */
  step(id: number | bigint): string;
  /**
   * The text that was held back. The stream then starts anew.
   * @returns {string}
   */
  flush(): string;
}
