// Asks the module about the names of files. The core's session/prepare.rs lists the questions.

import { Instance } from "../runtime/instance.js";

/** @typedef {(question: Record<string, unknown>) => string[]} Ask */

/**
 * @param {WebAssembly.Module} module
 * @param {object} [limits]
 * @returns {Ask}
 */
export function asking(module, limits = {}) {
  return (question) => new Instance(module).prepare({ limits, question }).names;
}
