// Groups tokens into the stretches of text that the page draws.

import { tokenBytes } from "./core.js";

/** @typedef {import("./core.js").Tokenizer} Tokenizer */

/**
 * The shortest run of tokens that holds whole characters.
 * @typedef {object} Piece
 * @property {number} start The index of its first id.
 * @property {string} text
 * @property {number[]} bytes
 * @property {string[]} tokens As the vocabulary spells them.
 * @property {string} [author] In a chat: "template", "assistant" or "others".
 * @property {boolean} [startsRow] It is the first of a later row of a batch.
 * @property {boolean} [touchesNext] Its final space is CLIP's end of a word, and not in the text.
 */

// Tokens can straddle one character after another, without end.
const LONGEST_PIECE = 32;
// One token can stand for any amount of text that the clean-up removed.
const LONGEST_TEXT = 4096;
const SPACE = 0x20;
const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/**
 * Cuts the input where its tokens end. Of what the offsets leave out, spaces go with the next
 * token, and the rest, such as an accent that was composed, with the one before.
 * @param {Tokenizer} tokenizer
 * @param {Uint32Array} ids
 * @param {[number, number][]} offsets
 * @param {string} input
 * @param {number} shown
 */
export function piecesOfInput(tokenizer, ids, offsets, input, shown) {
  /** @type {Piece[]} */
  const pieces = [];
  let [from, to] = [0, 0];
  for (const [index, bytes] of bytesOfFirst(tokenizer, ids, shown).entries()) {
    const [start, end] = offsets[index];
    let piece = pieces.at(-1);
    const overlaps = start < end && start < to;
    if (!piece || !overlaps || piece.tokens.length >= LONGEST_PIECE) {
      if (index >= shown) break;
      piece = { start: index, text: "", bytes: [], tokens: [] };
      pieces.push(piece);
      from = to;
    }
    to = Math.max(to, end);
    const next = offsets[index + 1];
    const gap = start < end ? input.slice(to, next?.[1] ? next[0] : undefined) : "";
    // A token's last space stands for a whole run, if the clean-up shortened one.
    to += bytes.at(-1) === SPACE ? gap.length : gap.search(/\s|$/);
    piece.tokens.push(tokenizer.idToToken(ids[index]) ?? "");
    const text = to - from > LONGEST_TEXT ? `…${input.slice(to - 32, to)}` : input.slice(from, to);
    // A marker comes from no text.
    piece.text = text || piece.tokens.join("");
    piece.bytes = Array.from(encoder.encode(piece.text));
  }
  return pieces;
}

/**
 * Cuts the decoded text where its tokens end.
 * @param {Tokenizer} tokenizer
 * @param {Uint32Array} ids
 * @param {number} shown
 */
export function piecesOfIds(tokenizer, ids, shown) {
  /** @type {Piece[]} */
  const pieces = [];
  for (const [index, bytes] of bytesOfFirst(tokenizer, ids, shown).entries()) {
    let piece = pieces.at(-1);
    if (!piece || !continues(piece, bytes)) {
      if (index >= shown) break;
      piece = { start: index, text: "", bytes: [], tokens: [] };
      pieces.push(piece);
    }
    piece.bytes = piece.bytes.concat(Array.from(bytes));
    piece.text = decoder.decode(Uint8Array.from(piece.bytes));
    piece.tokens.push(tokenizer.idToToken(ids[index]) ?? "");
  }
  return pieces;
}

/**
 * The pieces of a batch, of which none spans two rows.
 * @param {Tokenizer} tokenizer
 * @param {Uint32Array[]} rows
 * @param {number} shown
 */
export function piecesOfRows(tokenizer, rows, shown) {
  /** @type {Piece[]} */
  const pieces = [];
  let before = 0;
  for (const row of rows) {
    if (before >= shown) break;
    for (const piece of piecesOfIds(tokenizer, row, shown - before)) {
      const startsRow = before > 0 && piece.start === 0;
      pieces.push({ ...piece, start: before + piece.start, startsRow });
    }
    before += row.length;
  }
  return pieces;
}

/**
 * CLIP ends a word after each digit, so its pieces of "3.14" and of "3. 14" are the same. The cleaned
 * text tells which it was.
 * @param {Piece[]} pieces
 * @param {string} cleaned
 */
export function markTouching(pieces, cleaned) {
  let at = 0;
  for (const piece of pieces) {
    const word = piece.text.trimEnd();
    // A marker that was added is not in the text.
    if (!cleaned.startsWith(word, at)) continue;
    at += word.length;
    if (cleaned[at] === " ") at++;
    else piece.touchesNext = true;
  }
}

/**
 * The bytes of each token to show, and of those that may finish the last piece.
 * @param {Tokenizer} tokenizer
 * @param {Uint32Array} ids
 * @param {number} shown
 */
function bytesOfFirst(tokenizer, ids, shown) {
  return tokenBytes(tokenizer, ids.subarray(0, shown + LONGEST_PIECE));
}

/**
 * Whether the bytes go on with a character that the piece left unfinished.
 * @param {Piece} piece
 * @param {Uint8Array} bytes
 */
function continues(piece, [first = 0]) {
  return (
    first >> 6 === 0b10 && piece.text.endsWith("\ufffd") && piece.tokens.length < LONGEST_PIECE
  );
}
