// Undo and redo for the steps that replace a whole input, such as Clear or an example. The browser
// undoes typing itself, but forgets it all whenever a script sets a box's value.

const MOST_STEPS = 50;

export class History {
  text = "";
  /** The text as a script last set it, which is as far back as the browser's own undo goes. */
  #base = "";
  /** @type {string[]} */
  #past = [];
  /** @type {string[]} */
  #future = [];

  get canUndo() {
    return this.#past.length > 0 || !this.isAtBase;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  get isAtBase() {
    return this.text === this.#base;
  }

  /** @param {string} text */
  start(text) {
    this.text = this.#base = text;
  }

  /** @param {string} text */
  type(text) {
    this.text = text;
    this.#future = [];
  }

  /** Makes one step of all that was typed. It must come before a script sets the box's value. */
  settle() {
    if (!this.isAtBase) this.#past.push(this.#base);
    if (this.#past.length > MOST_STEPS) this.#past.shift();
    this.#base = this.text;
  }

  /** @param {string} text */
  replace(text) {
    this.settle();
    if (text !== this.text) this.type(text);
    this.settle();
  }

  undo() {
    this.#step(this.#past, this.#future);
  }

  redo() {
    this.#step(this.#future, this.#past);
  }

  /**
   * @param {string[]} from
   * @param {string[]} to
   */
  #step(from, to) {
    this.settle();
    const text = from.pop();
    if (text === undefined) return;
    to.push(this.text);
    this.start(text);
  }
}
