// The modules and the vocabularies that ship with the package.

import { IsotokError } from "../errors.js";
import { compile, withAbi } from "../runtime/engine.js";
import { isUrl, shortened } from "../runtime/values.js";
import { assetBytes } from "./embedded.js";
import { copyBytes, isBytes, readModule } from "./read.js";

/**
 * Runs `make` once per key. A failure is forgotten, so that it can be tried again.
 * @template T
 * @param {(key: string) => Promise<T>} make
 * @returns {(key: string) => Promise<T>}
 */
function once(make) {
  /** @type {Map<string, Promise<T>>} */
  const made = new Map();
  return (key) => {
    const result =
      made.get(key) ??
      make(key).catch((error) => {
        made.delete(key);
        throw error;
      });
    made.set(key, result);
    return result;
  };
}

/** @param {string} asset Its name among the package's exports. */
function readAsset(asset) {
  return assetBytes(asset).catch((cause) => {
    throw new IsotokError(`${asset} cannot be read: ${cause.message}`, { cause });
  });
}

const compileUrl = once(async (url) => compile(await readModule(url), shortened(url)));
const compileOwn = once(async (asset) => compile(await readAsset(asset), asset));
/** Of an asset such as "gpt2.bin". */
export const vocabularyBytes = once(readAsset);

/**
 * @param {unknown} module
 * @param {string} option The one of `load` that gave it.
 */
async function compiledFrom(module, option) {
  if (module instanceof WebAssembly.Module) return withAbi(module, option);
  if (typeof module === "string" || isUrl(module)) return compileUrl(String(module));
  if (!isBytes(module))
    throw new TypeError(`${option} must be bytes, a URL or a WebAssembly.Module`);
  return compile(await copyBytes(module), option);
}

/** @param {unknown} [module] */
export function compiled(module) {
  return module === undefined ? compileOwn("isotok.wasm") : compiledFrom(module, "module");
}

/** @param {unknown} [module] */
export function compiledForChats(module) {
  return module === undefined ? compileOwn("chat.wasm") : compiledFrom(module, "chatModule");
}
