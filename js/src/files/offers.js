// Lists a source's files with their sizes, so that the module can choose before any is read.

import { VocabularyError } from "../errors.js";
import { shippedBytes } from "./assets.js";
import { copyBytes, download, hasFileSystem, isBytes, nodeModule, readFile } from "./read.js";

/**
 * A file that has not been read yet.
 * @typedef {object} Offer
 * @property {string} name
 * @property {number} size
 * @property {(most: number) => Promise<Uint8Array>} read Stops soon after `most` bytes.
 */

/**
 * A folder that a browser has listed, for the demo. Its files are chosen by name however few they are.
 * @extends {Map<string, Blob>}
 */
export class Folder extends Map {
  /**
   * @param {string} name
   * @param {Map<string, Blob>} files
   */
  constructor(name, files) {
    super(files);
    this.name = name;
  }
}

/**
 * The entries of a `Map` or a plain object, or undefined for anything else.
 * @param {unknown} value
 * @returns {[unknown, unknown][] | undefined}
 */
export function entriesOf(value) {
  if (value instanceof Map) return [...value];
  const isRecord = Object.prototype.toString.call(value) === "[object Object]";
  return isRecord ? Object.entries(/** @type {object} */ (value)) : undefined;
}

/**
 * @param {unknown} source
 * @param {unknown} vocab
 * @returns {Promise<{offers: Offer[], folder?: string}>}
 */
export async function offersOf(source, vocab) {
  const found = await offersOfSource(source);
  if (vocab === undefined || vocab === null) return found;
  if (found.folder || found.offers.length !== 1) {
    throw new TypeError("vocab goes with one merges file");
  }
  const [first, second] = [found.offers[0], await offer(vocab, "vocab")];
  return { offers: [first, second.name === first.name ? { ...second, name: "vocab" } : second] };
}

/** @param {unknown} source */
async function offersOfSource(source) {
  const shipped = typeof source === "string" && (await shippedBytes(source));
  if (shipped) {
    const read = async () => shipped;
    return { offers: [{ name: `${source}.txt.gz`, size: shipped.length, read }] };
  }
  const offers = entriesOf(source)?.map(([name, file]) => offer(file, "a file", String(name)));
  const folder = source instanceof Folder && { folder: source.name };
  if (offers) return { offers: await Promise.all(offers), ...folder };
  const path = await pathOf(source);
  if (path !== undefined && (await stat(path)).isDirectory()) {
    return { offers: await listing(path), folder: path };
  }
  return { offers: [await offer(source, "source")] };
}

/**
 * @param {unknown} file
 * @param {string} argument What messages call it, and its name if it has none.
 * @param {string} [name]
 * @returns {Promise<Offer>}
 */
async function offer(file, argument, name) {
  const { name: ownName, size, read } = await describe(file, argument);
  return { name: (name || ownName || argument).replace(/\p{Cs}/gu, "?"), size, read };
}

/**
 * @param {unknown} file
 * @param {string} argument
 * @returns {Promise<Offer>}
 */
async function describe(file, argument) {
  if (isBytes(file)) {
    const name = file instanceof File ? file.name : "";
    const size = file instanceof Blob ? file.size : file.byteLength;
    return { name, size, read: () => reading(name || argument, copyBytes(file)) };
  }
  const path = await pathOf(file);
  if (path !== undefined) {
    const { size } = await stat(path);
    const name = (await nodeModule("path")).basename(path);
    return { name, size, read: (most) => reading(path, readFile(path, most)) };
  }
  if (!(file instanceof URL)) throw new TypeError(`${argument} must be a path, a URL or bytes`);
  // A server's word on the size cannot be trusted, so only the cap on reading holds.
  const name = file.pathname.split("/").slice(1).at(-1) ?? "";
  return { name, size: 0, read: (most) => reading(file.href, download(file.href, most)) };
}

/**
 * @param {unknown} file
 * @returns {Promise<string | undefined>}
 */
async function pathOf(file) {
  if (typeof file === "string") return file;
  if (!(file instanceof URL && file.protocol === "file:" && hasFileSystem())) return undefined;
  return (await nodeModule("url")).fileURLToPath(file);
}

/** @param {string} path */
async function stat(path) {
  if (!hasFileSystem()) throw absent(path);
  return reading(path, (await nodeModule("fs/promises")).stat(path));
}

/** @param {string} folder */
async function listing(folder) {
  const [fs, { join }] = await Promise.all([nodeModule("fs/promises"), nodeModule("path")]);
  const offers = [];
  for (const name of (await reading(folder, fs.readdir(folder))).sort()) {
    const path = join(folder, name);
    // A link that leads nowhere is no file.
    const status = await fs.stat(path).catch(() => undefined);
    if (status?.isFile()) offers.push(await offer(path, "source"));
  }
  return offers;
}

/** @param {string} path */
function absent(path) {
  const seemsUrl = path.includes("://") || (!hasFileSystem() && /[./]/.test(path));
  const hint = seemsUrl ? "; give a URL as a URL object" : "";
  return new VocabularyError(
    `${path} is not a file or a folder, nor one of the shipped "gpt2" and "clip"${hint}`,
  );
}

/**
 * @template T
 * @param {string} place
 * @param {Promise<T>} result
 */
function reading(place, result) {
  return result.catch((cause) => {
    if (cause.code === "ENOENT") throw absent(place);
    throw new VocabularyError(`cannot read ${place}: ${cause.message}`, { cause });
  });
}
