// When more files may join a model. Files of two models often load together, and then give ids that
// belong to neither, so a configuration or a template joins only where the user adds it.

/** @typedef {import("../worker/opening.js").Report} Report */

const LACKS_A_FILE = ["give_merges", "give_vocab"];
const LACKS_AN_OPTION = ["give_pattern", "give_family"];

/**
 * Whether the files load, or will with another file or an option.
 * @param {Report} report
 */
export function isWorthKeeping({ refusal, code = "" }) {
  return !refusal || [...LACKS_A_FILE, ...LACKS_AN_OPTION].includes(code);
}

/**
 * Whether two sets of files may be the halves of a vocabulary, as merges.txt and vocab.json are. The
 * core checks such halves against each other, so they may join unasked.
 * @param {Report} one
 * @param {Report} [other]
 */
export function areHalves(one, other) {
  // Merges load alone too, with the numbering of GPT-2.
  const lacks = [one, other].map((it) =>
    it?.description?.format === "merges" ? "give_vocab" : it?.code,
  );
  return LACKS_A_FILE.every((code) => lacks.includes(code));
}

/**
 * Why files cannot be added to a model, if they cannot.
 * @param {Report | undefined} before
 * @param {Report} after With the files.
 * @param {string[]} added Their names.
 */
export function objection(before, after, added) {
  if (after.refusal) return before?.refusal && isWorthKeeping(after) ? "" : after.refusal;
  if (!added.some((name) => after.read.includes(name))) return "its tokenizer has no use for that";
  const old = before?.description;
  // Unlike other vocabularies, a tokenizer.json has all of its model's markers.
  const hasNewMarker =
    old?.format === "tokenizer.json" &&
    !added.includes("tokenizer.json") &&
    (after.highestMarker ?? 0) >= old.vocab_size;
  const mismatch = after.mismatch === before?.mismatch ? "" : after.mismatch;
  const sign =
    mismatch || (hasNewMarker && "it names a start or end token that the vocabulary lacks");
  return sign ? `${sign}; is it from another model?` : "";
}
