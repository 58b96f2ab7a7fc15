// The modules and the vocabularies that ship with the package.

import { IsotokError } from "../errors.js";
import { compile, withAbi } from "../runtime/engine.js";
import { copyBytes, isBytes, readAsset } from "./read.js";

/**
 * Bundlers find assets by this very spelling. A CommonJS bundle and workerd have no
 * `import.meta.url`, so a URL is made only when the caller has not given the file.
 * @type {Record<string, () => URL>}
 */
const URLS = {
  "isotok.wasm": () => new URL("../../assets/isotok.wasm", import.meta.url),
  "chat.wasm": () => new URL("../../assets/chat.wasm", import.meta.url),
  "gpt2.bin": () => new URL("../../assets/gpt2.bin", import.meta.url),
  "clip.bin": () => new URL("../../assets/clip.bin", import.meta.url),
};

/**
 * @param {string} name
 * @param {string} use How the caller can give the file instead.
 */
function assetUrl(name, use) {
  try {
    return URLS[name]();
  } catch (cause) {
    const cure = `import "isotok/${name}", and give it ${use}`;
    throw new IsotokError(`this bundle has no import.meta.url to find ${name} by; ${cure}`, {
      cause,
    });
  }
}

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

/**
 * @param {unknown} module
 * @param {string} option The one of `load` that gave it.
 */
async function compiledFrom(module, option) {
  if (module instanceof WebAssembly.Module) return withAbi(module, option);
  if (typeof module === "string" || module instanceof URL) return compileUrl(module);
  if (!isBytes(module))
    throw new TypeError(`${option} must be bytes, a URL or a WebAssembly.Module`);
  return compile(await copyBytes(module), option);
}

/** @param {unknown} [module] */
export async function compiled(module = assetUrl("isotok.wasm", "to load as module")) {
  return compiledFrom(module, "module");
}

/** @param {unknown} [module] */
export async function compiledForChats(module = assetUrl("chat.wasm", "to load as chatModule")) {
  return compiledFrom(module, "chatModule");
}

/**
 * The file of a shipped vocabulary, or undefined if none has that name.
 * @param {string} name
 */
export async function shippedBytes(name) {
  const file = `${name}.bin`;
  return file in URLS ? readVocabulary(assetUrl(file, "to load in place of its name")) : undefined;
}
