// The input: one text for each mode, shown in a box or as a chat's messages.

import { plainMessages } from "./chat-text.js";
import { find } from "./dom.js";
import { History } from "./history.js";
import { MessageBoxes } from "./message-boxes.js";
import { notify } from "./notices.js";
import { Segments } from "./segments.js";
import { TextBox, withLineFeeds } from "./text-box.js";

/** @typedef {import("./link.js").Mode} Mode */

const MODES = {
  encode: { label: "Text", placeholder: "Type or paste any text" },
  decode: { label: "Ids", placeholder: "Paste ids: 320 1125, a list, a tensor or a printed batch" },
  chat: { label: "Messages", placeholder: '[{"role": "user", "content": "Hello"}]' },
};
const MOST_BOXES = 200;
/** @type {Map<string, "undo" | "redo">} */
const DIRECTIONS = new Map([
  ["historyUndo", "undo"],
  ["historyRedo", "redo"],
]);

export class Editor {
  /** Each mode has its own text, so that switching loses nothing. */
  #drafts = { encode: new History(), decode: new History(), chat: new History() };
  /** @type {Mode} */
  #mode = "encode";
  #box = new TextBox(() => this.#afterReplacing());
  #messages = new MessageBoxes(
    () => this.#afterReplacing(),
    (json) => {
      this.#wantsJson = true;
      this.replace(json);
      this.#changed();
    },
  );
  #forms = new Segments("#chat-forms", { boxes: "Boxes", json: "JSON" }, () => this.#chooseForm());
  #wantsJson = false;
  /** Whether the browser has edits of its own to undo, and to redo. */
  #browserCan = { undo: false, redo: false };
  #changed;

  /** @param {() => void} changed Called after each edit by the user. */
  constructor(changed) {
    this.#changed = changed;
    this.#box.area.id = "input";
    const fields = find("#fields");
    fields.prepend(this.#box.root);
    fields.addEventListener("input", (event) => this.#afterTyping(event));
    fields.addEventListener("beforeinput", (event) => {
      // These come from the browser's menus.
      const direction = DIRECTIONS.get(event.inputType);
      if (!direction || this.#browserCan[direction]) return;
      event.preventDefault();
      this.#step(direction);
    });
    // Undo works on the whole page, because an example leaves the focus on its button.
    addEventListener("keydown", (event) => this.#onKey(event));
    find("#undo").addEventListener("click", () => this.#step("undo"));
    find("#redo").addEventListener("click", () => this.#step("redo"));
    find("#clear").addEventListener("click", () => {
      this.replace("");
      (this.#messages.root.hidden ? this.#box.area : this.#messages).focus();
      changed();
    });
  }

  get value() {
    return this.#draft.text;
  }

  /** The text of each mode. */
  get inputs() {
    return Object.fromEntries(Object.entries(this.#drafts).map(([mode, it]) => [mode, it.text]));
  }

  /** @param {Mode} mode */
  set mode(mode) {
    this.#draft.settle();
    this.#mode = mode;
    find("#input-label").textContent = MODES[mode].label;
    this.#box.placeholder = MODES[mode].placeholder;
    this.#show();
  }

  /**
   * Gives each mode its text. Setting `mode` shows it.
   * @param {Record<string, string>} inputs
   * @param {"start" | "replace"} how Only replacing can be undone.
   */
  fill(inputs, how) {
    for (const [mode, draft] of Object.entries(this.#drafts)) {
      if (mode in inputs) draft[how](withLineFeeds(inputs[mode]));
    }
  }

  /**
   * Replaces the whole text, in a step that can be undone.
   * @param {string} text
   */
  replace(text) {
    this.#draft.replace(text);
    this.#show();
  }

  get #draft() {
    return this.#drafts[this.#mode];
  }

  get #shown() {
    return this.#messages.root.hidden ? this.#box : this.#messages;
  }

  /** Undefined if the input is no chat that boxes can hold. */
  get #plainChat() {
    const messages = this.#mode === "chat" ? plainMessages(this.value) : undefined;
    return messages && messages.length <= MOST_BOXES ? messages : undefined;
  }

  #show() {
    const messages = this.#wantsJson ? undefined : this.#plainChat;
    const hadFocus = find("#fields").contains(document.activeElement);
    find("#chat-forms").hidden = this.#mode !== "chat";
    this.#forms.value = messages ? "boxes" : "json";
    this.#box.root.hidden = Boolean(messages);
    this.#box.value = messages ? "" : this.value;
    this.#messages.root.hidden = !messages;
    this.#messages.show(messages ?? []);
    if (hadFocus) (messages ? this.#messages : this.#box.area).focus();
    this.#afterScript();
  }

  #chooseForm() {
    this.#wantsJson = this.#forms.value === "json";
    if (!this.#wantsJson && !this.#plainChat) {
      notify("Boxes hold only a short chat of roles and texts, so this one stays JSON.");
    }
    this.#draft.settle();
    this.#show();
  }

  /** @param {Event} event */
  #afterTyping(event) {
    if (!(event instanceof InputEvent)) return;
    this.#draft.type(this.#shown.value);
    const isUndo = event.inputType === "historyUndo";
    this.#browserCan = { undo: !(isUndo && this.#draft.isAtBase), redo: true };
    this.#showButtons();
    this.#changed();
  }

  #afterReplacing() {
    this.#draft.replace(this.#shown.value);
    this.#afterScript();
    this.#changed();
  }

  #afterScript() {
    this.#browserCan = { undo: false, redo: false };
    this.#showButtons();
  }

  #showButtons() {
    find("#undo").toggleAttribute("disabled", !this.#draft.canUndo);
    find("#redo").hidden = !this.#draft.canRedo;
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const { key, code, ctrlKey, metaKey, altKey, shiftKey, isComposing } = event;
    if (!(ctrlKey || metaKey) || altKey || isComposing || isInOtherField()) return;
    // On a keyboard without Latin letters, shortcuts go by the key's place.
    const name = /^[ -~]+$/.test(key) ? key.toLowerCase() : code.replace("Key", "").toLowerCase();
    if (name !== "z" && (name !== "y" || metaKey)) return;
    event.preventDefault();
    const direction = name === "z" && !shiftKey ? "undo" : "redo";
    const before = this.value;
    if (this.#browserCan[direction]) document.execCommand(direction);
    // The page's own steps come after the browser's, and stand in for any that the browser has lost.
    // Chromium loses a paste once all of the text has been cut.
    if (this.value === before && !isInOtherField()) this.#step(direction);
  }

  /** @param {"undo" | "redo"} direction */
  #step(direction) {
    if (!(direction === "undo" ? this.#draft.canUndo : this.#draft.canRedo)) return;
    this.#draft[direction]();
    this.#show();
    this.#changed();
  }
}

/** Such as that for a model's name, which the browser undoes by itself. */
function isInOtherField() {
  return Boolean(document.activeElement?.matches(":read-write:not(#fields *)"));
}
