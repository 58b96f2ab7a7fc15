// The part of a card that says which of the user's files are in use, warns of what may be missing,
// and has the options for loading.

import { element, figure, find, fromTemplate } from "./dom.js";
import { standInNote } from "./recipes.js";

/** @typedef {import("./model.js").Model} Model */
/** @typedef {import("./link.js").Options} Options */

export class FileFacts {
  root = fromTemplate("file-facts");
  #lists = [...this.root.querySelectorAll("select")];
  /** @type {HTMLInputElement} */
  #name = find("[name=name]", this.root);
  #drawn = "";

  /**
   * @param {object} on
   * @param {(options: Options) => void} on.choose
   * @param {(name: string) => void} on.rename
   * @param {() => void} on.addFiles
   */
  constructor({ choose, rename, addFiles }) {
    for (const list of this.#lists) {
      list.addEventListener("change", () => choose(readOptions(this.#lists)));
    }
    this.#name.addEventListener("change", () => rename(this.#name.value.trim()));
    find(".add-files", this.root).addEventListener("click", addFiles);
  }

  /** @param {Model} model */
  show(model) {
    this.root.hidden = !model.gathered;
    if (!model.gathered) return;
    if (document.activeElement !== this.#name) this.#name.value = model.name;
    const { options, report } = model;
    const [facts, notes] = [Object.entries(factsOf(model)), notesOf(model)];
    const state = JSON.stringify([facts, notes, options]);
    if (state === this.#drawn) return;
    this.#drawn = state;
    writeOptions(this.#lists, options);
    find("dl", this.root).replaceChildren(
      ...facts.flatMap(([name, fact]) => [element("dt", "", name), element("dd", "", fact)]),
    );
    find(".notes", this.root).replaceChildren(...notes.map((note) => element("li", "", note)));
    // The cure for a refusal or a note is often one of the options.
    const needsOptions =
      report?.refusal || notes.length > 0 || Object.values(options).some(Boolean);
    if (needsOptions) find("details", this.root).setAttribute("open", "");
  }
}

/**
 * Without the values that no list offers, which a link could hold and the card could not show.
 * @param {Options} options
 */
export function offeredOptions(options) {
  const lists = [...fromTemplate("file-facts").querySelectorAll("select")];
  writeOptions(lists, options);
  return readOptions(lists);
}

/** @param {HTMLSelectElement[]} lists */
function readOptions(lists) {
  return /** @type {Options} */ (Object.fromEntries(lists.map(({ name, value }) => [name, value])));
}

/**
 * @param {HTMLSelectElement[]} lists
 * @param {Options} options
 */
function writeOptions(lists, options) {
  for (const list of lists) list.value = options[/** @type {keyof Options} */ (list.name)];
}

/**
 * @param {Model} model
 * @returns {Record<string, string>}
 */
function factsOf({ report, gathered }) {
  if (!report?.description) return { Opened: [...(gathered?.files.keys() ?? [])].join(", ") };
  const { model, vocab_size, family } = report.description;
  return {
    "In use": report.read.join(", "),
    Model: `${model}, ${figure(vocab_size)} tokens`,
    Family: family ?? "none",
  };
}

/** @param {Model} model */
function notesOf(model) {
  const { report, options } = model;
  const isBare = (/** @type {string} */ format) => report?.description?.format === format;
  const notes = [
    standInNote(model),
    report?.mismatch && `${report.mismatch}. Are the files from the same model?`,
    isBare("merges") &&
      "These merges have no vocabulary JSON beside them, so the tokens are numbered as GPT-2 and " +
        "CLIP number theirs. For another model, such as RoBERTa, open its vocab.json too.",
    isBare("SentencePiece") &&
      !report?.description?.family &&
      "These are SentencePiece’s own ids. Many models change them: XLM-R’s are one higher. " +
        "Choose the model’s family, or add its config.json.",
    isBare("vocab.txt") &&
      !options.casing &&
      !report?.read.includes("tokenizer_config.json") &&
      "A vocab.txt does not say whether its model keeps capitals and accents, so its words decide. " +
        "To be sure, choose that under Letter case, or add its tokenizer_config.json.",
    ...model.notes,
  ];
  return notes.flatMap((note) => note || []);
}
