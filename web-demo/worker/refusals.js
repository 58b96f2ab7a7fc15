// An error that has a code ends with a cure for a program, such as an option to give, after its last
// semicolon. This puts the page's own controls in its place, or leaves it out if the page has none.

/** @type {Record<string, string>} */
const CONTROLS = {
  give_template: "open a chat model’s whole folder, or fetch one from the hub",
  give_pattern: "choose it under Split pattern",
  give_family: "choose a SentencePiece family",
  give_merges: "open the merges file too",
  give_num_merges: "are the two files from the same model?",
  give_vocab: "open that file too",
  give_folder: "open their folder",
  give_path: "choose the tokenizer’s files with Open files",
  give_token:
    "check the name. This page cannot log in, so for a private or gated model, " +
    "download its files and open them",
  raise_limit: "this page cannot raise that limit",
};

/**
 * @param {Error & {code?: unknown}} error
 * @param {Record<string, string>} [controls] In place of the usual ones for these codes.
 */
export function inPageTerms({ message, code }, controls) {
  if (!code || typeof code !== "string") return message;
  const control = { ...CONTROLS, ...controls }[code];
  return message.slice(0, message.lastIndexOf("; ")) + (control ? `; ${control}` : "");
}
