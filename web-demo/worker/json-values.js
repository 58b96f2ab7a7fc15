// Finds where JSON values start and end, without reading them: `JSON.parse` would make 5 of `5.0`,
// round a long integer and sort the keys that are numbers. It takes Python's NaN and Infinity too.

/**
 * @typedef {object} Value
 * @property {string} text As it was typed.
 * @property {number} line Where it starts.
 * @property {Map<string, string>} [members] The text of each, if it is an object.
 */

const MOST_DEPTH = 500;
const SPACE = /[ \t\r\n]*/y;
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON forbids them in a string.
const STRING = /"[^"\\\0-\x1f]*(?:\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})[^"\\\0-\x1f]*)*"/y;
const WORD = /true|false|null|NaN|-?Infinity|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?/y;

/**
 * The values of a text that has any number of them, one after another, as a JSONL file does.
 * @param {string} text
 * @returns {Value[]}
 */
export function jsonValues(text) {
  const scanner = new Scanner(text);
  const values = [];
  let [line, counted] = [1, 0];
  while (scanner.skip(/\s*/y) < text.length) {
    const start = scanner.at;
    line += text.slice(counted, start).split("\n").length - 1;
    counted = start;
    const members = scanner.value(0);
    values.push({ text: text.slice(start, scanner.at), line, members });
  }
  return values;
}

class Scanner {
  at = 0;
  #text;

  /** @param {string} text */
  constructor(text) {
    this.#text = text;
  }

  /**
   * Returns the place after what `pattern` matches here, or -1.
   * @param {RegExp} pattern
   */
  skip(pattern) {
    pattern.lastIndex = this.at;
    if (!pattern.test(this.#text)) return -1;
    this.at = pattern.lastIndex;
    return this.at;
  }

  /**
   * Passes one value, and returns an object's members.
   * @param {number} depth
   */
  value(depth) {
    if (depth > MOST_DEPTH) this.#fail("it is nested too deeply");
    if (this.#take("{")) return this.#members(depth);
    if (this.#take("[")) this.#list("]", () => this.value(depth + 1));
    else if (this.#text[this.at] === '"') this.#string();
    else if (this.skip(WORD) < 0) this.#fail("a value should be here");
    return undefined;
  }

  /** @param {number} depth */
  #members(depth) {
    /** @type {Map<string, string>} */
    const members = new Map();
    this.#list("}", () => {
      const key = JSON.parse(this.#string());
      if (!this.#take(":")) this.#fail("a colon should be here");
      const start = this.skip(SPACE);
      this.value(depth + 1);
      members.set(key, this.#text.slice(start, this.at));
    });
    return members;
  }

  /**
   * @param {string} closer
   * @param {() => void} item
   */
  #list(closer, item) {
    if (this.#take(closer)) return;
    do item();
    while (this.#take(","));
    if (!this.#take(closer)) this.#fail(`a comma or ${closer} should be here`);
  }

  #string() {
    const start = this.skip(SPACE);
    if (this.#text[start] !== '"') this.#fail("a name in double quotes should be here");
    if (this.skip(STRING) < 0) {
      this.#fail("this string has a line break, a wrong escape or no end");
    }
    return this.#text.slice(start, this.at);
  }

  /** @param {string} sign */
  #take(sign) {
    const isHere = this.#text[this.skip(SPACE)] === sign;
    if (isHere) this.at++;
    return isHere;
  }

  /** @param {string} reason */
  #fail(reason) {
    const lines = this.#text.slice(0, this.at).split("\n");
    const column = [...lines[lines.length - 1]].length + 1;
    throw new SyntaxError(`Line ${lines.length}, column ${column}: this is not JSON: ${reason}.`);
  }
}
