// The module and the vocabularies that ship with the package.

import { compile } from "../runtime/engine.js";
import { copyBytes, isBytes, readAsset } from "./read.js";

// Bundlers find assets by this very spelling.
const MODULE_URL = new URL("../../assets/isotok.wasm", import.meta.url);
const VOCABULARY_URLS = new Map([
  ["gpt2", new URL("../../assets/gpt2.bin", import.meta.url)],
  ["clip", new URL("../../assets/clip.bin", import.meta.url)],
]);

/**
 * Runs `make` once per URL. A failure is forgotten, so that it can be tried again.
 * @template T
 * @param {(url: string) => Promise<T>} make
 * @returns {(url: URL | string) => Promise<T>}
 */
function oncePerUrl(make) {
  /** @type {Map<string, Promise<T>>} */
  const made = new Map();
  return (url) => {
    const key = String(url);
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

const compileUrl = oncePerUrl(async (url) => compile(await readAsset(url), url));
const readVocabulary = oncePerUrl(readAsset);

/** @param {unknown} [module] */
export async function compiled(module = MODULE_URL) {
  if (typeof module === "string" || module instanceof URL) return compileUrl(module);
  if (!isBytes(module)) throw new TypeError("module must be bytes or a URL");
  return compile(await copyBytes(module), "module");
}

/**
 * The file of a shipped vocabulary, or undefined if none has that name.
 * @param {string} name
 */
export async function shippedBytes(name) {
  const url = VOCABULARY_URLS.get(name);
  return url && readVocabulary(url);
}
