// Learns from the rows that the core makes for a model where it cuts a text and how it pads one.

import { InputError } from "../../js/src/index.js";

/** @typedef {import("./core.js").Tokenizer} Tokenizer */

/**
 * @typedef {object} Limit
 * @property {number} size The most ids that the model reads.
 * @property {number} markers How many of those are not the text's.
 * @property {number} used How many ids the text has.
 * @property {number} [cut] The index of the first id that the model loses, if it loses any.
 * @property {string} [lost] The start of the text that it loses.
 */

const QUOTED_TOKENS = 4;

/**
 * @param {Tokenizer} tokenizer
 * @param {number} size
 * @param {import("./analysis.js").Query} query
 * @returns {Limit}
 */
export function limitOf(tokenizer, size, { input, addSpecial, parseSpecial }) {
  const bare = tokenizer.encode(input, { parseSpecial });
  const marked = tokenizer.encode(input, { parseSpecial, addSpecial: true });
  const limit = { size, markers: marked.length - bare.length, used: bare.length };
  if (marked.length <= size || limit.markers > size) return limit;
  const [kept] = tokenizer(input, {
    parseSpecial,
    maxLength: size,
    truncation: true,
    padding: false,
    dtype: "int32",
  }).inputIds;
  const before = marked.findIndex((_, start) => bare.every((id, at) => marked[start + at] === id));
  const differs = marked.findIndex((id, at) => id !== kept[at]);
  // The first id that is lost may equal the marker that takes its place.
  const cut = Math.min(differs - before, size - limit.markers);
  const quoted = Math.min(marked.length - size, QUOTED_TOKENS);
  const lost = tokenizer.decode(bare.subarray(cut, cut + quoted), { errors: "ignore" });
  return { ...limit, cut: addSpecial ? before + cut : cut, lost: lost.trim() };
}

/**
 * The ids without padding: by their attention mask, or else by how the model pads.
 * @param {Tokenizer} tokenizer
 * @param {import("./printed-ids.js").Row[]} rows
 */
export function unpadded(tokenizer, rows) {
  const padding = paddingOf(tokenizer);
  return rows.map(({ ids, mask }) => {
    if (mask) return ids.filter((_, at) => mask[at]);
    if (!padding) return ids;
    // Elsewhere in a row the same id may be text, as CLIP's 0 is "!".
    const isText = (/** @type {number} */ id) => id !== padding.id;
    if (!ids.some(isText)) return [];
    return padding.isLeft
      ? ids.slice(ids.findIndex(isText))
      : ids.slice(0, ids.findLastIndex(isText) + 1);
  });
}

/**
 * Undefined for a model that has nothing to pad with.
 * @param {Tokenizer} tokenizer
 */
function paddingOf(tokenizer) {
  const maxLength = tokenizer.count("a", { addSpecial: true }) + 1;
  try {
    const row = tokenizer("a", { maxLength, padding: "max_length", dtype: "int32" });
    const at = row.attentionMask.indexOf(0);
    return { id: row.inputIds[at], isLeft: at === 0 };
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
