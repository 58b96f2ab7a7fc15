// Asks the module about the names of files. The core's session/prepare.rs lists the questions.

import { Instance } from "../runtime/instance.js";

/** @typedef {(question: Record<string, unknown>) => Promise<string[]>} Ask */

/**
 * @param {WebAssembly.Module | Promise<WebAssembly.Module>} module
 * @param {object} [limits]
 * @returns {Ask}
 */
export function asking(module, limits = {}) {
  return async (question) => new Instance(await module).prepare({ limits, question }).names;
}
