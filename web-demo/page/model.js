// One tokenizer: its files, the worker that holds it, and its newest answer.

import { moduleAsset, vocabularyAsset } from "./assets.js";
import { Client } from "./client.js";
import { NO_OPTIONS } from "./link.js";
import { progressOf } from "./wording.js";

/** @typedef {import("./link.js").Recipe} Recipe */
/** @typedef {import("../worker/analysis.js").Query} Query */
/** @typedef {import("../worker/opening.js").Report} Report */
/** @typedef {import("../worker/gathering.js").Gathered} Gathered */

/**
 * It has one of its texts, or an analysis.
 * @typedef {object} Answer
 * @property {import("../worker/analysis.js").Analysis} [analysis]
 * @property {string} [refusal] Of the files or of the input.
 * @property {boolean} [failed] The refusal may pass if the question is asked again.
 * @property {string} [hint] Nothing is wrong, but there is nothing to show yet.
 * @property {string} [waiting] For what.
 */

/**
 * Files that a worker has tried to load.
 * @typedef {{gathered: Gathered, report: Report, client: Client, notes: string[]}} Loaded
 */

export const TOKENS_PER_STEP = 1000;
const LOADING = { waiting: "Loading the vocabulary…" };
const NO_TEMPLATE =
  "This tokenizer has no chat template; open a chat model’s folder, or fetch one from the hub";

export class Model extends EventTarget {
  name;
  /** Its address on the hub, if it came from there. */
  hub = "";
  options = NO_OPTIONS;
  /** @type {import("./catalog.js").BuiltIn | undefined} */
  builtIn;
  /** @type {Recipe | undefined} What a link or a reload asked for in this place. */
  wanted;
  /** @type {Gathered | undefined} */
  gathered;
  /** @type {Report | undefined} */
  report;
  /** @type {string[]} On what became of the files that were opened last. */
  notes = [];
  /** @type {Answer} */
  answer = LOADING;
  isBusy = false;
  /** Settles once the newest question is answered. */
  answered = Promise.resolve();
  // In a worker of its own, a stranger's file can hold up no other model.
  #client = new Client();
  /** @type {Query | undefined} */
  #query;

  /** @param {string} name */
  constructor(name) {
    super();
    this.name = name;
  }

  /** @param {import("./catalog.js").BuiltIn} builtIn */
  static builtIn(builtIn) {
    return Object.assign(new Model(builtIn.name), { builtIn });
  }

  /** @param {Recipe} wanted */
  static missing(wanted) {
    return Object.assign(new Model(wanted.name), { wanted, hub: wanted.hub });
  }

  /** A few words for beside its name. */
  get about() {
    return this.builtIn?.about ?? (this.hub === this.name ? "From the hub" : this.hub);
  }

  /** A link or a reload has named it, and its files are not open. */
  get isMissing() {
    return !this.builtIn && !this.gathered;
  }

  /** @returns {string | Recipe} */
  get recipe() {
    if (this.builtIn) return this.builtIn.key;
    if (!this.gathered) return /** @type {Recipe} */ (this.wanted);
    const { name, hub, options, gathered } = this;
    return {
      name,
      files: [...gathered.files.keys()],
      hub,
      fingerprint: gathered.fingerprint,
      options,
    };
  }

  /**
   * Takes other files, with the worker that has loaded them.
   * @param {Loaded} loaded
   */
  adopt({ client, ...rest }) {
    const earlier = this.#client;
    Object.assign(this, rest);
    this.#client = client;
    earlier.stop();
    this.retry();
  }

  /** @param {import("./link.js").Options} options */
  choose(options) {
    this.options = options;
    this.#client.stop();
    this.retry();
  }

  close() {
    this.#query = undefined;
    this.#client.stop();
  }

  /** @param {import("./link.js").Request} request */
  update(request) {
    const old = /** @type {Record<string, unknown> | undefined} */ (this.#query);
    const isSame = Object.entries(request).every(([name, value]) => old?.[name] === value);
    if (!isSame || this.answer.failed) this.#ask({ ...request, shown: TOKENS_PER_STEP });
  }

  showMore() {
    if (this.#query) this.#ask({ ...this.#query, shown: this.#query.shown + TOKENS_PER_STEP });
  }

  retry() {
    this.answer = LOADING;
    if (this.#query) this.#ask({ ...this.#query });
  }

  /** @param {Query} query */
  #ask(query) {
    this.#query = query;
    if (!this.isBusy) this.answered = this.#askUntilCurrent();
    this.dispatchEvent(new Event("change"));
  }

  /** Only one question is open at a time, so fast typing builds no queue. */
  async #askUntilCurrent() {
    this.isBusy = true;
    while (this.isBusy && this.#query) {
      const [query, options, client] = [this.#query, this.options, this.#client];
      /** @type {Answer} */
      const answer = await this.#answerTo(query).catch((error) => ({
        refusal: error.message,
        failed: true,
      }));
      const wasStopped = options !== this.options || client !== this.#client;
      this.isBusy = query !== this.#query;
      // Someone who types on must learn of a failure too.
      if (!this.isBusy || (answer.failed && !wasStopped)) this.#show(answer);
    }
    this.isBusy = false;
  }

  /**
   * @param {Query} query
   * @returns {Promise<Answer>}
   */
  async #answerTo(query) {
    const { builtIn, wanted } = this;
    if (this.isMissing && wanted) return { hint: askFor(wanted) };
    if (builtIn && query.mode === "chat") return { hint: NO_TEMPLATE };
    /** @type {import("./assets.js").OnProgress} */
    const onProgress = (file, bytes) => {
      // A download goes on after the one beside it has failed.
      if (this.isBusy) this.#show({ waiting: progressOf(`Downloading ${file}`, bytes) });
    };
    const [{ module }, chat, vocabulary] = await Promise.all([
      moduleAsset("isotok.wasm", onProgress),
      query.mode === "chat" ? moduleAsset("chat.wasm", onProgress) : undefined,
      builtIn && vocabularyAsset(builtIn.file, onProgress),
    ]);
    if (!this.#query) return LOADING;
    const { files, folder } = this.gathered ?? {
      files: new Map(builtIn && vocabulary && [[builtIn.key, vocabulary]]),
      folder: "",
    };
    const source = { files, folder, options: this.options, module, builtIn };
    const question = { source, query, chatModule: chat?.module };
    const { answer, report } = await this.#client.ask("analyse", question);
    this.report = report;
    return answer;
  }

  /** @param {Answer} answer */
  #show(answer) {
    this.answer = answer;
    this.dispatchEvent(new Event("change"));
  }
}

/** @param {Recipe} recipe */
function askFor({ hub, files }) {
  if (hub) return `This input was read with ${hub}, from the hub. Press Fetch to see its tokens.`;
  return (
    "This input was read with a tokenizer’s own files, which neither a link nor a reload keeps. " +
    `Open ${files.join(", ") || "them"} to see its tokens.`
  );
}
