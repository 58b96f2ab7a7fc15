// Bytes from the places where users keep them.

import { IsotokError } from "./errors.js";

// In a variable, so that bundlers leave it alone.
const FILE_SYSTEM = "node:fs/promises";

/**
 * A copy, since a tokenizer may have to load its files again after the user has reused them.
 * @param {unknown} bytes
 * @param {string} complaint What to say if they are no bytes.
 * @returns {Promise<Uint8Array<ArrayBuffer>>}
 */
export async function copyBytes(bytes, complaint) {
  if (ArrayBuffer.isView(bytes)) {
    return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength).slice();
  }
  if (bytes instanceof ArrayBuffer) return new Uint8Array(bytes.slice(0));
  if (bytes instanceof Blob) return new Uint8Array(await bytes.arrayBuffer());
  throw new TypeError(complaint);
}

/**
 * @param {string} url
 * @returns {Promise<Uint8Array<ArrayBuffer>>}
 */
export async function readUrl(url) {
  try {
    return await (url.startsWith("file:") && "process" in globalThis ? readFile : download)(url);
  } catch (cause) {
    const reason = /** @type {Error} */ (cause).message;
    throw new IsotokError(`${url} cannot be read: ${reason}`, { cause });
  }
}

/** @param {string} url */
async function readFile(url) {
  const fs = await import(/* @vite-ignore */ /* webpackIgnore: true */ FILE_SYSTEM);
  return fs.readFile(new URL(url));
}

/** @param {string} url */
async function download(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  // Servers of single-page apps answer so for a file that they do not have.
  if (response.headers.get("Content-Type")?.startsWith("text/html")) {
    throw new Error("the server sent a web page instead");
  }
  return new Uint8Array(await response.arrayBuffer());
}
