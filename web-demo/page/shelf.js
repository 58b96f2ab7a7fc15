// The open models, and which of them the page shows.

import { BUILT_IN } from "./catalog.js";
import { element, find, showChildren } from "./dom.js";
import { offeredOptions } from "./file-facts.js";
import { Model } from "./model.js";
import { notify } from "./notices.js";

export class Shelf {
  /** @type {Model[]} */
  models = BUILT_IN.map(Model.builtIn);
  #current = this.models[0];
  /** OpenAI's later encodings are large, so they join once they have been chosen. */
  #compared = new Set(this.models.slice(0, 2));
  /** @type {WeakMap<Model, HTMLLabelElement>} */
  #chips = new WeakMap();
  /** @type {HTMLInputElement} */
  #compare = find("#compare");
  #changed;

  /** @param {() => void} changed Called when the user has changed what is shown. */
  constructor(changed) {
    this.#changed = changed;
    this.#compare.addEventListener("change", () => {
      if (this.isComparing) this.#compared.add(this.#current);
      changed();
    });
  }

  get isComparing() {
    return this.#compare.checked;
  }

  get shown() {
    return this.isComparing ? this.models.filter((it) => this.#compared.has(it)) : [this.#current];
  }

  /** The user's own, whose files are open. */
  get own() {
    return this.models.filter(({ gathered }) => gathered);
  }

  /** @returns {import("./link.js").View} */
  get view() {
    return { isComparing: this.isComparing, models: this.shown.map(({ recipe }) => recipe) };
  }

  /** Shows the models of a link. Those that are not open wait in their places. */
  set view({ isComparing, models }) {
    this.models = this.models.filter(({ isMissing }) => !isMissing);
    const found = models.flatMap((recipe) => this.#modelOf(recipe) ?? []);
    if (found.length < models.length) {
      const instead = found.length > 0 ? "" : ` It shows ${this.models[0].name}.`;
      notify(`This link is for a tokenizer that the page does not have.${instead}`);
    }
    this.#compare.checked = isComparing;
    if (isComparing) this.#compared = new Set(found);
    this.show(found[0] ?? this.models[0]);
  }

  /** @param {string} view A built-in model's key, or "compare". */
  showExample(view) {
    this.#compare.checked = view === "compare";
    this.show(this.models.find(({ builtIn }) => builtIn?.key === view) ?? this.#current);
  }

  /** @param {Model} model */
  show(model) {
    this.#current = model;
    this.#compared.add(model);
  }

  /**
   * @param {Model} model
   * @param {Model} [asker] The model that has waited for it, or that has stood in for it.
   */
  add(model, asker) {
    const { name, gathered, options } = model;
    const isSame = (/** @type {Model} */ other) =>
      other.name === name &&
      other.gathered?.fingerprint === gathered?.fingerprint &&
      areSame(other.options, options);
    // Opening a model again makes no second one.
    const old = asker?.isMissing ? asker : gathered?.fingerprint && this.own.find(isSame);
    const place = old ? this.models.indexOf(old) : -1;
    if (place >= 0) this.#release(this.models.splice(place, 1, model)[0]);
    else this.models.push(model);
    if (asker?.gathered) asker.wanted = undefined;
    this.rename(model, name);
    this.show(model);
  }

  /**
   * A name that is taken gets a number.
   * @param {Model} model
   * @param {string} name
   */
  rename(model, name) {
    const taken = this.models.filter((other) => other !== model).map((other) => other.name);
    model.name = name;
    for (let number = 2; taken.includes(model.name); number++) model.name = `${name} (${number})`;
  }

  /** @param {Model} model */
  close(model) {
    this.models = this.models.filter((other) => other !== model);
    this.#release(model);
    // Showing a built-in model that was never chosen would download it.
    const [next = this.models[0]] = this.models.filter((it) => this.#compared.has(it)).slice(-1);
    if (this.#current === model) this.#current = next;
    this.#changed();
    this.#chips.get(this.#current)?.control?.focus({ preventScroll: true });
  }

  /** One model is chosen with radio buttons, and those to compare with checkboxes. */
  draw() {
    const { shown, isComparing } = this;
    const chips = this.models.map((model) => {
      const chip = this.#chips.get(model) ?? this.#chip(model);
      const input = /** @type {HTMLInputElement} */ (chip.control);
      input.type = isComparing ? "checkbox" : "radio";
      input.checked = shown.includes(model);
      find("span", chip).textContent = chip.title = model.name;
      chip.classList.toggle("missing", model.isMissing);
      return chip;
    });
    showChildren(find("#models"), chips);
  }

  /** @param {Model} model One that has left the shelf. */
  #release(model) {
    this.#compared.delete(model);
    model.close();
  }

  /** @param {Model} model */
  #chip(model) {
    const input = Object.assign(element("input", ""), { name: "model" });
    input.addEventListener("change", () => {
      if (input.checked) this.show(model);
      else this.#compared.delete(model);
      this.#changed();
    });
    const chip = element("label", "", input, element("span", ""));
    this.#chips.set(model, chip);
    return chip;
  }

  /** @param {string | import("./link.js").Recipe} named By a link. */
  #modelOf(named) {
    if (typeof named === "string") return this.models.find((it) => it.builtIn?.key === named);
    const recipe = { ...named, options: offeredOptions(named.options) };
    // Many models have files of the same names, so only a fingerprint or the hub can vouch for one.
    const twins = this.own.filter(({ gathered, hub }) =>
      recipe.fingerprint ? gathered?.fingerprint === recipe.fingerprint : hub && hub === recipe.hub,
    );
    const same = twins.filter(({ options }) => areSame(options, recipe.options));
    if (same.length > 0) return same.find(({ name }) => name === recipe.name) ?? same[0];
    const model = Model.missing(recipe);
    // Files that are open with other options serve this model too.
    Object.assign(model, { gathered: twins[0]?.gathered, options: recipe.options });
    this.add(model);
    return model;
  }
}

/**
 * @param {import("./link.js").Options} one
 * @param {import("./link.js").Options} other
 */
function areSame(one, other) {
  return JSON.stringify(one) === JSON.stringify(other);
}
