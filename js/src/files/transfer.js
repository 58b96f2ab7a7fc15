// What the downloads of one call of `load` share: its `signal` and its `onProgress`.

import { AbortController } from "../runtime/platform.js";

/** @typedef {import("../api/load.js").LoadOptions} LoadOptions */

export class Transfer {
  #controller = new AbortController();
  #onProgress;
  /** Aborted once the call has ended in any way, which hangs up on whatever still arrives. */
  signal = this.#controller.signal;

  /** @param {LoadOptions["onProgress"]} [onProgress] */
  constructor(onProgress) {
    this.#onProgress = onProgress;
  }

  /**
   * What `work` gives, unless the caller aborts first. That takes effect at once, even while `work`
   * waits for something that other calls share and that must go on, such as the module.
   * @template T
   * @param {Pick<LoadOptions, "signal" | "onProgress">} options
   * @param {(transfer: Transfer) => Promise<T>} work
   * @returns {Promise<T>}
   */
  static async run({ signal, onProgress }, work) {
    if (signal && typeof signal.addEventListener !== "function") {
      throw new TypeError("signal must be an AbortSignal");
    }
    if (onProgress && typeof onProgress !== "function") {
      throw new TypeError("onProgress must be a function");
    }
    if (signal?.aborted) throw signal.reason;
    const transfer = new Transfer(onProgress);
    const abort = () => transfer.#controller.abort(signal?.reason);
    signal?.addEventListener("abort", abort);
    try {
      return await new Promise((resolve, reject) => {
        transfer.signal.addEventListener("abort", () => reject(transfer.signal.reason));
        work(transfer).then(resolve, reject);
      });
    } finally {
      signal?.removeEventListener("abort", abort);
      transfer.#controller.abort();
    }
  }

  /**
   * An error in `onProgress` ends the call as it is. Thrown from here, it would pass for a broken
   * download, and be retried.
   * @param {string} file
   * @param {number} loaded
   * @param {number | null} total
   */
  report(file, loaded, total) {
    try {
      if (!this.signal.aborted) this.#onProgress?.({ file, loaded, total });
    } catch (error) {
      this.#controller.abort(error);
    }
  }
}

/**
 * Lets a promise wait for its `await`. Node ends the process over a rejection that comes earlier.
 * @template T
 * @param {Promise<T>} promise
 */
export function inBackground(promise) {
  promise.catch(() => undefined);
  return promise;
}
