// The part of the card "Your files" that says what is in use, warns of what may be missing, and
// has the options for loading.

import { element, figure, find } from "./dom.js";
import { LINKS_HINT } from "./files.js";

/** @typedef {import("../worker/opening.js").Report} Report */
/** @typedef {{pattern: string, family: string, casing: string}} Options By the id of each list. */

/**
 * @typedef {object} Context
 * @property {string} folder
 * @property {string[]} unread Loose files that the tokenizer has no use for.
 * @property {string[]} closed Files that were open before the newest ones.
 * @property {string[]} missing Files that a link or a reload asked for, and that are not in use.
 */

const MOST_FOLDERS = 12;

export class FileFacts {
  #root;
  #chosen;

  /**
   * @param {HTMLElement} card
   * @param {(folder?: string) => void} chosen Called for an option, or with another folder's path.
   */
  constructor(card, chosen) {
    const template = /** @type {HTMLTemplateElement} */ (find("#file-facts"));
    this.#root = document.importNode(find(".file-facts", template.content), true);
    this.#chosen = chosen;
    this.#root.addEventListener("change", () => chosen());
    find(".retry", card).after(this.#root);
  }

  /** @returns {Options} */
  get options() {
    const entries = [...this.#root.querySelectorAll("select")].map(({ id, value }) => [id, value]);
    return Object.fromEntries(entries);
  }

  /** @param {Partial<Options>} options One that is missing is left to the files. */
  set options(options) {
    for (const select of this.#root.querySelectorAll("select")) {
      select.value = options[/** @type {keyof Options} */ (select.id)] ?? "";
    }
  }

  /** The chosen options, as `load` takes them. */
  get loadOptions() {
    const { pattern, family, casing } = this.options;
    return {
      pattern: pattern || undefined,
      family: family || undefined,
      doLowerCase: casing ? casing === "uncased" : undefined,
    };
  }

  hide() {
    this.#root.hidden = true;
  }

  /** Leaves only the options. */
  clear() {
    this.#root.hidden = false;
    for (const part of ["dl", ".notes", ".folders"]) find(part, this.#root).replaceChildren();
  }

  /**
   * @param {Report} report
   * @param {Context} context
   */
  show(report, context) {
    const facts = Object.entries(factsOf(report, context));
    const notes = notesOf(report, context, this.options);
    const others = report.folders.filter((path) => path !== context.folder);
    const buttons = others.slice(0, MOST_FOLDERS).map((path) => {
      const button = element("button", "", `Open ${path.replace(/^[^/]*\//, "")}/`);
      button.addEventListener("click", () => this.#chosen(path));
      return button;
    });
    find("dl", this.#root).replaceChildren(
      ...facts.flatMap(([name, fact]) => [element("dt", "", name), element("dd", "", fact)]),
    );
    find(".notes", this.#root).replaceChildren(...notes.map((note) => element("li", "", note)));
    find(".folders", this.#root).replaceChildren(...buttons);
  }
}

/**
 * @param {Report} report
 * @param {Context} context
 * @returns {Record<string, string>}
 */
function factsOf({ description, read, held }, { folder }) {
  if (!description) return folder ? {} : { Opened: held.join(", ") };
  const { model, vocab_size, family } = description;
  return {
    "In use": read.join(", "),
    Model: `${model}, ${figure(vocab_size)} tokens`,
    Family: family ?? "none",
  };
}

/**
 * @param {Report} report
 * @param {Context} context
 * @param {Options} options
 */
function notesOf(report, { folder, unread, closed, missing }, { casing }) {
  const { description, conflict, folders, read } = report;
  const isBare = (/** @type {string} */ format) => description?.format === format;
  const foundNothing = folder && !folders.includes(folder);
  const why = conflict ? `: ${conflict}` : ".";
  const notes = [
    isBare("merges") &&
      "These merges have no vocabulary JSON beside them, so the tokens are numbered as GPT-2 and " +
        "CLIP number theirs. For another model, such as RoBERTa, open its vocab.json too.",
    isBare("SentencePiece") &&
      !description?.family &&
      "These are SentencePiece’s own ids. Many models change them: XLM-R’s are one higher. " +
        "Choose the model’s family, or open its config.json too.",
    isBare("vocab.txt") &&
      !casing &&
      !read.includes("tokenizer_config.json") &&
      "A vocab.txt does not say whether its model keeps capitals and accents, so its words decide. " +
        "To be sure, choose that under Letter case, or open its tokenizer_config.json too.",
    description &&
      missing.length > 0 &&
      `Not in use, though this input was read with them before: ${missing.join(", ")}.`,
    unread.length > 0 && `Not read: ${unread.join(", ")}.`,
    closed.length > 0 && `Closed ${closed.join(", ")}${why}`,
    foundNothing && (folders.length > 0 ? "There is a tokenizer in a subfolder:" : LINKS_HINT),
  ];
  return notes.flatMap((note) => note || []);
}
