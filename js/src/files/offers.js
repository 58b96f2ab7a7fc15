// Lists a source's files with their sizes, so that the module can choose before any is read.

import { IsotokError, VocabularyError } from "../errors.js";
import * as messages from "../runtime/messages.js";
import { HUB_NAME, TEMPLATE_FOLDER, VOCABS_BESIDE } from "../runtime/protocol.js";
import { entriesOf } from "../runtime/values.js";
import { shippedBytes } from "./assets.js";
import { copyBytes, download, hasFileSystem, isBytes, nodeModule, readFile } from "./read.js";

/**
 * A file that has not been read yet.
 * @typedef {object} Offer
 * @property {string} name
 * @property {number} size
 * @property {string} [stamp] In a folder: changes when the file is replaced or written to.
 * @property {(most: number, reader?: import("./starts.js").Reader) => Promise<Uint8Array<ArrayBuffer>>} read
 *   Stops soon after `most` bytes, or where the `reader` does.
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

/** A folder on the hub. */
export class Listing {
  /**
   * @param {Offer[]} offers
   * @param {string} folder
   */
  constructor(offers, folder) {
    this.offers = offers;
    this.folder = folder;
  }
}

/**
 * @param {unknown} source
 * @param {unknown} [vocab]
 * @returns {Promise<{offers: Offer[], folder?: string}>}
 */
export async function offersOf(source, vocab) {
  const found = await offersOfSource(source);
  if (vocab === undefined || vocab === null) return found;
  return { ...found, offers: [...found.offers, await offer(vocab, "vocab")] };
}

/** @param {unknown} source */
async function offersOfSource(source) {
  if (source instanceof Listing) return source;
  const shipped = typeof source === "string" && (await shippedBytes(source));
  if (shipped) {
    const read = async () => shipped;
    return { offers: [{ name: `${source}.txt.gz`, size: shipped.length, read }] };
  }
  const offers = entriesOf(source)?.map(([name, file]) => offer(file, "a file", String(name)));
  const folder = source instanceof Folder && { folder: printable(source.name) };
  if (offers) return { offers: await Promise.all(offers), ...folder };
  const path = await folderOf(source);
  if (path !== undefined) return { offers: await listing(path), folder: printable(path) };
  return { offers: [await offer(source, "source")] };
}

/**
 * The source's path, if it is a folder.
 * @param {unknown} source
 */
export async function folderOf(source) {
  if (typeof source === "string" && (await shippedBytes(source))) return undefined;
  const path = await pathOf(source);
  return path !== undefined && (await stat(path)).isDirectory() ? path : undefined;
}

/**
 * The path of the JSON with the ids, if the source is the path of a merges file that has one.
 * @param {unknown} source
 */
export async function vocabBeside(source) {
  const path = hasFileSystem() ? await pathOf(source) : undefined;
  for (const [end, other] of VOCABS_BESIDE) {
    const beside = path?.endsWith(end) ? path.slice(0, -end.length) + other : undefined;
    if (beside && (await stat(beside).catch(() => undefined))?.isFile()) return beside;
  }
  return undefined;
}

/**
 * @param {unknown} file
 * @param {string} argument What messages call it, and its name if it has none.
 * @param {string} [name]
 * @returns {Promise<Offer>}
 */
async function offer(file, argument, name) {
  const { name: ownName, size, read } = await describe(file, argument);
  return { name: printable(name || ownName || argument), size, read };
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
    return { name, size, read: (_, reader) => reading(name || argument, copyBytes(file, reader)) };
  }
  const path = await pathOf(file);
  if (path !== undefined) {
    const { size } = await stat(path);
    const name = (await nodeModule("path")).basename(path);
    return { name, size, read: (most, reader) => reading(path, readFile(path, most, reader)) };
  }
  if (!(file instanceof URL)) throw new TypeError(`${argument} must be a path, a URL or bytes`);
  // A server's word on the size cannot be trusted, so only the cap on reading holds.
  const name = file.pathname.split("/").slice(1).at(-1) ?? "";
  return {
    name,
    size: 0,
    read: (most, reader) => reading(file.href, download(file.href, most, { reader })),
  };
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

/** @param {string} name */
function printable(name) {
  return name.replace(/\p{Cs}/gu, "?");
}

/** @param {string} path */
async function stat(path) {
  if (!hasFileSystem()) throw absent(path);
  return reading(path, (await nodeModule("fs/promises")).stat(path));
}

/**
 * A folder's files, with those in the folder of chat templates.
 * @param {string} folder
 * @returns {Promise<Offer[]>}
 */
export async function listing(folder, prefix = "") {
  const [fs, { join }] = await Promise.all([nodeModule("fs/promises"), nodeModule("path")]);
  /** @type {Offer[]} */
  const offers = [];
  for (const name of (await reading(folder, fs.readdir(folder))).sort()) {
    const path = join(folder, name);
    // A link that leads nowhere is no file.
    const status = await fs.stat(path).catch(() => undefined);
    if (status?.isFile()) {
      offers.push({
        name: printable(prefix + name),
        size: status.size,
        stamp: [status.ino, status.size, status.ctimeMs].join(),
        read: (most, reader) => reading(path, readFile(path, most, reader)),
      });
    }
    if (status?.isDirectory() && prefix + name === TEMPLATE_FOLDER) {
      offers.push(...(await listing(path, `${name}/`)));
    }
  }
  return offers;
}

/** @param {string} path */
function absent(path) {
  const seemsOnHub = path.includes("/") && new RegExp(HUB_NAME).test(path);
  const seemsUrl = path.includes("://") || (!hasFileSystem() && /[./]/.test(path));
  const hint =
    (seemsUrl ? "; give a URL as a URL object" : "") +
    (seemsOnHub ? messages.seemsOnHub("fromPretrained") : "");
  return new VocabularyError(messages.noSuchFile(path) + hint);
}

/**
 * @template T
 * @param {string} place
 * @param {Promise<T>} result
 */
export function reading(place, result) {
  return result.catch((cause) => {
    if (cause instanceof IsotokError) throw cause;
    if (cause.code === "ENOENT") throw absent(place);
    throw new VocabularyError(messages.unreadable(place, cause.message), { cause });
  });
}
