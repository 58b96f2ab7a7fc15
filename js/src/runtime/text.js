// Strings to and from the module's UTF-8, in which a surrogate is like any other code point.

import { TextDecoder, TextEncoder } from "./platform.js";

const encoder = new TextEncoder();
// Without `ignoreBOM`, a leading U+FEFF would be dropped.
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

// Past this, reserving three bytes per character would waste much of the module's memory.
const LONGEST_IN_PLACE = 1 << 22;

/**
 * A huge text as bytes, and any other part as it is.
 * @param {import("./values.js").Part} part
 * @param {number} longest The module refuses more bytes than this, so the rest need not be copied.
 */
export function compact(part, longest = Infinity) {
  if (typeof part !== "string" || part.length <= LONGEST_IN_PLACE) return part;
  const text = part.slice(0, longest + 1);
  const bytes = encoder.encode(text);
  if (!text.isWellFormed()) restoreSurrogates(text, bytes);
  return bytes;
}

/**
 * Writes `text` at `at`, where there must be room, and returns its size in bytes.
 * @param {string} text
 * @param {Uint8Array} memory
 * @param {number} at
 */
export function writeText(text, memory, at) {
  const room = memory.subarray(at, at + 3 * text.length);
  const { written } = encoder.encodeInto(text, room);
  if (written !== text.length && !text.isWellFormed()) restoreSurrogates(text, room);
  return written;
}

/**
 * `TextEncoder` writes U+FFFD for a lone surrogate, which takes three bytes too.
 * @param {string} text
 * @param {Uint8Array} bytes
 */
function restoreSurrogates(text, bytes) {
  let at = 0;
  for (let index = 0; index < text.length; index++) {
    const point = /** @type {number} */ (text.codePointAt(index));
    if (point >= 0xd800 && point < 0xe000) {
      bytes[at] = 0xed;
      bytes[at + 1] = 0x80 | ((point >> 6) & 0x3f);
      bytes[at + 2] = 0x80 | (point & 0x3f);
    }
    if (point > 0xffff) index++;
    at += point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
  }
}

/** @param {string} text */
export function textFile(text) {
  return encoder.encode(text);
}

/** @param {Uint8Array} bytes */
export function readText(bytes) {
  return decoder.decode(bytes);
}
