// What the package takes from its surroundings that a test environment may lack.

/**
 * With jsdom, Jest runs a test in a context that hides Node's `fetch` and `TextEncoder`. They are
 * still on the global object of the process itself.
 * @type {typeof globalThis}
 */
const complete = ["fetch", "TextDecoder", "TextEncoder"].every((name) => name in globalThis)
  ? globalThis
  : Reflect.get(globalThis, "process").getBuiltinModule("node:vm").runInThisContext("globalThis");

export const { AbortController, TextDecoder, TextEncoder } = complete;

/** @type {typeof globalThis.fetch} Looked up at each call, so that a program can replace it. */
export const fetch = (url, request) => (globalThis.fetch ?? complete.fetch)(url, request);

/**
 * @param {Blob} blob
 * @returns {Promise<ArrayBuffer>}
 */
export function readBlob(blob) {
  if (blob.arrayBuffer) return blob.arrayBuffer();
  // jsdom's `Blob` can be read only in this way.
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(/** @type {ArrayBuffer} */ (reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsArrayBuffer(blob);
  });
}

/**
 * @param {string} name
 * @returns {Promise<any>}
 */
export function nodeModule(name) {
  // In a variable, so that bundlers leave it alone.
  const specifier = `node:${name}`;
  return import(/* @vite-ignore */ /* webpackIgnore: true */ specifier);
}
