// One tokenizer's card: asks the worker, and shows the newest answer.

import { figure, find, head } from "./dom.js";
import { copy } from "./notices.js";
import { TokenView } from "./tokens.js";

const TOKENS_PER_STEP = 1000;
const CHARACTERS_PER_TOKEN = 10;

/** @typedef {import("../worker/analysis.js").Analysis} Analysis */
/** @typedef {import("../worker/analysis.js").Query} Query */

export class Panel {
  /** @type {Query | undefined} */
  #query;
  /** @type {Analysis | undefined} */
  #analysis;
  #tokens;
  #client;

  /**
   * @param {import("./catalog.js").Model} model
   * @param {import("./client.js").Client} client
   */
  constructor(model, client) {
    const template = /** @type {HTMLTemplateElement} */ (find("#panel"));
    this.model = model;
    this.#client = client;
    this.root = document.importNode(find(".panel", template.content), true);
    this.root.ariaLabel = model.label;
    this.#tokens = new TokenView(this.root);
    this.#part("h2").textContent = model.label;
    this.#part(".about").textContent = model.about;
    this.#part(".copy-ids").addEventListener("click", () => {
      if (this.#analysis) copy(`[${this.#analysis.ids.join(", ")}]`, "Copied the ids as JSON.");
    });
    this.#part(".copy-text").addEventListener("click", () => {
      if (this.#analysis) copy(this.#analysis.decoded ?? "", "Copied the text.");
    });
    this.#part(".more button").addEventListener("click", () => {
      if (this.#query) this.update(this.#query, this.#query.shown + TOKENS_PER_STEP);
    });
  }

  /**
   * Ends the client's worker, with the old tokenizer in it. An `update` must follow.
   * @param {import("./catalog.js").Model} model
   */
  replaceModel(model) {
    this.model = model;
    this.#client.stop("The vocabulary was replaced.");
    this.#analysis = undefined;
    this.#part(".about").textContent = model.about;
    this.#part(".loading").hidden = false;
    this.#part(".error").hidden = true;
    this.#part(".result").hidden = true;
  }

  /**
   * Only one question is open at a time, so fast typing builds no queue.
   * @param {Omit<Query, "shown">} state
   */
  async update(state, shown = TOKENS_PER_STEP) {
    this.#query = { ...state, shown };
    if (this.root.ariaBusy === "true") return;
    this.root.ariaBusy = "true";
    let query;
    let answer;
    do {
      query = this.#query;
      answer = await this.#client
        .ask("analyse", { model: this.model, query })
        .catch((/** @type {Error} */ error) => error);
    } while (query !== this.#query);
    this.root.ariaBusy = "false";
    this.#show(answer, query);
  }

  /**
   * @param {Analysis | Error} answer
   * @param {Query} query
   */
  #show(answer, query) {
    const failed = answer instanceof Error;
    this.#analysis = failed ? undefined : answer;
    this.#part(".loading").hidden = true;
    this.#part(".error").hidden = !failed;
    this.#part(".error").textContent = failed ? answer.message : "";
    this.#part(".result").hidden = failed;
    this.#part(".copy-ids").hidden = failed;
    this.#part(".copy-text").hidden = failed || query.mode !== "decode";
    if (failed) return;

    const { ids, pieces, characters, bytes } = answer;
    this.#part(".count").textContent = figure(ids.length);
    this.#part(".characters").textContent = figure(characters);
    this.#part(".bytes").textContent = figure(bytes);
    this.#tokens.show(answer, this.#showLimit(ids.length, query));

    const drawn = pieces.reduce((sum, piece) => sum + piece.tokens.length, 0);
    this.#part(".more").hidden = drawn === ids.length;
    this.#part(".more span").textContent =
      `Showing the first ${figure(drawn)} of ${figure(ids.length)} tokens.`;

    const output = answer.decoded ?? answer.cleaned ?? "";
    const start = head(output, query.shown * CHARACTERS_PER_TOKEN);
    this.#part(".output").hidden = !output;
    this.#part(".output h3").textContent =
      query.mode === "decode" ? "Decoded text" : "Cleaned text";
    this.#part(".output p").textContent = start === output ? output : `${start}…`;
  }

  /**
   * @param {number} count
   * @param {Query} query
   * @returns {import("./tokens.js").Cut | undefined}
   */
  #showLimit(count, { mode, addSpecial }) {
    const context = mode === "encode" ? this.model.context : undefined;
    this.#part(".limit").hidden = !context;
    if (!context) return undefined;
    const markers = context.before + context.after;
    const room = context.size - markers;
    const used = addSpecial ? count - markers : count;
    const over = used - room;
    this.#part(".limit").classList.toggle("over", over > 0);
    Object.assign(this.#part("progress"), { max: room, value: used });
    this.#part(".limit p").textContent =
      `${over > 0 ? `${figure(over)} over the limit` : `${-over} left`}: ` +
      `${room} fit, plus ${markers} for start and end.`;
    if (over <= 0) return undefined;
    const from = room + (addSpecial ? context.before : 0);
    return { from, to: from + over, label: `${context.size}-token limit` };
  }

  /** @param {string} selector */
  #part(selector) {
    return find(selector, this.root);
  }
}
