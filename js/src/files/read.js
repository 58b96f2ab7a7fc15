// Bytes from the places where users keep them.

import { IsotokError } from "../errors.js";
import { fetch, nodeModule, readBlob } from "../runtime/platform.js";
import { kindOf, shortened } from "../runtime/values.js";
import { growing } from "./starts.js";

/** @typedef {import("./starts.js").Reader} Reader */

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
 * @param {unknown} value
 * @returns {value is ArrayBufferView | ArrayBuffer | Blob}
 */
export function isBytes(value) {
  return ArrayBuffer.isView(value) || kindOf(value) === "ArrayBuffer" || isBlob(value);
}

/**
 * @param {unknown} value
 * @returns {value is Blob}
 */
export function isBlob(value) {
  return ["Blob", "File"].includes(kindOf(value));
}

/**
 * A copy, since a tokenizer may have to load its files again after the user has reused them.
 * @param {ArrayBufferView | ArrayBuffer | Blob} bytes
 * @param {Reader} [reader]
 */
export async function copyBytes(bytes, reader = (first) => first(Infinity)) {
  return reader(async (length) => {
    if (isBlob(bytes)) {
      return new Uint8Array(await readBlob(bytes.slice(0, Math.min(length, bytes.size))));
    }
    const [buffer, at] = ArrayBuffer.isView(bytes) ? [bytes.buffer, bytes.byteOffset] : [bytes, 0];
    return new Uint8Array(buffer, at, Math.min(length, bytes.byteLength)).slice();
  });
}

/**
 * A WebAssembly module that the caller has given by its URL.
 * @param {string} url
 */
export async function readModule(url) {
  try {
    const isLocal = url.startsWith("file:") && hasFileSystem();
    if (isLocal) return await readFile((await nodeModule("url")).fileURLToPath(url), Infinity);
    return await readBody(fetch(url), Infinity);
  } catch (cause) {
    const reason = /** @type {Error} */ (cause).message;
    throw new IsotokError(`${shortened(url)} cannot be read: ${shortened(reason)}`, { cause });
  }
}

/**
 * Stops after `most` bytes, because a pipe has no size and a file may have grown.
 * @param {string} path
 * @param {number} most
 * @param {Reader} [reader]
 */
export async function readFile(path, most, reader = (first) => first(most + 1)) {
  const file = await (await nodeModule("fs/promises")).open(path);
  const next = async (/** @type {number} */ at, /** @type {number} */ end) => {
    const chunk = new Uint8Array(Math.min(end - at, 1 << 20));
    return chunk.subarray(0, (await file.read(chunk, 0, chunk.length, null)).bytesRead);
  };
  try {
    return await reader(growing(next));
  } finally {
    await file.close();
  }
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

/** @typedef {(loaded: number, total: number | null) => void} OnProgress */

/**
 * Hangs up once `reader` has what it wants, which by default is a byte more than `most`.
 * @param {Promise<Response>} answer
 * @param {number} most
 * @param {object} [options]
 * @param {OnProgress} [options.onProgress] Called whenever something arrives.
 * @param {(first: import("./starts.js").First, response: Response) => Promise<Uint8Array<ArrayBuffer>>} [options.reader]
 */
export async function readBody(answer, most, { onProgress, reader } = {}) {
  const response = await answer;
  const body = response.body?.getReader();
  try {
    const { ok, status, headers } = response;
    if (!ok) throw Object.assign(new Error(`the server answered ${status}`), { status, headers });
    // Servers of single-page apps answer so for a file that they do not have.
    if (headers.get("Content-Type")?.startsWith("text/html")) {
      throw Object.assign(new Error("the server sent a web page instead"), { status });
    }
    // The length of a compressed body is not the file's. A page on another origin cannot see that
    // it is compressed, and finds out when more arrives.
    const length = headers.has("Content-Encoding") ? 0 : Number(headers.get("Content-Length"));
    /** @type {(loaded: number) => void} */
    const report = (loaded) => onProgress?.(loaded, loaded < length ? length : null);
    report(0);
    const first = growing(async (at) => {
      const chunk = (await body?.read())?.value;
      if (chunk && at + chunk.length !== length) report(at + chunk.length);
      return chunk;
    });
    return await (reader ? reader(first, response) : first(most + 1));
  } finally {
    await body?.cancel();
  }
}
