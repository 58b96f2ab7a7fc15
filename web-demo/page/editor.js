// Editing the input: typing, pasting, copying and undo, on the whole text however little is shown.

import { find } from "./dom.js";
import { History } from "./history.js";
import { LONGEST_WHOLE, TextBox } from "./text-box.js";

/** Edits that come a key at a time. */
const TYPING = [
  "insertText",
  "insertCompositionText",
  "deleteContentBackward",
  "deleteContentForward",
];

export class Editor {
  #box = new TextBox();
  #history = new History();
  #changed;
  /** @type {HTMLButtonElement} */
  #undo = find("#undo");

  /** @param {() => void} changed Called after each edit by the user. */
  constructor(changed) {
    const { element } = this.#box;
    this.#changed = changed;
    // Undo works on the whole page, because an example leaves the focus on its button.
    addEventListener("keydown", (event) => this.#onKey(event));
    element.addEventListener("beforeinput", (event) => this.#beforeEdit(event));
    element.addEventListener("input", (event) =>
      this.#afterEdit(/** @type {InputEvent} */ (event)),
    );
    element.addEventListener("copy", (event) => this.#copyAll(event));
    element.addEventListener("cut", (event) => this.#copyAll(event));
    this.#undo.addEventListener("click", () => this.#step("undo"));
  }

  get value() {
    return this.#history.current.text;
  }

  /**
   * Goes on with another text, which has an undo history of its own.
   * @param {History} history
   */
  edit(history) {
    this.#history = history;
    this.#show();
  }

  /**
   * Replaces the whole text, in a step that can be undone.
   * @param {string} text
   */
  replace(text) {
    this.#history.record({ text: withLineFeeds(text), start: 0, end: 0 });
    this.#show();
  }

  #show() {
    this.#box.write(this.#history.current);
    this.#undo.disabled = !this.#history.canUndo;
  }

  /** @param {"undo" | "redo"} direction */
  #step(direction) {
    this.#history[direction]();
    this.#show();
    this.#changed();
  }

  /** @param {string} inserted In place of the selection. */
  #insert(inserted) {
    const { text, start, end } = this.#box.read();
    const upToCaret = text.slice(0, start) + withLineFeeds(inserted);
    const caret = upToCaret.length;
    this.#history.current = { text, start, end };
    this.#history.record({ text: upToCaret + text.slice(end), start: caret, end: caret });
    this.#show();
    this.#changed();
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const inBox = event.target === this.#box.element;
    const inOtherField = !inBox && /** @type {Element} */ (event.target).matches(":read-write");
    if (event.isComposing || inOtherField) return;
    const action = (event.ctrlKey || event.metaKey) && !event.altKey && this.#shortcut(event);
    if (action) {
      event.preventDefault();
      action();
    } else if (inBox) {
      this.#box.followCaret();
    }
  }

  /** @param {KeyboardEvent} event */
  #shortcut({ key, code, shiftKey, metaKey, target }) {
    // On a keyboard without Latin letters, shortcuts go by the key's place.
    const name = /^[ -~]+$/.test(key) ? key.toLowerCase() : code.replace("Key", "").toLowerCase();
    if (name === "z") return () => this.#step(shiftKey ? "redo" : "undo");
    if (name === "y" && !metaKey) return () => this.#step("redo");
    if (shiftKey || !this.#box.isFolded || target !== this.#box.element) return undefined;
    if (name === (metaKey ? "arrowup" : "home")) return () => this.#box.moveTo(0);
    if (name === (metaKey ? "arrowdown" : "end")) return () => this.#box.moveTo(Infinity);
    return undefined;
  }

  /** @param {InputEvent} event */
  #beforeEdit(event) {
    const { inputType, data } = event;
    if (inputType.startsWith("history")) {
      event.preventDefault();
      this.#step(inputType === "historyUndo" ? "undo" : "redo");
    } else if (data && data.length > LONGEST_WHOLE && inputType !== "insertFromDrop") {
      event.preventDefault();
      this.#insert(data);
    } else {
      // Undo brings back the selection too.
      this.#history.current = this.#box.read();
      if (this.#box.allSelected && inputType !== "insertFromDrop") this.#box.forgetRest();
    }
  }

  /** @param {InputEvent} event */
  #afterEdit({ inputType, isComposing }) {
    this.#history.record(this.#box.read(), TYPING.includes(inputType) ? inputType : "");
    this.#undo.disabled = !this.#history.canUndo;
    if (!isComposing) this.#box.followCaret();
    this.#changed();
  }

  /** @param {ClipboardEvent} event */
  #copyAll(event) {
    if (!this.#box.isFolded || !this.#box.allSelected) return;
    event.preventDefault();
    event.clipboardData?.setData("text/plain", this.value);
    if (event.type === "cut") this.#insert("");
  }
}

/**
 * A textarea does the same to the part that it holds.
 * @param {string} text
 */
function withLineFeeds(text) {
  return text.replace(/\r\n?/g, "\n");
}
