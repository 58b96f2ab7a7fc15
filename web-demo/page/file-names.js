// What the names of a model's files say: which are which, and what to call the model.

import { TEMPLATE_FILE, TEMPLATE_FOLDER } from "../../js/src/runtime/protocol.js";

/** What a browser adds to the second download of one name, as in "tokenizer (1).json". */
const COPY_NUMBER = / ?\(\d+\)(?=\.[^.]+$)/;
const COMPANION = /\.jinja$|(?:config|_map|added_tokens|chat_template)\.json$/;

/**
 * Whether a file only describes a tokenizer, and holds no vocabulary.
 * @param {string} name
 */
export function isCompanion(name) {
  return COMPANION.test(name);
}

/** @param {string} name */
export function originalName(name) {
  return name.replace(COPY_NUMBER, "");
}

/**
 * Loose files, under the names by which the core knows them.
 * @param {File[]} files
 * @returns {Map<string, Blob>}
 */
export function looseFiles(files) {
  const hasOneTemplate = files.filter(({ name }) => name.endsWith(".jinja")).length === 1;
  const named = new Map();
  for (const file of files) {
    const isTemplate = hasOneTemplate && file.name.endsWith(".jinja");
    const name = isTemplate ? TEMPLATE_FILE : originalName(file.name);
    if (named.has(name)) {
      throw new Error(`Two of the files are named ${name}. Open one model’s files at a time.`);
    }
    named.set(name, file);
  }
  return named;
}

/**
 * A folder's files, with those in its folder of chat templates.
 * @param {Map<string, File[]>} tree
 * @param {string} folder
 * @returns {Map<string, Blob>}
 */
export function folderFiles(tree, folder) {
  const inside = (/** @type {string} */ path, /** @type {string} */ prefix) =>
    (tree.get(path) ?? []).map((file) => /** @type {const} */ ([prefix + file.name, file]));
  const templates = inside(`${folder}/${TEMPLATE_FOLDER}`, `${TEMPLATE_FOLDER}/`);
  return new Map([...inside(folder, ""), ...templates]);
}

/**
 * The hub's cache keeps org/name in models--org--name/snapshots/COMMIT.
 * @param {string} folder
 */
export function nameOfFolder(folder) {
  return folder.replace(/^.*models--([^/]+?)--([^/]+)\/snapshots\/[^/]+/, "$1/$2");
}

/** @param {string[]} names Of the loose files that make a tokenizer. */
export function nameOfFiles(names) {
  return names.find((name) => !isCompanion(name)) ?? names[0];
}

/** @param {import("./hub-address.js").Address} address */
export function nameOnHub({ repo, revision, subfolder, file }) {
  if (file.endsWith(".gguf")) return file;
  return repo + (subfolder && `/${subfolder}`) + (revision === "main" ? "" : `@${revision}`);
}
