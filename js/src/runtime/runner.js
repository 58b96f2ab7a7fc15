// A module's instance that has loaded a source. It is made again whenever it had to be let go.

import { Instance } from "./instance.js";
import { ADD_TOKENS, LOAD, MOST_GROWTH } from "./protocol.js";

/**
 * All that it takes to load an instance again.
 * @typedef {object} Source
 * @property {Map<string, Uint8Array>} files
 * @property {Record<string, any>} options
 * @property {Record<string, number>} limits
 * @property {unknown} [chatModule] The option of `load`.
 */

/**
 * A source as `LOAD` takes it.
 * @param {Pick<Source, "files" | "options">} source
 */
export function sourceParts({ files, options }) {
  return [JSON.stringify({ names: [...files.keys()], ...options }), ...files.values()];
}

export class Runner {
  /** @type {Record<string, any>} What the module says of the source. */
  description = {};
  /** @type {Instance | undefined} */
  #instance;
  #mostBytes = 0;

  /**
   * @param {WebAssembly.Module} module
   * @param {Source} source
   * @param {Instance} [instance] One that has loaded nothing yet, unless it `isLoaded`.
   * @param {boolean} [isLoaded] It holds the source's tokenizer, and has just described that.
   */
  constructor(module, source, instance, isLoaded) {
    this.module = module;
    this.source = source;
    this.#instance = instance && isLoaded ? this.#adopt(instance) : this.#build(instance);
    if (source.options.is_new) this.#keepGuesses(this.description.guesses);
  }

  /** @param {{options: object, needless: string | null, warnings: string[]}} guesses */
  #keepGuesses({ options: guessed, needless, warnings }) {
    const { is_new, has_vocab_beside, ...options } = this.source.options;
    const files = new Map([...this.source.files].filter(([name]) => name !== needless));
    this.source = { ...this.source, files, options: { ...options, ...guessed } };
    for (const message of warnings) console.warn(`isotok: ${message}`);
  }

  /**
   * Returns the instance, from which to copy the reply at once.
   * @param {number} op
   * @param {readonly import("./values.js").Part[]} parts
   */
  request(op, parts, flags = 0, row = 0) {
    const instance = this.#ready();
    try {
      instance.request(op, parts, flags, row);
    } finally {
      if (!instance.isSound || instance.size > this.#mostBytes) this.#instance = undefined;
    }
    return instance;
  }

  /**
   * A runner whose tokenizer has more tokens. No file is parsed again.
   * @param {string} tokens A JSON list.
   */
  withTokens(tokens) {
    const { module, source } = this;
    const instance = new Instance(module);
    instance.copyFrom(this.#ready());
    instance.request(ADD_TOKENS, [tokens]);
    const new_tokens = [...(source.options.new_tokens ?? []), ...instance.json(1)];
    return new Runner(
      module,
      { ...source, options: { ...source.options, new_tokens } },
      instance,
      true,
    );
  }

  #ready() {
    if (!this.#instance?.isSound) this.#instance = this.#build();
    return this.#instance;
  }

  #build(instance = new Instance(this.module)) {
    instance.prepare({ limits: this.source.limits });
    instance.request(LOAD, sourceParts(this.source));
    return this.#adopt(instance);
  }

  /** @param {Instance} instance */
  #adopt(instance) {
    this.description = instance.json(0);
    this.#mostBytes = instance.size + MOST_GROWTH;
    return instance;
  }
}
