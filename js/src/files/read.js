// Bytes from the places where users keep them.

import { IsotokError } from "../errors.js";

export function hasFileSystem() {
  // Some bundlers give a page a `process` without versions.
  return Boolean(Reflect.get(globalThis, "process")?.versions?.node);
}

/**
 * @param {string} name
 * @returns {string | undefined}
 */
export function environment(name) {
  return Reflect.get(globalThis, "process")?.env?.[name] || undefined;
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

/**
 * @param {unknown} value
 * @returns {value is ArrayBufferView | ArrayBuffer | Blob}
 */
export function isBytes(value) {
  return ArrayBuffer.isView(value) || value instanceof ArrayBuffer || value instanceof Blob;
}

/**
 * A copy, since a tokenizer may have to load its files again after the user has reused them.
 * @param {ArrayBufferView | ArrayBuffer | Blob} bytes
 * @returns {Promise<Uint8Array<ArrayBuffer>>}
 */
export async function copyBytes(bytes) {
  if (ArrayBuffer.isView(bytes)) {
    return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength).slice();
  }
  return new Uint8Array(bytes instanceof Blob ? await bytes.arrayBuffer() : bytes.slice(0));
}

/**
 * One of the package's own files.
 * @param {string} url
 */
export async function readAsset(url) {
  try {
    const isLocal = url.startsWith("file:") && hasFileSystem();
    return await (isLocal ? readFile(new URL(url), Infinity) : download(url, Infinity));
  } catch (cause) {
    const reason = /** @type {Error} */ (cause).message;
    throw new IsotokError(`${url} cannot be read: ${reason}`, { cause });
  }
}

/**
 * Stops after `most` bytes, because a pipe has no size and a file may have grown.
 * @param {string | URL} path
 * @param {number} most
 */
export async function readFile(path, most) {
  const fs = await nodeModule("fs");
  return joined(await fs.createReadStream(path, { end: most, highWaterMark: 1 << 20 }).toArray());
}

/**
 * A reader sees all of the file or none. A cache that cannot be written only costs a download.
 * @param {string} path
 * @param {Uint8Array | string} content
 * @param {string} cache The folder that holds the file until it is whole.
 */
export async function keep(path, content, cache) {
  const [fs, paths] = await Promise.all(["fs/promises", "path"].map(nodeModule));
  const partial = paths.join(cache, `.partial-${crypto.randomUUID()}`);
  try {
    await fs.mkdir(paths.dirname(path), { recursive: true });
    await fs.writeFile(partial, content);
    await fs.rename(partial, path);
  } catch {
    await fs.rm(partial, { force: true }).catch(() => undefined);
  }
}

/**
 * Hangs up once it has more than `most` bytes.
 * @param {string} url
 * @param {number} most
 * @param {RequestInit} [request]
 * @param {() => void} [onProgress] Called whenever something arrives.
 */
export async function download(url, most, request, onProgress) {
  const response = await fetch(url, request);
  const reader = response.body?.getReader();
  try {
    const { ok, status, headers } = response;
    if (!ok) throw Object.assign(new Error(`the server answered ${status}`), { status, headers });
    // Servers of single-page apps answer so for a file that they do not have.
    if (headers.get("Content-Type")?.startsWith("text/html")) {
      throw Object.assign(new Error("the server sent a web page instead"), { status });
    }
    const chunks = [];
    for (let size = 0; size <= most; ) {
      onProgress?.();
      const chunk = (await reader?.read())?.value;
      if (!chunk) break;
      chunks.push(chunk);
      size += chunk.length;
    }
    return joined(chunks);
  } finally {
    await reader?.cancel();
  }
}

/** @param {Uint8Array[]} chunks */
function joined(chunks) {
  const bytes = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let at = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, at);
    at += chunk.length;
  }
  return bytes;
}
