// Holds one tokenizer. Each question says all that its answer needs, so a new worker can take over
// at any time.

import { analyse } from "./worker/analysis.js";
import { gatherFromHub, gatherLocal } from "./worker/gathering.js";
import { open } from "./worker/opening.js";
import { inPageTerms } from "./worker/refusals.js";

/** @typedef {import("./worker/opening.js").Source} Source */

/** @type {Awaited<ReturnType<typeof open>> | undefined} */
let opened;

const operations = {
  gatherLocal,

  /** @param {Parameters<typeof gatherFromHub>[0]} question */
  gatherFromHub: (question) => gatherFromHub(question, (progress) => postMessage({ progress })),

  /** @param {Source} source */
  async open(source) {
    opened = await open(source);
    return opened.report;
  },

  /**
   * Fails only where asking again may help.
   * @param {object} question
   * @param {Source} question.source
   * @param {import("./worker/analysis.js").Query} question.query
   * @param {WebAssembly.Module} [question.chatModule]
   * @returns {Promise<{answer: import("./page/model.js").Answer, report: import("./worker/opening.js").Report}>}
   */
  async analyse({ source, query, chatModule }) {
    opened ??= await open(source);
    const { tokenizer, report } = opened;
    if (!tokenizer) return { answer: { refusal: report.refusal }, report };
    try {
      return { answer: { analysis: await analyse(tokenizer, source, query, chatModule) }, report };
    } catch (thrown) {
      const error = /** @type {Error & {code?: string}} */ (thrown);
      const text = inPageTerms(error);
      const isNoFault = error.code === "give_template" || error.code === "empty_chat";
      const hint = text[0].toUpperCase() + text.slice(1);
      return { answer: isNoFault ? { hint } : { refusal: text }, report };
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
