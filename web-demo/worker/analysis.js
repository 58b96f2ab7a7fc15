// Turns an input into what a panel shows. Runs in the worker; only `ids` and `decoded` grow with
// the input.

/** @typedef {Awaited<ReturnType<typeof import("../../js/src/index.js").load>>} Tokenizer */

/**
 * @typedef {object} Query
 * @property {"encode" | "decode"} mode
 * @property {string} input
 * @property {boolean} addSpecial
 * @property {boolean} parseSpecial
 * @property {number} shown How many tokens to describe.
 */

/**
 * The shortest run of tokens that holds whole characters.
 * @typedef {object} Piece
 * @property {number} start The index of its first id.
 * @property {string} text
 * @property {number[]} bytes
 * @property {string[]} tokens As the vocabulary spells them.
 */

/**
 * @typedef {object} Analysis
 * @property {Uint32Array} ids
 * @property {Piece[]} pieces
 * @property {number} characters
 * @property {number} bytes
 * @property {string} [cleaned]
 * @property {string} [decoded]
 */

// Tokens can straddle one character after another, without end.
const LONGEST_PIECE = 32;
// One token can stand for any amount of text that the clean-up removed.
const LONGEST_TEXT = 4096;
const DECODED_UNKNOWN = " ⁇ ";
const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/**
 * @param {Tokenizer} tokenizer
 * @param {import("../page/catalog.js").Model} model
 * @param {Query} query
 * @returns {Analysis}
 */
export function analyse(tokenizer, model, { mode, input, addSpecial, parseSpecial, shown }) {
  if (mode === "decode") {
    const numbers = parseIds(input);
    const decoded = tokenizer.decode(numbers);
    const ids = Uint32Array.from(numbers);
    return { ids, pieces: piecesOf(tokenizer, ids, shown), ...measure(decoded), decoded };
  }
  const options = { addSpecial, parseSpecial };
  // The user's own vocabulary may not decode to what it encoded.
  const { ids, offsets } =
    typeof model.source === "string"
      ? { ids: tokenizer.encode(input, options), offsets: undefined }
      : tokenizer.encodeWithOffsets(input, options);
  const pieces = offsets
    ? piecesOfInput(tokenizer, ids, offsets, input, shown)
    : piecesOf(tokenizer, ids, shown);
  const normal = model.cleans === false ? input : tokenizer.normalize(input);
  const cleaned = model.cleans || normal !== input ? { cleaned: normal } : {};
  return { ids, pieces, ...measure(input), ...cleaned };
}

/**
 * Reads ids as JSON, Python, NumPy, PyTorch and the command print them.
 * @param {string} input
 */
function parseIds(input) {
  const list = /^\s*(?:tensor|array)\((\[[^a-z]*\])[^[\]]*\)\s*$/.exec(input)?.[1] ?? input;
  return (list.match(/[^\s,[\]()]+/g) ?? []).map((word) => {
    if (!/^\d{1,15}$/.test(word)) {
      throw new Error(
        `“${word.slice(0, 40)}” is not an id. Use whole numbers, separated by commas or spaces.`,
      );
    }
    return Number(word);
  });
}

/** @param {string} text */
function measure(text) {
  let characters = 0;
  for (const _ of text) characters++;
  return { characters, bytes: encoder.encode(text).length };
}

/**
 * Cuts the input where its tokens end. Of what the offsets leave out, spaces go with the next
 * token, and the rest, such as an accent that was composed, with the one before.
 * @param {Tokenizer} tokenizer
 * @param {Uint32Array} ids
 * @param {[number, number][]} offsets
 * @param {string} input
 * @param {number} shown
 */
function piecesOfInput(tokenizer, ids, offsets, input, shown) {
  /** @type {Piece[]} */
  const pieces = [];
  let [from, to] = [0, 0];
  for (const [index, [start, end]] of offsets.entries()) {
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
    const token = tokenizer.idToToken(ids[index]) ?? "";
    // SentencePiece's mark stands for a whole run of spaces.
    to += token.endsWith("▁") ? gap.length : gap.search(/\s|$/);
    piece.tokens.push(token);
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
function piecesOf(tokenizer, ids, shown) {
  /** @type {Piece[]} */
  const pieces = [];
  for (const [index, id] of ids.entries()) {
    const bytes = bytesOf(tokenizer, id);
    let piece = pieces.at(-1);
    if (!piece || !continues(piece, bytes)) {
      if (index >= shown) break;
      piece = { start: index, text: "", bytes: [], tokens: [] };
      pieces.push(piece);
    }
    piece.bytes = piece.bytes.concat(Array.from(bytes));
    piece.text = decoder.decode(Uint8Array.from(piece.bytes));
    piece.tokens.push(tokenizer.idToToken(id) ?? "");
  }
  return pieces;
}

/**
 * Decoding alone would lose SentencePiece's spaces, single bytes and special tokens.
 * @param {Tokenizer} tokenizer
 * @param {number} id
 */
function bytesOf(tokenizer, id) {
  const token = tokenizer.idToToken(id) ?? "";
  if (/^▁|▁$/.test(token)) return encoder.encode(token.replaceAll("▁", " "));
  const bytes = tokenizer.decodeBytes([id]);
  const text = decoder.decode(bytes);
  if (/^<0x[0-9A-F]{2}>$/.test(token) && text !== token) {
    return Uint8Array.of(Number(token.slice(1, -1)));
  }
  return text === "" || text === DECODED_UNKNOWN ? encoder.encode(token) : bytes;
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
