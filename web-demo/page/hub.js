// The field for a model's name. Only pressing its button contacts the hub, and a link never does.

import { Client } from "./client.js";
import { find } from "./dom.js";

const ADDRESS = /^(?:hf:|(?:https?:\/\/)?(?:huggingface|hf)\.co\/)/;

export class HubField {
  #client = new Client();
  #name = /** @type {HTMLInputElement} */ (find("#hub-name"));
  #button = /** @type {HTMLButtonElement} */ (find("#hub button"));
  #fetches = 0;

  /**
   * @param {(name: string, files: File[]) => void} fetched
   * @param {(reason: string) => void} refused
   */
  constructor(fetched, refused) {
    find("#hub").addEventListener("submit", async (event) => {
      event.preventDefault();
      const name = nameIn(this.#name.value);
      this.cancel();
      const ticket = this.#fetches;
      this.#button.textContent = "Fetching…";
      const answer = await this.#client
        .ask("hubFiles", name)
        .catch((error) => String(error.message));
      if (ticket !== this.#fetches) return;
      this.cancel();
      if (typeof answer === "string") refused(answer);
      else fetched(name, answer);
    });
  }

  /** @param {string} name */
  set name(name) {
    this.#name.value = name;
  }

  /** Ends a fetch, so that it cannot replace files that were opened since. */
  cancel() {
    this.#fetches++;
    this.#client.stop("Cancelled.");
    this.#button.textContent = "Fetch";
  }
}

/**
 * People paste the address of a model's page, or of one of its folders.
 * @param {string} typed
 */
function nameIn(typed) {
  return typed
    .trim()
    .replace(ADDRESS, "")
    .replace(/\/tree\/main(?=\/|$)/, "")
    .replace(/\/$/, "");
}
