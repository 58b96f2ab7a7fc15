// One tokenizer's card: asks the worker, and shows the newest answer.

import { element, figure, find, head } from "./dom.js";
import { copy } from "./notices.js";
import { TokenView } from "./tokens.js";

const TOKENS_PER_STEP = 1000;
const CHARACTERS_PER_TOKEN = 10;
const TOKENS_QUOTED_AT_CUT = 4;

/** @typedef {import("../worker/analysis.js").Analysis} Analysis */
/** @typedef {import("../worker/analysis.js").Query} Query */
/** @typedef {import("../worker.js").Answer & {failed?: boolean}} Answer */

export class Panel {
  /** One line of the card, which stays in view beside the input on a narrow screen. */
  glance = element("p", "");
  /** @type {(report: Answer["report"]) => void} */
  onReport = () => {};
  /** @type {import("./catalog.js").Model | undefined} */
  #model;
  /** @type {Query | undefined} */
  #query;
  /**
   * Settles once the newest question is answered.
   * @type {Promise<Analysis | undefined> | undefined}
   */
  #analysis;
  #tokens;
  #client;

  /**
   * @param {{key: string, label: string}} name
   * @param {import("./client.js").Client} client
   */
  constructor({ key, label }, client) {
    const template = /** @type {HTMLTemplateElement} */ (find("#panel"));
    this.key = key;
    this.label = label;
    this.#client = client;
    this.root = document.importNode(find(".panel", template.content), true);
    this.root.ariaLabel = label;
    this.#tokens = new TokenView(this.root);
    this.#part("h2").textContent = label;
    this.#onCopy(".copy-ids", ({ ids }) => `[${ids.join(", ")}]`, "Copied the ids as JSON.");
    this.#onCopy(".copy-text", ({ decoded, rendered }) => decoded ?? rendered, "Copied the text.");
    this.#part(".more button").addEventListener("click", () => {
      if (this.#query) this.update(this.#query, this.#query.shown + TOKENS_PER_STEP);
    });
    this.#part(".retry button").addEventListener("click", () => {
      this.#show({});
      if (this.#query) this.update(this.#query);
    });
  }

  /**
   * An `update` must follow.
   * @param {import("./catalog.js").Model} model
   */
  setModel(model) {
    this.#model = model;
    this.#part(".about").textContent = model.about;
    this.#show({});
  }

  /**
   * Leaves the card without a tokenizer.
   * @param {string} refusal
   */
  refuse(refusal) {
    this.#model = undefined;
    this.#part(".about").textContent = "";
    this.#show({ refusal });
  }

  /** Whether the last question got no answer. */
  get hasFailed() {
    return !this.#part(".retry").hidden;
  }

  /** @param {Omit<Query, "shown">} state */
  update(state, shown = TOKENS_PER_STEP) {
    const { mode, input, addSpecial, parseSpecial, skipSpecial, addPrompt } = state;
    this.#query = { mode, input, addSpecial, parseSpecial, skipSpecial, addPrompt, shown };
    if (this.root.ariaBusy !== "true") this.#analysis = this.#ask();
  }

  /** Only one question is open at a time, so fast typing builds no queue. */
  async #ask() {
    this.root.ariaBusy = this.glance.ariaBusy = "true";
    try {
      while (this.#model && this.#query) {
        const [model, query] = [this.#model, this.#query];
        /** @type {Answer} */
        const answer = await this.#client
          .ask("analyse", { model, query })
          .catch((error) => ({ refusal: error.message, failed: true }));
        if (model !== this.#model) continue;
        // Someone who types on must learn of a failure too.
        if (query === this.#query || answer.failed) this.#show(answer);
        if (query === this.#query) return answer.analysis;
      }
      return undefined;
    } finally {
      this.root.ariaBusy = this.glance.ariaBusy = "false";
    }
  }

  /**
   * @param {string} button
   * @param {(analysis: Analysis) => string | undefined} textOf
   * @param {string} success
   */
  #onCopy(button, textOf, success) {
    this.#part(button).addEventListener("click", () => {
      const text = Promise.resolve(this.#analysis).then((ready) => ready && textOf(ready));
      copy(text, success);
    });
  }

  /** @param {Answer} answer Empty while the vocabulary loads. */
  #show({ analysis, refusal, failed, report }) {
    const message = refusal ?? "";
    this.#part(".loading").hidden = Boolean(analysis || message);
    this.#part(".error").hidden = !message;
    this.#part(".error").textContent = message;
    this.#part(".retry").hidden = !failed;
    this.#part(".result").hidden = !analysis;
    this.#part(".copy-ids").hidden = !analysis;
    this.#part(".copy-text").hidden = (analysis?.decoded ?? analysis?.rendered) === undefined;
    if (analysis) this.#showAnalysis(analysis);
    const line = analysis ? summaryOf(analysis) : [message || "Loading…"];
    this.glance.replaceChildren(element("strong", "", this.label), " ", ...line);
    this.glance.classList.toggle("over", Boolean(message) || analysis?.limit?.cut !== undefined);
    if (report) this.onReport(report);
  }

  /** @param {Analysis} analysis */
  #showAnalysis(analysis) {
    const { ids, pieces, characters, bytes, limit, cleaned, decoded, rows = 1 } = analysis;
    this.#part(".count").textContent = figure(ids.length);
    this.#part(".characters").textContent = figure(characters);
    this.#part(".bytes").textContent = figure(bytes);
    this.#part(".limit").hidden = !limit;
    if (limit) this.#showLimit(limit);
    this.#tokens.show(analysis);
    this.#part(".legend").hidden = analysis.rendered === undefined;
    this.#part(".caveat").hidden = !analysis.caveat;
    this.#part(".caveat").textContent = analysis.caveat ?? "";

    const drawn = pieces.reduce((sum, piece) => sum + piece.tokens.length, 0);
    this.#part(".more").hidden = drawn === ids.length;
    this.#part(".more span").textContent =
      `Showing the first ${figure(drawn)} of ${figure(ids.length)} tokens.`;

    const output = decoded ?? cleaned ?? "";
    const start = head(output, Math.max(drawn, TOKENS_PER_STEP) * CHARACTERS_PER_TOKEN);
    const lines = rows > 1 ? `, a line for each of ${figure(rows)} rows` : "";
    this.#part(".output").hidden = !output;
    this.#part(".output h3").textContent =
      decoded === undefined ? "Cleaned text" : `Decoded text${lines}`;
    this.#part(".output p").textContent = start === output ? output : `${start}…`;
  }

  /** @param {import("../worker/rows.js").Limit} limit */
  #showLimit(limit) {
    const { size, markers, used } = limit;
    const room = size - markers;
    const plus = markers > 0 ? `, plus ${markers} for special tokens` : "";
    this.#part(".limit").classList.toggle("over", used > room);
    Object.assign(this.#part("progress"), { max: room, value: used });
    this.#part(".limit p").textContent = `${standing(limit)}: ${figure(room)} fit${plus}.`;
  }

  /** @param {string} selector */
  #part(selector) {
    return find(selector, this.root);
  }
}

/** @param {import("../worker/rows.js").Limit} limit */
function standing({ size, markers, used }) {
  const over = used + markers - size;
  return over > 0 ? `${figure(over)} over the limit` : `${figure(Math.abs(over))} left`;
}

/** @param {Analysis} analysis */
function summaryOf({ ids, pieces, limit }) {
  const count = `${figure(ids.length)} ${ids.length === 1 ? "token" : "tokens"}`;
  if (!limit) return [count];
  const { cut = Infinity } = limit;
  const lost = pieces.filter(({ start, tokens }) => start + tokens.length > cut);
  const quote = lost
    .slice(0, TOKENS_QUOTED_AT_CUT)
    .map(({ text }) => text)
    .join("")
    .trim();
  const where = quote ? [", from “", element("bdi", "", head(quote, 30)), "”"] : [];
  return [`${count}, ${standing(limit)}`, ...where];
}
