// The input box. A browser lays out all of a textarea at once, which takes seconds for a megabyte,
// so the end of a long input is kept outside it.

import { find, head } from "./dom.js";

const FOLD_ABOVE = 30_000;
const KEPT_IN_BOX = 5_000;

export class Editor {
  /** @type {HTMLTextAreaElement} */
  box = find("#input");
  #tail = "";
  /** The last folded text that was typed over. The browser's undo restores only its start. */
  #replaced = { start: "", tail: "" };
  #undone = false;

  /** @param {() => void} changed */
  constructor(changed) {
    const { box } = this;
    box.addEventListener("input", (event) => {
      const { inputType = "" } = /** @type {InputEvent} */ (event);
      const { start, tail } = this.#replaced;
      const restored = inputType === "historyUndo" && tail !== "" && box.value === start;
      if (restored) this.#fold(tail);
      if (inputType === "historyRedo" && this.#undone) this.#fold("");
      this.#undone = restored;
      changed();
    });
    box.addEventListener("beforeinput", (event) => {
      const inserted = event.data ?? "";
      const replacesAll = this.#allSelected() && !event.inputType.startsWith("history");
      if (replacesAll && this.#tail) {
        this.#replaced = { start: box.value, tail: this.#tail };
        this.#fold("");
      }
      if (inserted.length <= FOLD_ABOVE) return;
      event.preventDefault();
      const { value } = this;
      this.value = value.slice(0, box.selectionStart) + inserted + value.slice(box.selectionEnd);
      changed();
    });
    for (const type of /** @type {const} */ (["copy", "cut"])) {
      box.addEventListener(type, (event) => {
        if (!this.#tail || !this.#allSelected()) return;
        event.preventDefault();
        event.clipboardData?.setData("text/plain", this.value);
        if (type === "copy") return;
        this.value = "";
        changed();
      });
    }
    find("#unfold").addEventListener("click", () => {
      box.value = this.value;
      this.#fold("");
      box.focus();
    });
  }

  get value() {
    return this.box.value + this.#tail;
  }

  set value(text) {
    // A textarea does the same to its own part.
    const whole = text.replace(/\r\n?/g, "\n");
    const start = whole.length > FOLD_ABOVE ? head(whole, KEPT_IN_BOX) : whole;
    this.box.value = start;
    this.#fold(whole.slice(start.length));
  }

  #allSelected() {
    const { selectionStart, selectionEnd, value } = this.box;
    return selectionStart === 0 && selectionEnd === value.length && value !== "";
  }

  /** @param {string} tail */
  #fold(tail) {
    this.#tail = tail;
    find("#fold").hidden = !tail;
  }
}
