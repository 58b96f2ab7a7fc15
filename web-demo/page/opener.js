// Opens files, folders and models on the hub. Each loads in a new worker, and joins the shelf only
// then, so a failure changes no model that is open.

import { moduleAsset } from "./assets.js";
import { Attempt } from "./attempt.js";
import {
  folderFiles,
  isCompanion,
  looseFiles,
  nameOfFiles,
  nameOfFolder,
  nameOnHub,
} from "./file-names.js";
import { LINKS_HINT } from "./files.js";
import { readAddress, writeAddress } from "./hub-address.js";
import { areHalves, isWorthKeeping, objection } from "./joining.js";
import { NO_OPTIONS } from "./link.js";
import { Model } from "./model.js";
import { hasFilesOf, resembles, standInNote } from "./recipes.js";

/** @typedef {import("./attempt.js").Offer} Offer */
/** @typedef {import("./model.js").Gathered} Gathered */

/**
 * @typedef {object} Origin
 * @property {string} name
 * @property {string} [hub]
 * @property {Model} [place] The missing model whose own button the user pressed.
 * @property {string[]} [given] The names of loose files.
 */

export class Opener {
  #shelf;
  #opened;

  /**
   * @param {import("./shelf.js").Shelf} shelf
   * @param {() => void} opened Called when a model has opened or changed.
   */
  constructor(shelf, opened) {
    this.#shelf = shelf;
    this.#opened = opened;
  }

  /**
   * @param {import("./files.js").Choice} choice
   * @param {Model} [place]
   */
  open(choice, place) {
    if ("tree" in choice) this.#openFolder(choice.tree, choice.folder, place);
    else this.#openLoose(choice.files, place);
  }

  /**
   * @param {string} typed
   * @param {Model} [place]
   */
  fetch(typed, place) {
    return run(new Attempt(`Fetching ${typed.trim()}`), async (attempt, module) => {
      const address = readAddress(typed);
      const found = await attempt.client.ask("gatherFromHub", { address, module });
      if (found.gathered) {
        const origin = { name: nameOnHub(address), hub: writeAddress(address), place };
        await this.#load(attempt, module, found.gathered, origin);
        return attempt.succeed();
      }
      /** @type {Offer[]} */
      const offers = found.others.map((file) => [
        file,
        () => this.fetch(writeAddress({ ...address, file }), place),
      ]);
      if (offers.length > 0) attempt.offer(`${found.refusal} Fetch the start of one:`, offers);
      else attempt.fail(found.refusal ?? "");
      return attempt.client.stop();
    });
  }

  /**
   * A file with the name of one of the model's takes its place.
   * @param {Model} model
   * @param {File[]} files
   */
  add(model, files) {
    return run(new Attempt(`Adding ${namesOf(files)}`), async (attempt, module) => {
      const reason = await this.#join(attempt, module, model, looseFiles(files));
      if (reason) attempt.fail(`${namesOf(files)} was not added to ${model.name}: ${reason}`);
      else attempt.succeed();
    });
  }

