// Lists a source's files with their sizes, so that the module can choose before any is read.

import { IsotokError, VocabularyError } from "../errors.js";
import * as messages from "../runtime/messages.js";
import { fetch, nodeModule } from "../runtime/platform.js";
import { HUB_NAME, TEMPLATE_FOLDER, VOCABS_BESIDE } from "../runtime/protocol.js";
import { entriesOf, isUrl, shortened } from "../runtime/values.js";
import { sureToBeRead } from "./ahead.js";
import { copyBytes, hasFileSystem, isBlob, isBytes, readBody, readFile } from "./read.js";
import { inBackground, Transfer } from "./transfer.js";

/** No system takes a longer path. */
const LONGEST_PATH = 32767;

/**
 * A file that has not been read yet.
 * @typedef {object} Offer
 * @property {string} name
 * @property {number} size
 * @property {string} [stamp] In a folder: changes when the file is replaced or written to.
 * @property {(most: number, reader?: import("./starts.js").Reader) => Promise<Uint8Array<ArrayBuffer>>} read
 *   Stops soon after `most` bytes, or where the `reader` does.
 * @property {() => void} [start] Sends the request for a download, whose answer `read` takes.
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

/** A folder on the hub, or a shipped vocabulary. */
export class Listing {
  /**
   * @param {Offer[]} offers
   * @param {string} [folder]
   */
  constructor(offers, folder) {
    this.offers = offers;
    this.folder = folder;
  }
}

/**
 * The downloads that are sure to be needed have started when this settles.
 * @param {unknown} source
 * @param {unknown} [vocab]
 * @param {Transfer} [transfer]
 * @returns {Promise<{offers: Offer[], folder?: string}>}
 */
export async function offersOf(source, vocab, transfer = new Transfer()) {
  const { offers: own, folder } = await offersOfSource(source, transfer);
  const hasVocab = vocab !== undefined && vocab !== null;
  const offers = hasVocab ? [...own, await offer(vocab, "vocab", transfer)] : own;
  const names = offers.map(({ name }) => name);
  const sure = sureToBeRead(names, folder !== undefined);
  for (const { name, start } of offers) if (sure.includes(name)) start?.();
  return { offers, folder };
}

/**
 * @param {unknown} source
 * @param {Transfer} transfer
 * @returns {Promise<{offers: Offer[], folder?: string}>}
 */
async function offersOfSource(source, transfer) {
  if (source instanceof Listing) return source;
  const offers = entriesOf(source)?.map(([name, file]) =>
    offer(file, "a file", transfer, String(name)),
  );
  const folder = source instanceof Folder && { folder: printable(source.name) };
  if (offers) return { offers: await Promise.all(offers), ...folder };
  const path = await folderOf(source);
  if (path !== undefined) return { offers: await listing(path), folder: printable(path) };
  return { offers: [await offer(source, "source", transfer)] };
}

/**
 * The source's path, if it is a folder.
 * @param {unknown} source
 */
export async function folderOf(source) {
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
 * @param {Transfer} transfer
 * @param {string} [given] Its name among several files.
 * @returns {Promise<Offer>}
 */
async function offer(file, argument, transfer, given) {
  const named = (/** @type {string | undefined} */ own) => printable(given || own || argument);
  if (isBytes(file)) {
    const [own, size] = isBlob(file)
      ? [Reflect.get(file, "name"), file.size]
      : ["", file.byteLength];
    return {
      name: named(own),
      size,
      read: (_, reader) => reading(own || argument, copyBytes(file, reader)),
    };
  }
  const path = await pathOf(file);
  if (path !== undefined) {
    const { size } = await stat(path);
    const name = named((await nodeModule("path")).basename(path));
    return { name, size, read: (most, reader) => reading(path, readFile(path, most, reader)) };
  }
  if (!isUrl(file)) throw new TypeError(`${argument} must be a path, a URL or bytes`);
  // What follows a slash in a `data:` URL is its content.
  const own = file.pathname.startsWith("/") ? file.pathname.split("/").at(-1) : "";
  return download(file.href, named(own), transfer);
}

/**
 * @param {string} url
 * @param {string} name
 * @param {Transfer} transfer
 * @returns {Offer}
 */
function download(url, name, transfer) {
  /** @type {Promise<Response> | undefined} */
  let answer;
  const start = () => {
    answer ??= inBackground(fetch(url, { signal: transfer.signal }));
    return answer;
  };
  const onProgress = transfer.report.bind(transfer, name);
  return {
    name,
    // A server's word on the size cannot be trusted, so only the cap on reading holds.
    size: 0,
    start,
    read: (most, reader) => reading(url, readBody(start(), most, { reader, onProgress })),
  };
}

/**
 * @param {unknown} file
 * @returns {Promise<string | undefined>}
 */
async function pathOf(file) {
  if (typeof file === "string") return file;
  if (!(isUrl(file) && file.protocol === "file:" && hasFileSystem())) return undefined;
  return (await nodeModule("url")).fileURLToPath(file.href);
}

/** @param {string} name */
function printable(name) {
  return name.replace(/\p{Cs}/gu, "?");
}

/** @param {string} path */
async function stat(path) {
  if (!hasFileSystem() || path.length > LONGEST_PATH) throw absent(path);
  return reading(path, (await nodeModule("fs/promises")).stat(path));
}

/**
 * Whether a string that is no file's path looks like the text of a vocabulary's file.
 * @param {string} path
 */
function seemsContent(path) {
  return path.length > LONGEST_PATH || /^\s*[{[]\s*"|\n/.test(path);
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
  if (seemsContent(path)) {
    return new VocabularyError(messages.contentAsPath(shortened(path, 40).replace(/\s+/g, " ")));
  }
  const seemsOnHub = path.includes("/") && new RegExp(HUB_NAME).test(path);
  const seemsUrl = path.includes("://") || (!hasFileSystem() && /[./]/.test(path));
  const hint =
    (seemsUrl ? "; give a URL as a URL object" : "") +
    (seemsOnHub ? messages.seemsOnHub("fromPretrained") : "");
  return new VocabularyError(messages.noSuchFile(shortened(path)) + hint);
}

/**
 * @template T
 * @param {string} place
 * @param {Promise<T>} result
 */
export function reading(place, result) {
  return result.catch((cause) => {
    if (cause instanceof IsotokError) throw cause;
    if (cause.code === "ENOENT" || (cause.code === "ENAMETOOLONG" && seemsContent(place))) {
      throw absent(place);
    }
    const message = messages.unreadable(shortened(place), shortened(cause.message));
    throw new VocabularyError(message, { cause });
  });
}
