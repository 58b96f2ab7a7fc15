// A chat as a box for each message, so that nothing in a message's text can start another.

import { ROLES, seemsChatJson, toJson } from "./chat-text.js";
import { element, find, fromTemplate } from "./dom.js";
import { TextBox } from "./text-box.js";

/** @typedef {import("./chat-text.js").Message} Message */

export class MessageBoxes {
  root = find("#messages");
  /** @type {{root: HTMLElement, role: HTMLSelectElement, box: TextBox}[]} */
  #rows = [];
  #replaced;
  #readAsJson;

  /**
   * @param {() => void} replaced Called after a change that the browser cannot undo.
   * @param {(json: string) => void} readAsJson Called if the user says that a box holds a whole chat.
   */
  constructor(replaced, readAsJson) {
    this.#replaced = replaced;
    this.#readAsJson = readAsJson;
    find("#add-message").addEventListener("click", () => {
      const role = this.#rows.at(-1)?.role.value === "user" ? "assistant" : "user";
      this.#add({ role, content: "" }).area.focus();
      this.#changed();
    });
    this.root.addEventListener("input", () => this.#label());
  }

  get value() {
    return toJson(this.#rows.map(({ role, box }) => ({ role: role.value, content: box.value })));
  }

  /** @param {Message[]} messages */
  show(messages) {
    for (const { root } of this.#rows.splice(0)) root.remove();
    for (const message of messages.length > 0 ? messages : [{ role: "user", content: "" }]) {
      this.#add(message);
    }
    this.#label();
  }

  focus() {
    this.#rows[0].box.area.focus();
  }

  /** @param {Message} message */
  #add(message) {
    const root = fromTemplate("message");
    /** @type {HTMLSelectElement} */
    const role = find("select", root);
    const box = new TextBox(() => this.#changed());
    const row = { root, role, box };
    role.append(...ROLES.map((name) => element("option", "", name)));
    role.value = message.role;
    role.addEventListener("change", () => this.#changed());
    box.value = message.content;
    box.placeholder = "Write a message";
    role.after(box.root);
    find(".remove-message", root).addEventListener("click", () =>
      this.#remove(this.#rows.indexOf(row)),
    );
    find(".as-json button", root).addEventListener("click", () => this.#readAsJson(box.value));
    this.#rows.push(row);
    find("ol", this.root).append(root);
    return box;
  }

  /** @param {number} place */
  #remove(place) {
    this.#rows.splice(place, 1)[0].root.remove();
    if (this.#rows.length === 0) this.show([]);
    find("#add-message").focus();
    this.#changed();
  }

  #changed() {
    this.#label();
    this.#replaced();
  }

  #label() {
    for (const [place, { root, role, box }] of this.#rows.entries()) {
      box.area.ariaLabel = `Message ${place + 1}`;
      role.ariaLabel = `Role ${place + 1}`;
      find(".remove-message", root).ariaLabel = `Remove message ${place + 1}`;
      find(".as-json", root).hidden = !seemsChatJson(box.value);
      root.dataset.role = role.value;
    }
  }
}
