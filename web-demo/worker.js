// Holds the tokenizers. Each question says all that its answer needs, so a new worker can take over
// at any time.

import { Folder } from "../js/src/files/offers.js";
import { load } from "../js/src/index.js";
import { analyse } from "./worker/analysis.js";

/** @type {Map<string, import("./worker/analysis.js").Tokenizer>} */
const tokenizers = new Map();
/** @type {Promise<Uint8Array<ArrayBuffer>> | undefined} */
let download;

/** Fetched here, so that the digest on the page is of the very bytes that run. */
function moduleBytes() {
  download ??= fetch(new URL("../js/assets/isotok.wasm", import.meta.url))
    .then(async (response) => {
      if (!response.ok) throw new Error(`HTTP ${response.status}`);
      return new Uint8Array(await response.arrayBuffer());
    })
    .catch((error) => {
      download = undefined;
      throw new Error(`Cannot fetch isotok.wasm: ${error.message}`);
    });
  return download;
}

/** @param {import("./page/catalog.js").Model} model */
async function loadModel({ source, folder, options }) {
  const files = folder && source instanceof Map ? new Folder(folder, source) : source;
  return load(files, { ...options, module: await moduleBytes() });
}

const operations = {
  async digest() {
    const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", await moduleBytes()));
    return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
  },

  /** @param {{model: import("./page/catalog.js").Model, query: import("./worker/analysis.js").Query}} question */
  async analyse({ model, query }) {
    const tokenizer = tokenizers.get(model.key) ?? (await loadModel(model));
    tokenizers.set(model.key, tokenizer);
    return analyse(tokenizer, model, query);
  },
};

/** @typedef {typeof operations} Operations */

// Signs of life, which go on during a slow download and cease during a call.
postMessage({});
setInterval(() => postMessage({}), 1000);

addEventListener("message", async ({ data: { ticket, operation, question } }) => {
  try {
    const answer = await operations[/** @type {keyof Operations} */ (operation)](question);
    postMessage({ ticket, answer });
  } catch (error) {
    postMessage({ ticket, error });
  }
});
