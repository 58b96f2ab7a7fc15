// Holds the tokenizers. Each question says all that its answer needs, so a new worker can take over
// at any time.

import { load } from "../js/src/index.js";
import { analyse } from "./worker/analysis.js";
import { hubFiles } from "./worker/core.js";
import { download } from "./worker/download.js";
import { openOwn } from "./worker/opening.js";
import { inPageTerms } from "./worker/refusals.js";

/** @typedef {import("./page/catalog.js").Model} Model */

/**
 * @typedef {object} Opened
 * @property {import("./worker/core.js").Tokenizer} [tokenizer]
 * @property {Error} [refusal]
 * @property {import("./worker/opening.js").Report} [report] For the user's own files.
 */

/**
 * @typedef {object} Answer
 * @property {import("./worker/analysis.js").Analysis} [analysis]
 * @property {string} [refusal] Of the files or of the input, in place of an analysis.
 * @property {Opened["report"]} [report]
 */

/** @type {Map<string, Opened>} */
const opened = new Map();
/** @type {Promise<Uint8Array<ArrayBuffer>> | undefined} */
let moduleDownload;

/** Fetched here, so that the digest on the page is of the very bytes that run. */
function moduleBytes() {
  moduleDownload ??= download("isotok.wasm").catch((error) => {
    moduleDownload = undefined;
    throw error;
  });
  return moduleDownload;
}

/**
 * @param {Model} model
 * @returns {Promise<Opened>}
 */
async function open({ source }) {
  if (typeof source !== "string") return openOwn(source, await moduleBytes());
  const [module, merges] = await Promise.all([moduleBytes(), download(`${source}.bin`)]);
  return { tokenizer: await load({ [`${source}.txt.gz`]: merges }, { module }) };
}

const operations = {
  async digest() {
    const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", await moduleBytes()));
    return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
  },

  /** @param {string} name */
  async hubFiles(name) {
    return hubFiles(name, await moduleBytes()).catch((error) => {
      if (error.code === "use_load")
        throw new Error("A model’s name looks like google-t5/t5-small.");
      const give_path = `if it is in a subfolder, write ${name}/tokenizer`;
      throw new Error(inPageTerms(error, { give_path }));
    });
  },

  /**
   * Fails only where asking again may help.
   * @param {{model: Model, query: import("./worker/analysis.js").Query}} question
   * @returns {Promise<Answer>}
   */
  async analyse({ model, query }) {
    const { tokenizer, refusal, report } = opened.get(model.key) ?? (await open(model));
    opened.set(model.key, { tokenizer, refusal, report });
    if (!tokenizer) return { refusal: refusal && inPageTerms(refusal), report };
    try {
      return { analysis: await analyse(tokenizer, model, query), report };
    } catch (error) {
      return { refusal: inPageTerms(/** @type {Error} */ (error)), report };
    }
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
