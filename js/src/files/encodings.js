// Fetches the files of tiktoken's encodings. In Node they are kept where tiktoken keeps them.

import { VocabularyError } from "../errors.js";
import * as messages from "../runtime/messages.js";
import { DEFAULT_FILE_SIZE, ENCODING_FILES, ENCODINGS_URL } from "../runtime/protocol.js";
import { download, hasFileSystem, keep, nodeModule, readFile } from "./read.js";

/**
 * The file, under the name that tells the core which encoding it is. Undefined for any other name.
 * @param {string} name
 * @param {import("../api/load.js").HubOptions} options
 */
export async function encodingFiles(name, { cacheDir, localFilesOnly, endpoint }) {
  const [, file, sha256] = ENCODING_FILES.find(([known]) => known === name) ?? [];
  if (!file) return undefined;
  const url = (endpoint ? `${endpoint}/`.replace(/\/+$/, "/") : ENCODINGS_URL) + file;
  const folder = hasFileSystem() ? (cacheDir ?? (await defaultFolder())) : "";
  const key = await digest("SHA-1", new TextEncoder().encode(ENCODINGS_URL + file));
  const kept = folder && `${folder}/${key}`;

  let bytes = kept ? await readFile(kept, DEFAULT_FILE_SIZE).catch(() => undefined) : undefined;
  if (!bytes || (await digest("SHA-256", bytes)) !== sha256) {
    if (localFilesOnly) throw new VocabularyError(messages.notInCache(url, folder));
    bytes = await download(url, DEFAULT_FILE_SIZE).catch((cause) => {
      throw new VocabularyError(messages.unreadable(url, cause.message), { cause });
    });
    if ((await digest("SHA-256", bytes)) !== sha256) {
      throw new VocabularyError(messages.wrongDigest(url, sha256));
    }
    if (kept) await keep(kept, bytes, folder);
  }
  return { [`${name}.tiktoken`]: bytes };
}

/** @returns {Promise<string>} Empty if the user has turned the cache off. */
async function defaultFolder() {
  const { env } = Reflect.get(globalThis, "process");
  const temporary = `${(await nodeModule("os")).tmpdir()}/data-gym-cache`;
  return env.TIKTOKEN_CACHE_DIR ?? env.DATA_GYM_CACHE_DIR ?? temporary;
}

/**
 * @param {string} algorithm
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
async function digest(algorithm, bytes) {
  const hash = new Uint8Array(await crypto.subtle.digest(algorithm, bytes));
  return Array.from(hash, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
