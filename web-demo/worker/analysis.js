// Turns an input into what a card shows. Only `rows` and the texts grow with the input.

import { readChats, readVariables } from "./chat-reading.js";
import {
  BY_ASSISTANT,
  BY_OTHERS,
  BY_TEMPLATE,
  chatAuthors,
  description,
  giveChatModule,
} from "./core.js";
import { markTouching, piecesOfIds, piecesOfInput, piecesOfRows } from "./pieces.js";
import { isBatch, readRows } from "./printed-ids.js";
import { inPageTerms } from "./refusals.js";
import { limitOf, unpadded } from "./rows.js";

/** @typedef {import("./core.js").Tokenizer} Tokenizer */
/** @typedef {import("./opening.js").Source} Source */

/**
 * `shown` is how many tokens to describe.
 * @typedef {import("../page/link.js").Request & {shown: number}} Query
 */

/**
 * @typedef {object} Analysis
 * @property {Uint32Array} ids Of all rows, end to end.
 * @property {number[]} [rowLengths] For a batch, or for several chats.
 * @property {import("./pieces.js").Piece[]} pieces
 * @property {number} characters
 * @property {number} bytes
 * @property {import("./rows.js").Limit} [limit] Of several chats, the longest counts.
 * @property {string} [cleaned]
 * @property {string} [decoded] A line for each row.
 * @property {string} [rendered] A chat's text.
 * @property {string} [caveat] Why a chat's tokens do not show the assistant's turns.
 */

// transformers can save CLIP's files without the limit that the model has all the same.
const CLIP_CONTEXT_LENGTH = 77;
const CHATS_BETWEEN_PAUSES = 100;
const AUTHORS = { [BY_TEMPLATE]: "template", [BY_ASSISTANT]: "assistant", [BY_OTHERS]: "others" };
const encoder = new TextEncoder();

/**
 * @param {Tokenizer} tokenizer
 * @param {Source} source
 * @param {Query} query
 * @param {WebAssembly.Module} [chatModule]
 * @returns {Promise<Analysis>}
 */
export async function analyse(tokenizer, source, query, chatModule) {
  if (query.mode === "encode") return encode(tokenizer, source, query);
  if (query.mode === "decode") return decode(tokenizer, query);
  giveChatModule(tokenizer, chatModule);
  return chats(tokenizer, query);
}

/**
 * @param {Tokenizer} tokenizer
 * @param {Source} source
 * @param {Query} query
 */
function encode(tokenizer, { builtIn }, query) {
  const { input, addSpecial, parseSpecial, shown } = query;
  const options = { addSpecial, parseSpecial };
  // The user's own vocabulary may not decode to what it encoded.
  const { ids, offsets } = builtIn
    ? { ids: tokenizer.encode(input, options), offsets: undefined }
    : tokenizer.encodeWithOffsets(input, options);
  const pieces = offsets
    ? piecesOfInput(tokenizer, ids, offsets, input, shown)
    : piecesOfIds(tokenizer, ids, shown);
  const normal = builtIn && !builtIn.cleans ? input : tokenizer.normalize(input);
  if (builtIn?.cleans) markTouching(pieces, normal);
  const cleaned = builtIn?.cleans || normal !== input ? normal : undefined;
  const { max_length, model } = description(tokenizer);
  const size = builtIn?.limit ?? max_length ?? (model === "CLIP BPE" ? CLIP_CONTEXT_LENGTH : 0);
  const limit = size ? limitOf(tokenizer, size, query) : undefined;
  return { ids, pieces, ...measure(input), cleaned, limit };
}

/**
 * @param {Tokenizer} tokenizer
 * @param {Query} query
 */
