// Downloads the site's modules and vocabularies, each once for all models.

import { sha256 } from "../sha256.js";

/** @typedef {(file: string, bytes: number) => void} OnProgress */

const MOST_SILENT_SECONDS = 10;

/** @type {Map<string, Promise<any>>} */
const made = new Map();

/**
 * A module, with the digest of the very bytes that run.
 * @param {"isotok.wasm" | "chat.wasm"} file
 * @param {OnProgress} [onProgress]
 */
export function moduleAsset(file, onProgress) {
  return once(file, async () => {
    const bytes = new Uint8Array(await (await download(file, onProgress)).arrayBuffer());
    const module = await WebAssembly.compile(bytes).catch(() => {
      throw new Error(`Cannot run ${file}: it is damaged, or this browser is too old.`);
    });
    return { module, digest: await sha256(bytes) };
  });
}

/**
 * @param {string} file
 * @param {OnProgress} onProgress
 */
export function vocabularyAsset(file, onProgress) {
  return once(file, () => download(file, onProgress));
}

/**
 * A failure is forgotten, so that it can be tried again.
 * @template T
 * @param {string} file
 * @param {() => Promise<T>} make
 * @returns {Promise<T>}
 */
function once(file, make) {
  const result =
    made.get(file) ??
    make().catch((error) => {
      made.delete(file);
      throw error;
    });
  made.set(file, result);
  return result;
}

/**
 * A slow download may take any time, as long as bytes keep coming.
 * @param {string} file
 * @param {OnProgress} [onProgress]
 */
async function download(file, onProgress) {
  const stall = new AbortController();
  let silentSeconds = 0;
  // Ticks and not the time, so that a busy or sleeping page blames no server.
  const watchdog = setInterval(() => {
    if (++silentSeconds < MOST_SILENT_SECONDS) return;
    stall.abort(new Error(`nothing arrived for ${MOST_SILENT_SECONDS} seconds`));
  }, 1000);
  try {
    onProgress?.(file, 0);
    const url = new URL(`../../js/assets/${file}`, import.meta.url);
    const { ok, status, headers, body } = await fetch(url, { signal: stall.signal });
    if (!ok || !body) throw new Error(`the server answered ${status}`);
    // Servers of single-page apps answer so for a file that they do not have.
    if (headers.get("Content-Type")?.startsWith("text/html")) {
      throw new Error("the server sent a web page instead");
    }
    const reader = body.getReader();
    const chunks = [];
    for (let loaded = 0; ; silentSeconds = 0) {
      const { value } = await reader.read();
      if (!value) return new Blob(chunks);
      chunks.push(value);
      loaded += value.length;
      onProgress?.(file, loaded);
    }
  } catch (thrown) {
    const error = stall.signal.reason ?? thrown;
    const reason = error instanceof TypeError ? "the connection failed" : error.message;
    throw new Error(`Cannot download ${file}: ${reason}.`);
  } finally {
    clearInterval(watchdog);
  }
}
