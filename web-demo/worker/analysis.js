// Turns an input into what a panel shows. Only `ids` and the texts grow with the input.

import { BY_ASSISTANT, BY_OTHERS, BY_TEMPLATE, chatAuthors, description } from "./core.js";
import { readChat } from "./messages.js";
import { piecesOfIds, piecesOfInput } from "./pieces.js";
import { readRows } from "./printed-ids.js";
import { inPageTerms } from "./refusals.js";
import { limitOf, unpadded } from "./rows.js";

/** @typedef {import("./core.js").Tokenizer} Tokenizer */

/**
 * @typedef {object} Query
 * @property {"encode" | "decode" | "chat"} mode
 * @property {string} input
 * @property {boolean} addSpecial
 * @property {boolean} parseSpecial
 * @property {boolean} skipSpecial
 * @property {boolean} addPrompt
 * @property {number} shown How many tokens to describe.
 */

/**
 * @typedef {object} Analysis
 * @property {Uint32Array} ids
 * @property {import("./pieces.js").Piece[]} pieces
 * @property {number} characters
 * @property {number} bytes
 * @property {import("./rows.js").Limit} [limit]
 * @property {string} [cleaned]
 * @property {string} [decoded] A line for each row.
 * @property {number} [rows]
 * @property {string} [rendered] A chat's text.
 * @property {string} [caveat] Why a chat's tokens do not show the assistant's turns.
 */

// transformers can save CLIP's files without the limit that the model has all the same.
const CLIP_CONTEXT_LENGTH = 77;
const AUTHORS = { [BY_TEMPLATE]: "template", [BY_ASSISTANT]: "assistant", [BY_OTHERS]: "others" };
const encoder = new TextEncoder();

/**
 * @param {Tokenizer} tokenizer
 * @param {import("../page/catalog.js").Model} model
 * @param {Query} query
 * @returns {Promise<Analysis>}
 */
export async function analyse(tokenizer, model, query) {
  if (query.mode === "chat") return chat(tokenizer, query);
  return query.mode === "decode" ? decode(tokenizer, query) : encode(tokenizer, model, query);
}

/**
 * @param {Tokenizer} tokenizer
 * @param {import("../page/catalog.js").Model} model
 * @param {Query} query
 */
function encode(tokenizer, model, query) {
  const { input, addSpecial, parseSpecial, shown } = query;
  const options = { addSpecial, parseSpecial };
  // The user's own vocabulary may not decode to what it encoded.
  const { ids, offsets } =
    typeof model.source === "string"
      ? { ids: tokenizer.encode(input, options), offsets: undefined }
      : tokenizer.encodeWithOffsets(input, options);
  const pieces = offsets
    ? piecesOfInput(tokenizer, ids, offsets, input, shown)
    : piecesOfIds(tokenizer, ids, shown);
  const normal = model.cleans === false ? input : tokenizer.normalize(input);
  const cleaned = model.cleans || normal !== input ? normal : undefined;
  const { max_length, model: kind } = description(tokenizer);
  const size = max_length ?? (kind === "CLIP BPE" ? CLIP_CONTEXT_LENGTH : undefined);
  const limit = size ? limitOf(tokenizer, size, query) : undefined;
  return { ids, pieces, ...measure(input), cleaned, limit };
}

/**
 * @param {Tokenizer} tokenizer
 * @param {Query} query
 */
function decode(tokenizer, { input, skipSpecial, shown }) {
  const printed = readRows(input);
  const rows = skipSpecial ? unpadded(tokenizer, printed) : printed.map((row) => row.ids);
  const decoded = rows.map((row) => tokenizer.decode(row, { skipSpecial })).join("\n");
  const ids = Uint32Array.from(rows.flat());
  const pieces = piecesOfIds(tokenizer, ids, shown);
  return { ids, pieces, ...measure(decoded), decoded, rows: rows.length };
}

/**
 * @param {Tokenizer} tokenizer
 * @param {Query} query
 */
async function chat(tokenizer, { input, addPrompt, parseSpecial, shown }) {
  const { messages, tools } = readChat(input);
  const options = { tools, addGenerationPrompt: addPrompt };
  const rendered = await tokenizer.renderChat(messages, options);
  /** @param {boolean} findsTurns */
  const encode = (findsTurns) =>
    chatAuthors(tokenizer, messages, { ...options, parseSpecial }, findsTurns);
  let caveat;
  const { ids, authors } = await encode(true).catch((error) => {
    caveat = inPageTerms(error);
    return encode(false);
  });
  const pieces = piecesOfIds(tokenizer, ids, shown).map((piece) => ({
    ...piece,
    author: AUTHORS[/** @type {keyof typeof AUTHORS} */ (authors[piece.start])],
  }));
  return { ids, pieces, ...measure(rendered), rendered, caveat };
}

/** @param {string} text */
function measure(text) {
  let characters = 0;
  for (const _ of text) characters++;
  return { characters, bytes: encoder.encode(text).length };
}