function decode(tokenizer, { input, skipSpecial, skipUnknown, shown }) {
  const printed = readRows(input);
  const given = skipSpecial ? unpadded(tokenizer, printed) : printed.map((row) => row.ids);
  const unknown = [...new Set(given.flat())].filter((id) => !hasToken(tokenizer, id));
  let decoded;
  try {
    decoded = tokenizer.decodeBatch(given, { skipSpecial, skipUnknown }).join("\n");
  } catch (error) {
    const isCurable = unknown.length > 0 && !skipUnknown;
    throw Object.assign(/** @type {Error} */ (error), isCurable && { code: "skip_unknown" });
  }
  const skipped = new Set([...unknown, ...(skipSpecial ? tokenizer.specialTokens.values() : [])]);
  const rows = given.map((row) => Uint32Array.from(row.filter((id) => !skipped.has(id))));
  const joined = joinRows(tokenizer, rows, isBatch(input, printed), shown);
  if (description(tokenizer).model === "CLIP BPE") markTouching(joined.pieces, closedUp(decoded));
  return { ...joined, ...measure(decoded), decoded };
}

/**
 * CLIP decodes 3.14 as "3 . 1 4", which most likely was one number.
 * @param {string} decoded
 */
function closedUp(decoded) {
  return decoded.replaceAll("\n", "").replace(/(?<=[\p{Nd}.,:/]) (?=[\p{Nd}.,:/])/gu, "");
}

/**
 * @param {Tokenizer} tokenizer
 * @param {number} id
 */
function hasToken(tokenizer, id) {
  return id >= 0 && id < tokenizer.vocabSize && tokenizer.idToToken(id) !== null;
}

/**
 * @param {Tokenizer} tokenizer
 * @param {Query} query
 */
async function chats(tokenizer, query) {
  const read = readChats(query.input);
  const options = {
    ...readVariables(query.variables),
    ...(query.template.trim() && { template: query.template }),
    addGenerationPrompt: query.addPrompt,
    continueFinalMessage: query.continueFinal,
  };
  const results = [];
  for (const one of read) {
    // The worker's signs of life need a turn too.
    if ((results.length + 1) % CHATS_BETWEEN_PAUSES === 0)
      await new Promise((on) => setTimeout(on));
    const result = await chat(tokenizer, one, options, query.parseSpecial).catch((error) => {
      if (read.length > 1) error.message = `Line ${one.line}: ${error.message}`;
      throw error;
    });
    results.push(result);
  }
  const rows = results.map(({ ids }) => ids);
  const joined = joinRows(tokenizer, rows, rows.length > 1, query.shown);
  const authors = results.flatMap((result) => [...result.authors]);
  for (const piece of joined.pieces) {
    piece.author = AUTHORS[/** @type {keyof typeof AUTHORS} */ (authors[piece.start])];
  }
  const rendered = results.map((result) => result.rendered).join("");
  const used = rows.reduce((most, row) => Math.max(most, row.length), 0);
  const size = tokenizer.maxLength;
  const limit = size ? { size, markers: 0, used } : undefined;
  const caveat = results.find((result) => result.caveat)?.caveat;
  return { ...joined, ...measure(rendered), rendered, limit, caveat };
}

/**
 * @param {Tokenizer} tokenizer
 * @param {import("./chat-reading.js").Chat} chat
 * @param {Record<string, unknown>} settings
 * @param {boolean} parseSpecial
 */
async function chat(tokenizer, { messages, extras }, settings, parseSpecial) {
  // The package's declarations do not have `JsonText`, which it takes in place of any value.
  const [listed, options] = /** @type {any[]} */ ([messages, { ...extras, ...settings }]);
  const rendered = await tokenizer.renderChat(listed, options);
  /** @param {boolean} findsTurns */
  const encode = (findsTurns) =>
    chatAuthors(tokenizer, listed, { ...options, parseSpecial }, findsTurns);
  try {
    return { ...(await encode(true)), rendered, caveat: "" };
  } catch (error) {
    const caveat = inPageTerms(/** @type {Error} */ (error));
    return { ...(await encode(false)), rendered, caveat };
  }
}

/**
 * @param {Tokenizer} tokenizer
 * @param {Uint32Array[]} rows
 * @param {boolean} isBatch
 * @param {number} shown
 */
function joinRows(tokenizer, rows, isBatch, shown) {
  return {
    ids: Uint32Array.from(rows.flatMap((row) => [...row])),
    rowLengths: isBatch ? rows.map((row) => row.length) : undefined,
    pieces: piecesOfRows(tokenizer, rows, shown),
  };
}

/** @param {string} text */
function measure(text) {
  let characters = 0;
  for (const _ of text) characters++;
  return { characters, bytes: encoder.encode(text).length };
}
