// A textarea for a text of any length. A browser lays out all of a textarea at once, which takes
// seconds for a megabyte, so a huge text stands above it as an attached document.

import { figure, find, fromTemplate, head } from "./dom.js";
import { copy, notify } from "./notices.js";

const LONGEST_IN_BOX = 100_000;
const PREVIEW_START = 400;
const PREVIEW_END = 120;

export class TextBox {
  root = fromTemplate("text-box");
  /** @type {HTMLTextAreaElement} */
  area = find("textarea", this.root);
  /** The text before that in the textarea. */
  #attached = "";
  #placeholder = "";
  #replaced;

  /** @param {() => void} replaced Called after a change that the browser cannot undo. */
  constructor(replaced) {
    this.#replaced = replaced;
    this.area.addEventListener("beforeinput", (event) => this.#beforeInput(event));
    find(".copy-document", this.root).addEventListener("click", () =>
      copy(this.#attached, "Copied the document."),
    );
    find(".remove-document", this.root).addEventListener("click", () =>
      this.#change("", this.area.value),
    );
  }

  get value() {
    return this.#attached + this.area.value;
  }

  set value(text) {
    this.#show(text.length > LONGEST_IN_BOX ? text : "", text.length > LONGEST_IN_BOX ? "" : text);
  }

  /** @param {string} text */
  set placeholder(text) {
    this.#placeholder = text;
    this.area.placeholder = this.#attached ? "What you type here follows the document" : text;
  }

  /** @param {InputEvent} event */
  #beforeInput(event) {
    const { value, selectionStart, selectionEnd } = this.area;
    const [before, after] = [value.slice(0, selectionStart), value.slice(selectionEnd)];
    const inserted = event.data ?? "";
    const isPaste = event.inputType === "insertFromPaste";
    const length = inserted.length + (isPaste ? before.length + after.length : 0);
    if (length <= LONGEST_IN_BOX) return;
    event.preventDefault();
    if (this.#attached) notify("Added to the attached document. To count it alone, Clear first.");
    this.#change(this.#attached + before + withLineFeeds(inserted), after);
  }

  /**
   * @param {string} attached
   * @param {string} rest
   */
  #change(attached, rest) {
    this.#show(attached, rest);
    this.area.focus();
    this.area.setSelectionRange(0, 0);
    this.#replaced();
  }

  /**
   * @param {string} attached
   * @param {string} rest
   */
  #show(attached, rest) {
    this.#attached = attached;
    this.area.value = rest;
    this.placeholder = this.#placeholder;
    find(".document", this.root).hidden = !attached;
    if (!attached) return;
    const pairs = attached.match(/[\ud800-\udbff][\udc00-\udfff]/g)?.length ?? 0;
    const lines = attached.replace(/\n$/, "").split("\n").length;
    find(".document-size", this.root).textContent =
      `${figure(attached.length - pairs)} characters, ${figure(lines)} ${lines > 1 ? "lines" : "line"}`;
    const end = attached.slice(head(attached, attached.length - PREVIEW_END).length);
    find(".preview", this.root).textContent = `${head(attached, PREVIEW_START)}\n⋯\n${end}`;
  }
}

/**
 * As a textarea does it, so that a text has the same ids at any length.
 * @param {string} text
 */
export function withLineFeeds(text) {
  return text.replace(/\r\n?/g, "\n");
}
