// Reads ids as JSON, Python, NumPy, PyTorch, TensorFlow, JAX, JavaScript and the command print them.

/** What stands around the numbers of an array. Each is tried in this order. */
const DECORATION = new RegExp(
  [
    /\bOut\[\d+\]:/, // IPython
    /<tf\.(?:Ragged)?Tensor:?|\bnumpy=/,
    /\b(?:shape|size)=\([^()]{0,200}\)/,
    /\b(?:dtype|device|requires_grad|weak_type)=[^\s,)>]*/,
    /(?:\b\w{1,16}Array|^\s*)\(\d+\)(?= \[)/, // JavaScript prints the length first.
    /(?<![\w.])[\w.]{0,32}(?:tensor|array|int\d*|list)\(/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gi",
);
const ID = /^(-?\d{1,15})(?:n|\.0*)?$/;
const IDS_KEY = /\binput_?ids["']?\s{0,8}[:=]/gi;
const MASK_KEY = /\battention_?mask["']?\s{0,8}[:=]/gi;

/**
 * @typedef {object} Row
 * @property {number[]} ids
 * @property {number[]} [mask] The attention mask, if one was printed with the ids.
 */

/**
 * @param {string} input
 * @returns {Row[]}
 */
export function readRows(input) {
  const values = valuesOf(IDS_KEY, input);
  if (values.length === 0 && input.includes("{")) {
    throw new Error("This has no “input_ids”. Paste only the list of ids.");
  }
  if (values.length === 0) return rowsOf(input).map((ids) => ({ ids }));
  const masks = valuesOf(MASK_KEY, input).flatMap((mask) =>
    rowsOf(mask.replace(DECORATION, " ").replace(/true/gi, "1").replace(/false/gi, "0")),
  );
  return values.flatMap(rowsOf).map((ids, row) => {
    return masks[row]?.length === ids.length ? { ids, mask: masks[row] } : { ids };
  });
}

/**
 * Whether the ids are a list of rows, even if of only one.
 * @param {string} input
 * @param {Row[]} rows
 */
export function isBatch(input, rows) {
  return rows.length > 1 || /\[\s*\[/.test(valuesOf(IDS_KEY, input)[0] ?? input);
}

/**
 * The text of each value that has a key, in printed dictionaries.
 * @param {RegExp} key
 * @param {string} input
 */
function valuesOf(key, input) {
  return input
    .split(key)
    .slice(1)
    .map((rest) => {
      let depth = 0;
      for (const { 0: mark, index } of rest.matchAll(/[[({<\])}>]|["']?\b\w+["']? ?[:=]/g)) {
        if ("[({<".includes(mark)) depth++;
        else if ("])}>".includes(mark)) depth--;
        else if (depth === 0) return rest.slice(0, index);
        if (depth < 0) return rest.slice(0, index);
      }
      return rest;
    });
}

/** @param {string} printed */
function rowsOf(printed) {
  return printed
    .replace(DECORATION, " ")
    .split("]")
    .flatMap((row) => {
      const ids = (row.match(/[^\s,;[()>]+/g) ?? []).map(idOf);
      // The row of an empty text keeps its place in a batch.
      return ids.length > 0 || row.includes("[") ? [ids] : [];
    });
}

/** @param {string} word */
function idOf(word) {
  const digits = ID.exec(word)?.[1];
  if (digits) return Number(digits);
  if (word === "..." || word === "…") {
    throw new Error(`“${word}” stands for ids that were not printed. Print the array as a list.`);
  }
  throw new Error(
    `“${word.slice(0, 40)}” is not an id. Use whole numbers, separated by commas or spaces.`,
  );
}
