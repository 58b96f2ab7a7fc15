// Undo and redo for one text. The browser's own history ends whenever a script sets the box's value.

/**
 * A text with its selection.
 * @typedef {{text: string, start: number, end: number}} Snapshot
 */

const MOST_STEPS = 200;
const MOST_CHARACTERS = 50_000_000;

export class History {
  /** @type {Snapshot} */
  current = { text: "", start: 0, end: 0 };
  /** @type {Snapshot[]} */
  #past = [];
  /** @type {Snapshot[]} */
  #future = [];
  /** The kind of the last edit and the caret after it. */
  #run = { kind: "", caret: 0 };

  /**
   * @param {Snapshot} next
   * @param {string} [kind] Edits of one kind, each where the last one ended, are undone together.
   */
  record(next, kind = "") {
    const { current } = this;
    this.current = next;
    if (next.text === current.text) return;
    const continues = kind && kind === this.#run.kind && current.start === this.#run.caret;
    if (!continues || current.start !== current.end) this.#past.push(current);
    this.#run = { kind, caret: next.end };
    this.#future = [];
    let size = this.#past.reduce((sum, { text }) => sum + text.length, 0);
    while (this.#past.length > MOST_STEPS || (size > MOST_CHARACTERS && this.#past.length > 1)) {
      size -= this.#past.shift()?.text.length ?? 0;
    }
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  undo() {
    this.#step(this.#past, this.#future);
  }

  redo() {
    this.#step(this.#future, this.#past);
  }

  /**
   * @param {Snapshot[]} from
   * @param {Snapshot[]} to
   */
  #step(from, to) {
    const snapshot = from.pop();
    if (!snapshot) return;
    to.push(this.current);
    this.current = snapshot;
    this.#run.kind = "";
  }
}
