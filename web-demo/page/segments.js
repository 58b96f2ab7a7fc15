// A row of radio buttons, of which one is chosen.

import { element, find } from "./dom.js";

export class Segments {
  #root;

  /**
   * @param {string} selector
   * @param {Record<string, string>} labels By value.
   * @param {() => void} changed
   */
  constructor(selector, labels, changed) {
    this.#root = find(selector);
    this.#root.append(...Object.entries(labels).map((choice) => this.#segment(...choice)));
    this.#root.addEventListener("change", changed);
  }

  get value() {
    return /** @type {HTMLInputElement} */ (find(":checked", this.#root)).value;
  }

  /** An unknown value chooses the first. */
  set value(value) {
    const radios = [...this.#root.querySelectorAll("input")];
    (radios.find((radio) => radio.value === value) ?? radios[0]).checked = true;
  }

  /**
   * @param {string} value
   * @param {string} label
   */
  #segment(value, label) {
    const radio = Object.assign(element("input", ""), {
      type: "radio",
      name: this.#root.id,
      value,
    });
    return element("label", "", radio, label);
  }
}
