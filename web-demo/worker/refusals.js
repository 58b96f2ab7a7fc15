// An error that has a code ends with a cure for a program, such as an option to give, after its last
// semicolon. This puts the page's own controls in its place, or leaves it out if the page has none.

/** @type {Record<string, string>} */
const CONTROLS = {
  give_template: "open a chat model’s whole folder, or add its chat_template.jinja with Add files",
  give_pattern: "choose it under Split pattern",
  give_family: "choose a SentencePiece family",
  give_merges: "open the merges file too",
  give_num_merges: "are the two files from the same model?",
  give_vocab: "open that file too",
  give_folder: "open their folder",
  give_path: "choose the tokenizer’s files with Open files",
  raise_limit: "this page cannot raise that limit",
  skip_unknown: "to leave such ids out, tick “Skip ids that have no token”",
};
const NO_LOGIN = "This page cannot log in, so download the model’s files and open them.";

/**
 * @param {{message: string, code?: unknown}} error
 * @param {Record<string, string>} [controls] In place of the usual ones for these codes.
 */
export function inPageTerms({ message, code }, controls) {
  const cure = message.lastIndexOf("; ");
  if (!code || typeof code !== "string" || cure < 0) return message;
  const control = { ...CONTROLS, ...controls }[code];
  return message.slice(0, cure) + (control ? `; ${control}` : "");
}

/**
 * For a failed request, a browser's own words are such as "Failed to fetch".
 * @param {Error & {code?: string}} error
 * @param {import("../page/hub-address.js").Address} address
 */
export function inHubTerms(error, { repo, revision }) {
  const cause = /** @type {(Error & {status?: number, headers?: Headers}) | undefined} */ (
    error.cause
  );
  const reason = cause?.headers?.get("X-Error-Code");
  if (reason === "GatedRepo") return `${repo} is gated. ${NO_LOGIN}`;
  if (reason === "RevisionNotFound") return `${repo} has no revision ${revision}.`;
  if (error.code === "give_token") {
    return `The hub did not give ${repo}. Check the name. Is it private or gated? ${NO_LOGIN}`;
  }
  if (cause instanceof TypeError) {
    return `${repo} did not arrive: the hub cannot be reached. Check the connection.`;
  }
  if (cause instanceof SyntaxError || cause?.status === 200) {
    return `${repo} did not arrive: something else answered for the hub, such as a network’s login page.`;
  }
  return inPageTerms(error, { give_path: `if it is in a subfolder, write ${repo}/tokenizer` });
}
