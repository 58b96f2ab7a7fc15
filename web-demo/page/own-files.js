// The tokenizer "Your files": which files are open, with which options.

import { TEMPLATE_FOLDER } from "../../js/src/runtime/protocol.js";
import { Client } from "./client.js";
import { FileFacts } from "./file-facts.js";
import { Panel } from "./panel.js";

/** @typedef {import("./link.js").Recipe} Recipe */

const NAME = { key: "own", label: "Your files" };

export class OwnFiles {
  // In a worker of its own, a stranger's file can hold up no other tokenizer.
  #client = new Client();
  panel = new Panel(NAME, this.#client);
  #facts;
  /** @type {File[][]} */
  #steps = [];
  #folder = "";
  /** The model's name, if the files came from the hub. */
  #hub = "";
  /**
   * The open folder and its subfolders, by path.
   * @type {Map<string, File[]>}
   */
  #tree = new Map();
  /**
   * The names of the loose files that were open before the newest ones.
   * @type {string[]}
   */
  #earlier = [];
  /** @type {import("../worker/opening.js").Report | undefined} */
  #report;
  /**
   * What a link asked for, until those files or others are open.
   * @type {Recipe | undefined}
   */
  #wanted;

  /** @param {() => void} changed Called when a control of the card has changed the tokenizer. */
  constructor(changed) {
    this.#facts = new FileFacts(this.panel.root, (subfolder) => {
      if (subfolder) this.#enter(subfolder);
      this.#load();
      changed();
    });
    this.panel.onReport = (report) => {
      if (!report || this.#report) return;
      this.#report = report;
      const closed = this.#earlier.filter((name) => !report.held.includes(name));
      const missing = this.#wanted?.files.filter((name) => !report.read.includes(name)) ?? [];
      if (missing.length === 0) this.#wanted = undefined;
      const newest = this.#folder ? [] : namesOf(this.#steps.at(-1) ?? []);
      const unread = newest.filter((name) => !report.held.includes(name));
      this.#facts.show(report, { folder: this.#folder, unread, closed, missing });
    };
  }

  /** @returns {Recipe} */
  get recipe() {
    const files = this.#report?.read ?? this.#wanted?.files ?? [];
    return {
      files,
      hub: this.#steps.length > 0 ? this.#hub : this.#wanted?.hub,
      ...this.#facts.options,
    };
  }

  /** @param {import("./files.js").Choice} choice */
  open(choice, hub = "") {
    this.#hub = hub;
    const earlier = this.#looseSteps();
    this.#earlier = [];
    this.#tree = "tree" in choice ? choice.tree : new Map();
    if ("tree" in choice) {
      this.#enter(choice.folder);
    } else {
      const names = namesOf(choice.files);
      this.#earlier = namesOf(earlier.flat()).filter((name) => !names.includes(name));
      // A second file of one name is from another model, which must not be mixed with the first.
      const isAnother = earlier.flat().some(({ name }) => names.includes(name));
      this.#steps = isAnother ? [choice.files] : [...earlier, choice.files];
      this.#folder = "";
    }
    const offered = "tree" in choice ? [...choice.tree.values()].flat() : choice.files;
    if (!offered.some(({ name }) => this.#wanted?.files.includes(name))) this.#wanted = undefined;
    this.#facts.options = this.#wanted ?? {};
    this.#load();
  }

  /**
   * Closes all files, so that their ids are not taken for those of files that were not opened.
   * @param {string} reason
   */
  refuse(reason) {
    this.#steps = [];
    this.#hub = "";
    this.#report = undefined;
    this.#client.stop("The files were closed.");
    this.#facts.hide();
    this.panel.refuse(reason);
  }

  /**
   * For a link or a reload, which bring back all but the files.
   * @param {Recipe} recipe
   */
  askFor(recipe) {
    const names = recipe.files.length > 0 ? recipe.files.join(", ") : "them";
    this.refuse(
      recipe.hub
        ? `This input was read with ${recipe.hub}, from the hub. Press Fetch to see its tokens.`
        : "This input was read with a tokenizer’s own files, which neither a link nor a reload " +
            `keeps. Open ${names} to see its tokens.`,
    );
    this.#wanted = recipe;
    this.#facts.options = recipe;
  }

  /** The loose files that are still open. */
  #looseSteps() {
    // A file that overran the worker must not hold up the next ones.
    if (this.#folder || this.panel.hasFailed) return [];
    const held = this.#report?.held;
    if (!held) return this.#steps;
    return [this.#steps.flat().filter(({ name }) => held.includes(name))];
  }

  /** @param {string} folder */
  #enter(folder) {
    this.#folder = folder;
    const templates = (this.#tree.get(`${folder}/${TEMPLATE_FOLDER}`) ?? []).map(
      (file) => new File([file], `${TEMPLATE_FOLDER}/${file.name}`),
    );
    this.#steps = [[...(this.#tree.get(folder) ?? []), ...templates]];
  }

  #load() {
    const source = {
      steps: this.#steps,
      folder: this.#folder,
      folders: new Map([...this.#tree].map(([path, files]) => [path, namesOf(files)])),
      options: this.#facts.loadOptions,
    };
    this.#report = undefined;
    this.#client.stop("The vocabulary was replaced.");
    this.#facts.clear();
    this.panel.setModel({ ...NAME, about: this.#folder, source });
  }
}

/** @param {File[]} files */
function namesOf(files) {
  return files.map(({ name }) => name);
}