  /**
   * @param {File[]} given
   * @param {Model} [place]
   */
  #openLoose(given, place) {
    return run(new Attempt(`Opening ${namesOf(given)}`), async (attempt, module) => {
      const files = looseFiles(given);
      const names = [...files.keys()];
      const { gathered, refusal } = await attempt.client.ask("gatherLocal", {
        files,
        folder: "",
        module,
      });
      try {
        if (!gathered) throw new Error(refusal);
        const name = nameOfFiles([...gathered.files.keys()]);
        await this.#load(attempt, module, gathered, { name, place, given: names });
        attempt.succeed();
      } catch (error) {
        if (!names.every(isCompanion)) throw error;
        /** @type {Offer[]} */
        const offers = this.#shelf.own.map((it) => [
          `Add to ${it.name}`,
          () => this.add(it, given),
        ]);
        const cure = offers.length > 0 ? "Add it only to" : "Open it together with the files of";
        attempt.fail(
          `${namesOf(given)} holds no vocabulary. ${cure} the model that it came from.`,
          offers,
        );
      }
    });
  }

  /**
   * @param {Map<string, File[]>} tree
   * @param {string} folder
   * @param {Model} [place]
   * @param {boolean} [isOffered]
   */
  #openFolder(tree, folder, place, isOffered) {
    return run(new Attempt(`Opening ${folder}`, isOffered), async (attempt, module) => {
      const below = isOffered ? [] : [...tree].filter(([path]) => path !== folder);
      const subfolders = new Map(below.map(([path, files]) => [path, files.map((it) => it.name)]));
      const question = { files: folderFiles(tree, folder), folder, subfolders, module };
      const { gathered, refusal, code, others } = await attempt.client.ask("gatherLocal", question);
      /** @type {Offer[]} */
      const offers = others.map((path) => [
        `Open ${path.slice(folder.length + 1)}/`,
        () => this.#openFolder(tree, path, place, true),
      ]);
      if (gathered) {
        await this.#load(attempt, module, gathered, { name: nameOfFolder(folder), place });
      } else if (offers.length === 0) {
        throw new Error(code === "give_path" ? `${refusal}. ${LINKS_HINT}` : refusal);
      } else {
        attempt.client.stop();
      }
      const text = `${folder} has ${gathered ? "more" : "its"} tokenizers in subfolders:`;
      if (offers.length > 0) attempt.offer(text, offers);
      else attempt.succeed();
    });
  }

  /**
   * Puts the files on the shelf, or throws why they are of no use.
   * @param {Attempt} attempt
   * @param {WebAssembly.Module} module
   * @param {Gathered} gathered
   * @param {Origin} origin
   */
  async #load(attempt, module, gathered, { name, hub = "", place, given = [] }) {
    const files = [...gathered.files.keys()];
    const opened = { files, hub, fingerprint: gathered.fingerprint };
    const asker = place?.isMissing ? place : this.#askerOf(opened);
    const wanted = asker?.wanted;
    const isWanted = wanted && hasFilesOf(wanted, opened);
    const options = wanted && (isWanted || resembles(wanted, opened)) ? wanted.options : NO_OPTIONS;
    const report = await attempt.client.ask("open", { ...gathered, options, module });
    if (report.refusal && (files.every(isCompanion) || !isWorthKeeping(report))) {
      throw new Error(report.refusal);
    }
    // A folder is one model's for sure, and its card only warns.
    if (report.mismatch && !gathered.folder) {
      throw new Error(`${report.mismatch}; if the files are from one model, open their folder`);
    }

    const notes = notRead(given, gathered);
    const half = given.length > 0 && this.#otherHalf(report, files);
    if (half) {
      const conflict = await this.#join(attempt, module, half, gathered.files);
      if (!conflict) return;
      notes.push(`Not joined with ${half.name}: ${conflict}`);
      // Its worker now holds the two halves that do not go together.
      attempt.client.stop();
    }
    const model = new Model(isWanted && wanted.fingerprint ? wanted.name : name);
    Object.assign(model, { hub, options, wanted });
    model.adopt({ gathered, report, client: attempt.client, notes });
    this.#shelf.add(model, asker);
    this.#opened();
  }

  /**
   * Adds files to a model, or returns why it did not.
   * @param {Attempt} attempt
   * @param {WebAssembly.Module} module
   * @param {Model} model
   * @param {Map<string, Blob>} added
   */
  async #join({ client }, module, model, added) {
    const [old, options] = [/** @type {Gathered} */ (model.gathered), model.options];
    const question = { files: new Map([...old.files, ...added]), folder: old.folder, module };
    const { gathered, refusal } = await client.ask("gatherLocal", question);
    if (!gathered) return refusal;
    const report = await client.ask("open", { ...gathered, options, module });
    const reason = objection(model.report, report, [...added.keys()]);
    if (reason) return reason;
    if (!this.#shelf.models.includes(model)) return "that model has been closed";
    if (model.gathered !== old || model.options !== options) return "it has changed meanwhile";
    model.adopt({ gathered, report, client, notes: notRead([...added.keys()], gathered) });
    this.#shelf.show(model);
    this.#opened();
    return undefined;
  }

  /**
   * The model of a link that these files were opened for. If only one that is in view is missing,
   * any files are meant for that.
   * @param {import("./recipes.js").Files} opened
   */
  #askerOf(opened) {
    const { models, shown } = this.#shelf;
    const asking = models.filter((model) => model.isMissing || standInNote(model));
    const missing = shown.filter(({ isMissing }) => isMissing);
    return (
      asking.find(({ wanted }) => wanted && hasFilesOf(wanted, opened)) ??
      missing.find(({ hub }) => hub && hub === opened.hub) ??
      (missing.length === 1 ? missing[0] : undefined)
    );
  }

  /**
   * A model in view that lacks what these files are.
   * @param {import("./joining.js").Report} report
   * @param {string[]} names
   */
  #otherHalf(report, names) {
    return this.#shelf.shown.findLast(
      ({ gathered, report: other }) =>
        gathered?.folder === "" &&
        areHalves(report, other) &&
        !names.some((name) => gathered.files.has(name)),
    );
  }
}

/**
 * @param {Attempt} attempt
 * @param {(attempt: Attempt, module: WebAssembly.Module) => Promise<void>} steps
 */
async function run(attempt, steps) {
  try {
    const { module } = await moduleAsset("isotok.wasm");
    if (!attempt.isCancelled) await steps(attempt, module);
  } catch (error) {
    attempt.fail(/** @type {Error} */ (error).message);
  }
}

/**
 * @param {string[]} given
 * @param {Gathered} gathered
 */
function notRead(given, { files }) {
  const unread = given.filter((name) => !files.has(name));
  return unread.length > 0 ? [`Not read: ${unread.join(", ")}.`] : [];
}

/** @param {File[]} files */
function namesOf(files) {
  return files.length > 3 ? `${files.length} files` : files.map(({ name }) => name).join(", ");
}
