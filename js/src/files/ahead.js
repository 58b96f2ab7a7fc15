// Which downloads need not wait for the module. It chooses the files, but is a download itself, so
// those that it is sure to choose start together with it. This decides when a file is fetched, and
// never whether it is loaded.

import { CHAT_FILES, CLASS_FILES, TEMPLATE_FILE } from "../runtime/protocol.js";

const SETTINGS = [...CLASS_FILES, ...CHAT_FILES, TEMPLATE_FILE];
/** SentencePiece's files, which some classes read in place of a tokenizer.json. */
const RIVALS = /\.(spm|model|tokenizer)(\.gz)?$/;

/**
 * @param {string[]} names
 * @param {boolean} isFolder Outside a folder, a file or two are read whatever their names.
 */
export function sureToBeRead(names, isFolder) {
  const others = names.filter((name) => !SETTINGS.includes(name));
  if (!others.includes("tokenizer.json")) return !isFolder && others.length <= 2 ? names : [];
  const hasRival = others.some((name) => RIVALS.test(name));
  return names.filter((name) => (name === "tokenizer.json" ? !hasRival : SETTINGS.includes(name)));
}
