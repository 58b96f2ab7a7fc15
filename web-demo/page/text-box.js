// A textarea for a text of any length. A browser lays out all of a textarea at once, which takes
// seconds for a megabyte, so of a long text it holds only the part around the caret.

import { find, head } from "./dom.js";

/** @typedef {import("./history.js").Snapshot} Snapshot */

export const LONGEST_WHOLE = 30_000;
const PART = 5_000;
/** How near the caret may come to text that is left out, before the box takes another part. */
const MARGIN = 500;

export class TextBox {
  /** @type {HTMLTextAreaElement} */
  element = find("#input");
  #before = "";
  #after = "";
  #showsAll = false;

  constructor() {
    find("#fold-start").addEventListener("click", () => this.moveTo(0));
    find("#fold-end").addEventListener("click", () => this.moveTo(Infinity));
    find("#unfold").addEventListener("click", () => {
      this.#showsAll = true;
      this.write(this.read());
      this.element.focus();
    });
  }

  get isFolded() {
    return this.#before !== "" || this.#after !== "";
  }

  /** Selecting all of a part selects the whole text. */
  get allSelected() {
    const { selectionStart, selectionEnd, value } = this.element;
    return selectionStart === 0 && selectionEnd === value.length && value !== "";
  }

  /** @returns {Snapshot} */
  read() {
    const { selectionStart, selectionEnd, value } = this.element;
    const text = this.#before + value + this.#after;
    if (this.allSelected) return { text, start: 0, end: text.length };
    const { length } = this.#before;
    return { text, start: length + selectionStart, end: length + selectionEnd };
  }

  /** @param {Snapshot} snapshot */
  write({ text, start, end }) {
    const { element } = this;
    if (text.length <= LONGEST_WHOLE) this.#showsAll = false;
    const size = text.length <= LONGEST_WHOLE || this.#showsAll ? text.length : PART;
    const wanted = Math.max(0, Math.min(end - Math.floor(size / 2), text.length - size));
    const from = head(text, wanted).length;
    const to = head(text, from + size).length;
    // Setting a selection does not scroll to it, so the text above the caret is measured first.
    element.value = text.slice(from, end);
    const { scrollHeight, clientHeight } = element;
    element.value = text.slice(from, to);
    const isPartlyHidden = start < from && end - start < text.length;
    element.setSelectionRange(Math.max(0, (isPartlyHidden ? end : start) - from), end - from);
    element.scrollTop = scrollHeight > clientHeight ? scrollHeight - clientHeight / 2 : 0;
    this.#leaveOut(text.slice(0, from), text.slice(to));
  }

  /** @param {number} place */
  moveTo(place) {
    const { text } = this.read();
    const caret = Math.min(place, text.length);
    this.write({ text, start: caret, end: caret });
    this.element.focus();
  }

  /** Takes another part, if the caret is about to leave this one or the box has grown too full. */
  followCaret() {
    const { selectionStart, selectionEnd, value } = this.element;
    const nearEdge =
      (this.#before && selectionStart < MARGIN) ||
      (this.#after && value.length - selectionEnd < MARGIN);
    const overfull = value.length > LONGEST_WHOLE && !this.#showsAll;
    if (selectionStart === selectionEnd && (nearEdge || overfull)) this.write(this.read());
  }

  /** For an edit that replaces the whole text. */
  forgetRest() {
    this.#leaveOut("", "");
  }

  /**
   * @param {string} before
   * @param {string} after
   */
  #leaveOut(before, after) {
    this.#before = before;
    this.#after = after;
    const part = before && after ? "a part" : before ? "the end" : "the start";
    find("#fold").hidden = !this.isFolded;
    find("#fold span").textContent =
      `The box shows only ${part} of this long input. All of it is read.`;
  }
}
