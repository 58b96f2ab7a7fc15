// What the package takes from its surroundings that a test environment may lack. The CommonJS build,
// which Jest loads, has packing/commonjs-platform.cjs in this file's place.

export const { AbortController, TextDecoder, TextEncoder } = globalThis;

/** @type {typeof globalThis.fetch} Looked up at each call, so that a program can replace it. */
export const fetch = (url, request) => globalThis.fetch(url, request);

/** @param {Blob} blob */
export const readBlob = (blob) => blob.arrayBuffer();

/**
 * @param {string} name
 * @returns {Promise<any>}
 */
export function nodeModule(name) {
  // In a variable, so that bundlers leave it alone.
  const specifier = `node:${name}`;
  return import(/* @vite-ignore */ /* webpackIgnore: true */ specifier);
}
