// One attempt to open a model: a line under the toolbar that shows its progress, or why it failed.

import { Client } from "./client.js";
import { button, find, fromTemplate, say } from "./dom.js";
import { progressOf } from "./wording.js";

/** @typedef {[label: string, pressed: () => void]} Offer */

const MOST_OFFERS = 24;

export class Attempt {
  /** The worker that reads the files. A model that opens keeps it. */
  client = new Client();
  isCancelled = false;
  #root = fromTemplate("attempt");

  /**
   * @param {string} doing Such as "Opening model.gguf".
   * @param {boolean} [isOffered] It comes from a button of an earlier attempt, which stays.
   */
  constructor(doing, isOffered) {
    if (!isOffered) for (const old of find("#attempts").querySelectorAll(".ended")) old.remove();
    const line = find(".doing", this.#root);
    line.textContent = progressOf(doing, 0);
    this.client.onProgress = (bytes) => say(line, progressOf(doing, bytes));
    find(".dismiss", this.#root).addEventListener("click", () => {
      this.isCancelled = true;
      if (!this.#root.matches(".ended")) this.client.stop();
      this.#root.remove();
    });
    find("#attempts").append(this.#root);
  }

  /** Ends it without a word, and leaves its worker running. */
  succeed() {
    this.#root.remove();
  }

  /**
   * @param {string} reason
   * @param {Offer[]} [offers]
   */
  fail(reason, offers = []) {
    this.client.stop();
    this.#end(".error", reason, offers);
  }

  /**
   * @param {string} text
   * @param {Offer[]} offers
   */
  offer(text, offers) {
    this.#end(".doing", text, offers);
  }

  /**
   * @param {string} part
   * @param {string} text
   * @param {Offer[]} offers
   */
  #end(part, text, offers) {
    this.#root.classList.add("ended");
    // Until now a screen reader would have read out each step of the progress.
    this.#root.ariaBusy = "false";
    say(find(".doing", this.#root));
    say(find(part, this.#root), text);
    find("progress", this.#root).hidden = true;
    find(".dismiss", this.#root).textContent = "Dismiss";
    const buttons = offers.slice(0, MOST_OFFERS).map((offer) => button(...offer));
    find(".offers", this.#root).replaceChildren(...buttons);
    this.#root.scrollIntoView({ block: "nearest" });
  }
}
