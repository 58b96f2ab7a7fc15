// Compiles a module, and checks that it has our ABI.

import { InputError } from "../errors.js";

/**
 * @param {Uint8Array<ArrayBuffer>} bytes
 * @param {string} name
 */
export async function compile(bytes, name) {
  const module = await WebAssembly.compile(bytes).catch((cause) => {
    throw new InputError(`${name} cannot be compiled: ${cause.message}`, { cause });
  });
  return withAbi(module, name);
}

/**
 * @param {WebAssembly.Module} module
 * @param {string} name
 */
export function withAbi(module, name) {
  const exported = WebAssembly.Module.exports(module).map((entry) => entry.name);
  const hasAbi = ["call", "memory", "REPLY"].every((needed) => exported.includes(needed));
  if (!hasAbi || WebAssembly.Module.imports(module).length > 0) {
    throw new InputError(`${name} is not isotok's WebAssembly module`);
  }
  return module;
}
