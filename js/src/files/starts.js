// Reads no more of a file than the module needs. Of a GGUF model, that is its first megabytes.

import { FIRST_READ, MEASURE } from "../runtime/protocol.js";

/** @typedef {import("../runtime/instance.js").Instance} Instance */
/**
 * Gives at least so many of a file's first bytes, or all if it is shorter. The numbers only grow.
 * @typedef {(length: number) => Promise<Uint8Array<ArrayBuffer>>} First
 */
/** @typedef {(first: First) => Promise<Uint8Array<ArrayBuffer>>} Reader Takes what it wants of a file. */

/** As many connections as a browser opens to one host. A model may list thousands of templates. */
const MOST_AT_ONCE = 6;

/**
 * Reads the files that the module chooses among `offers`.
 * @param {Instance} instance
 * @param {import("./offers.js").Offer[]} offers
 * @param {object} request The rest of the core's `Offers`, and the limits.
 * @param {import("./transfer.js").Transfer} [transfer]
 */
export async function readChosen(instance, offers, request, transfer) {
  const listing = offers.map(({ name, size }) => [name, size]);
  const { chosen, limits } = instance.prepare({ ...request, files: listing });
  /** @type {[string, Uint8Array][]} In the module's order, whichever arrives first. */
  const files = [];
  const waiting = chosen.entries();
  const readInTurn = async () => {
    for (const [index, [place, name, mayBeGguf]] of waiting) {
      transfer?.signal.throwIfAborted();
      const { size, read } = offers[place];
      const reader = mayBeGguf ? ofStart(instance, name, size) : undefined;
      const bytes = await read(limits.file_size, reader);
      transfer?.report(offers[place].name, bytes.length, bytes.length);
      files[index] = [name, bytes];
    }
  };
  await Promise.all(Array.from({ length: MOST_AT_ONCE }, readInTurn));
  return new Map(files);
}

/**
 * @param {Instance | Promise<Instance>} measuring The first bytes need not wait for it.
 * @param {string} name
 * @param {number} size
 * @returns {Reader}
 */
export function ofStart(measuring, name, size) {
  return async (first) => {
    for (let length = FIRST_READ; ; ) {
      const start = await first(length);
      const instance = await measuring;
      instance.request(MEASURE, [JSON.stringify([name, size]), start]);
      const [hasEnded, wanted] = [start.length < length, instance.json(0)];
      length = wanted.length;
      if (length < start.length) return start.slice(0, length);
      if (hasEnded || length === start.length) return start;
      if (wanted.is_final) return first(length);
    }
  };
}

/**
 * @param {(at: number, end: number) => Promise<Uint8Array | undefined>} next Gives the bytes from
 *   `at` on, of which those up to `end` are wanted, or none if the file has ended.
 * @returns {First}
 */
export function growing(next) {
  let start = new Uint8Array();
  return async (length) => {
    /** @type {Uint8Array[]} */
    const chunks = [start];
    let size = start.length;
    while (size < length) {
      const chunk = await next(size, length);
      if (!chunk?.length) break;
      chunks.push(chunk);
      size += chunk.length;
    }
    start = new Uint8Array(size);
    size = 0;
    for (const chunk of chunks) {
      start.set(chunk, size);
      size += chunk.length;
    }
    return start;
  };
}
