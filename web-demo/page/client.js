// The page's end of a worker. A worker starts with the first question after a stop.

/** @typedef {import("../worker.js").Operations} Operations */

// Browsers have no fuel, so only ending its worker stops a call that overruns.
const MOST_SILENT_SECONDS = 10;
const MOST_STARTING_SECONDS = 30;
const OVERRUN =
  `This took more than ${MOST_SILENT_SECONDS} seconds, so it was stopped. ` +
  "Try a shorter text or another vocabulary.";
const NO_START = `The tokenizer’s scripts did not arrive in ${MOST_STARTING_SECONDS} seconds.`;

export class Client {
  /** @type {(bytes: number) => void} */
  onProgress = () => {};
  /** @type {Worker | undefined} */
  #worker;
  /** @type {Map<number, {resolve: (answer: any) => void, reject: (error: Error) => void}>} */
  #waiting = new Map();
  #tickets = 0;
  /** @type {ReturnType<typeof setInterval> | undefined} */
  #watchdog;

  /**
   * @template {keyof Operations} Name
   * @param {Name} operation
   * @param {Parameters<Operations[Name]>} question
   * @returns {Promise<Awaited<ReturnType<Operations[Name]>>>}
   */
  ask(operation, ...[question]) {
    const ticket = this.#tickets++;
    this.#worker ??= this.#start();
    this.#worker.postMessage({ ticket, operation, question });
    return new Promise((resolve, reject) => this.#waiting.set(ticket, { resolve, reject }));
  }

  /** @param {string} reason What the open questions fail with. */
  stop(reason = "This was stopped.") {
    clearInterval(this.#watchdog);
    this.#worker?.terminate();
    this.#worker = undefined;
    for (const { reject } of this.#waiting.values()) reject(new Error(reason));
    this.#waiting.clear();
  }

  #start() {
    const worker = new Worker(new URL("../worker.js", import.meta.url), { type: "module" });
    worker.addEventListener("message", ({ data: { ticket, answer, error, progress } }) => {
      this.#watch(MOST_SILENT_SECONDS, OVERRUN);
      if (progress) this.onProgress(progress);
      if (error) this.#waiting.get(ticket)?.reject(error);
      else this.#waiting.get(ticket)?.resolve(answer);
      this.#waiting.delete(ticket);
    });
    worker.addEventListener("error", () =>
      this.stop("The tokenizer could not run. Is the page’s server still up?"),
    );
    this.#watch(MOST_STARTING_SECONDS, NO_START);
    return worker;
  }

  /**
   * Counts ticks and not the time, so that a busy or sleeping page blames no worker.
   * @param {number} seconds How long the worker may be silent.
   * @param {string} reason
   */
  #watch(seconds, reason) {
    let silentSeconds = 0;
    clearInterval(this.#watchdog);
    this.#watchdog = setInterval(() => {
      if (this.#waiting.size > 0 && ++silentSeconds >= seconds) this.stop(reason);
    }, 1000);
  }
}
