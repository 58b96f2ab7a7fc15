// One instance of a module.

import { InputError, IsotokError, LimitError, SandboxError, VocabularyError } from "../errors.js";
import * as messages from "./messages.js";
import * as protocol from "./protocol.js";
import { compact, readText, writeText } from "./text.js";

/** @typedef {import("./values.js").Part} Part */
/** @typedef {(op: number, flags: number, row: number, parts: number, size: number) => number} Call */

const PAGE = 1 << 16;
const { CHUNKS, COUNT, ENCODE, NORMALIZE, OFFSETS, PREPARE, RESERVE, ROWS, TOKENIZE } = protocol;
const TEXT_OPS = [ENCODE, COUNT, TOKENIZE, NORMALIZE, OFFSETS, ROWS, CHUNKS];
/** @type {Record<number, new (message: string) => Error>} */
const ERROR_BY_STATUS = {
  [protocol.VOCABULARY_ERROR]: VocabularyError,
  [protocol.LIMIT_ERROR]: LimitError,
  [protocol.INPUT_ERROR]: InputError,
  [protocol.TYPE_ERROR]: TypeError,
};

/** @param {WebAssembly.Module} module */
function instantiate(module) {
  try {
    return new WebAssembly.Instance(module).exports;
  } catch (cause) {
    throw new LimitError(messages.noRoom(), { cause });
  }
}

export class Instance {
  isSound = true;
  #call;
  #memory;
  #replyAt;
  #bytes = new Uint8Array();
  #words = new Uint32Array();
  #pages = 0;
  #bufferAt = 0;
  #capacity = 0;
  #textSize = Infinity;

  /** @param {WebAssembly.Module} module */
  constructor(module) {
    const { call, memory, REPLY } = instantiate(module);
    this.#call = /** @type {Call} */ (call);
    this.#memory = /** @type {WebAssembly.Memory} */ (memory);
    this.#replyAt = /** @type {WebAssembly.Global} */ (REPLY).value >>> 2;
    this.#mapMemory();
  }

  get size() {
    return this.#pages * PAGE;
  }

  /**
   * Between calls, a module has all its state in its memory.
   * @param {Instance} other
   */
  copyFrom(other) {
    try {
      this.#memory.grow(other.#pages - this.#pages);
    } catch (cause) {
      throw new LimitError(messages.noRoom(), { cause });
    }
    this.#mapMemory();
    // The buffer for requests may be as large as the files, and its content is not needed again.
    const afterBuffer = other.#bufferAt + other.#capacity;
    this.#bytes.set(other.#bytes.subarray(0, other.#bufferAt));
    this.#bytes.set(other.#bytes.subarray(afterBuffer), afterBuffer);
    this.#textSize = other.#textSize;
  }

  /**
   * Sets the limits and the hash keys.
   * @param {object} request
   */
  prepare(request) {
    const [high, low] = crypto.getRandomValues(new Uint32Array(2));
    // 53 bits are what a JavaScript number holds.
    const seed = (high >>> 11) * 2 ** 32 + low;
    this.request(PREPARE, [JSON.stringify({ ...request, seed })]);
    const reply = this.json(0);
    this.#textSize = reply.limits.text_size;
    return reply;
  }

  /**
   * @param {number} op
   * @param {readonly Part[]} given
   */
  request(op, given, flags = 0, row = 0) {
    const longest = TEXT_OPS.includes(op) ? this.#textSize : Infinity;
    const parts = given.map((part) => compact(part, longest));
    let most = 0;
    for (const part of parts) most += 4 + (typeof part === "string" ? 3 : 1) * part.length;
    const start = this.#reserve(most);
    const lengths = [];
    let at = start;
    for (const part of parts) {
      const length = this.#write(part, at);
      lengths.push(length);
      at += length;
    }
    const bytes = this.#bytes;
    for (let index = 0; index < parts.length - 1; index++) {
      for (let shift = 0; shift < 32; shift += 8) bytes[at++] = lengths[index] >>> shift;
    }
    this.#run(op, flags, row, parts.length, at - start);
  }

  /**
   * A part of the reply. Copy it before the next call, which reuses the memory.
   * @param {number} index
   */
  part(index) {
    const at = this.#words[this.#replyAt + 1 + 2 * index];
    const end = at + this.#words[this.#replyAt + 2 + 2 * index];
    this.#checkInside(end);
    return this.#bytes.subarray(at, end);
  }

  /**
   * A copy of a part that holds numbers.
   * @param {number} index
   */
  numbers(index) {
    const at = this.#words[this.#replyAt + 1 + 2 * index];
    const end = at + this.#words[this.#replyAt + 2 + 2 * index];
    this.#checkInside(end);
    return this.#words.slice(at >>> 2, end >>> 2);
  }

  /** Views of the items of a reply that has them end to end, and then where each ends. */
  items() {
    const [bytes, ends] = [this.part(0), this.numbers(1)];
    return Array.from(ends, (end, at) => bytes.subarray(ends[at - 1] ?? 0, end));
  }

  /** @param {number} index */
  json(index) {
    return JSON.parse(readText(this.part(index)));
  }

  /** @param {number} end */
  #checkInside(end) {
    if (end > this.size) {
      this.isSound = false;
      throw new SandboxError(messages.replyOutside());
    }
  }

  #mapMemory() {
    const { buffer } = this.#memory;
    this.#bytes = new Uint8Array(buffer);
    this.#words = new Uint32Array(buffer);
    this.#pages = buffer.byteLength / PAGE;
  }

  /** @param {number} size */
  #reserve(size) {
    if (size > this.#capacity) {
      this.#capacity = 0;
      this.#run(RESERVE, 0, 0, 0, Math.min(size, 2 ** 32 - 1));
      this.#bufferAt = this.#words[this.#replyAt + 1];
      this.#capacity = this.part(0).length;
    }
    return this.#bufferAt;
  }

  /**
   * @param {Part} part
   * @param {number} at
   */
  #write(part, at) {
    if (typeof part === "string") return writeText(part, this.#bytes, at);
    this.#bytes.set(part, at);
    return part.length;
  }

  /** @type {(...request: Parameters<Call>) => void} */
  #run(op, flags, row, parts, size) {
    try {
      if (this.#call(op, flags, row, parts, size) !== this.#pages) this.#mapMemory();
    } catch (trap) {
      this.isSound = false;
      this.#mapMemory();
      throw this.#error(trap);
    }
    if (this.#words[this.#replyAt] !== 0) throw this.#error(undefined);
  }

  /** @param {unknown} cause */
  #error(cause) {
    const Failure = ERROR_BY_STATUS[this.#words[this.#replyAt]];
    if (!Failure) return new SandboxError(messages.trapped(), { cause });
    const error = new Failure(readText(this.part(0)));
    if (error instanceof IsotokError) error.code = readText(this.part(1));
    return error;
  }
}
