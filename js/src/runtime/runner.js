// A module's instance that has loaded a source. It is made again whenever it had to be let go.

import { Instance } from "./instance.js";
import { LOAD, MOST_GROWTH } from "./protocol.js";

/**
 * All that it takes to load an instance again.
 * @typedef {object} Source
 * @property {Map<string, Uint8Array>} files
 * @property {Record<string, any>} options
 * @property {Record<string, number>} limits
 * @property {unknown} [chatModule] The option of `load`.
 */

export class Runner {
  /** @type {Record<string, any>} What the module says of the source. */
  description = {};
  /** @type {Instance | undefined} */
  #instance;
  #mostBytes = 0;

  /**
   * @param {WebAssembly.Module} module
   * @param {Source} source
   * @param {Instance} [unused] An instance that has loaded nothing yet.
   */
  constructor(module, source, unused) {
    this.module = module;
    this.source = source;
    this.#instance = this.#build(unused);
  }

  /**
   * Returns the instance, from which to copy the reply at once.
   * @param {number} op
   * @param {readonly import("./values.js").Part[]} parts
   */
  request(op, parts, flags = 0, row = 0) {
    if (!this.#instance?.isSound) this.#instance = this.#build();
    const instance = this.#instance;
    try {
      instance.request(op, parts, flags, row);
    } finally {
      if (!instance.isSound || instance.size > this.#mostBytes) this.#instance = undefined;
    }
    return instance;
  }

  /**
   * A runner for the same files.
   * @param {Source["options"]} options In place of those with the same names.
   */
  withOptions(options) {
    const { source } = this;
    return new Runner(this.module, { ...source, options: { ...source.options, ...options } });
  }

  /** The source as `LOAD` takes it. */
  sourceParts() {
    const { files, options } = this.source;
    return [JSON.stringify({ names: [...files.keys()], ...options }), ...files.values()];
  }

  #build(instance = new Instance(this.module)) {
    instance.prepare({ limits: this.source.limits });
    instance.request(LOAD, this.sourceParts());
    this.description = instance.json(0);
    this.#mostBytes = instance.size + MOST_GROWTH;
    return instance;
  }
}
