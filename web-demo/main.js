// Connects the controls to the models, and the models to their cards.

import { moduleAsset } from "./page/assets.js";
import { Attempt } from "./page/attempt.js";
import { EXAMPLES } from "./page/catalog.js";
import { drawComparison } from "./page/comparison.js";
import { button, find, showChildren } from "./page/dom.js";
import { Editor } from "./page/editor.js";
import { takeFiles } from "./page/files.js";
import { fromFragment, toFragment } from "./page/link.js";
import { copy, notify } from "./page/notices.js";
import { Opener } from "./page/opener.js";
import { Panel } from "./page/panel.js";
import { Segments } from "./page/segments.js";
import { readSettings, showSettingsOf, watchSettings, writeSettings } from "./page/settings.js";
import { Shelf } from "./page/shelf.js";
import { showFragment, Visits } from "./page/visits.js";

/** @typedef {import("./page/link.js").State} State */
/** @typedef {import("./page/model.js").Model} Model */
/** @typedef {import("./page/visits.js").Visit} Visit */

const LONGEST_LINK = 100_000;

const shelf = new Shelf(edited);
const opener = new Opener(shelf, () => {
  showOpeningControls(false);
  edited();
});
const editor = new Editor(edited);
const modes = new Segments("#modes", { encode: "Encode", decode: "Decode", chat: "Chat" }, () => {
  // Only the user's own models can have a chat template.
  const own = shelf.own.at(-1);
  if (currentMode() === "chat" && own && shelf.shown.every((it) => it.builtIn)) shelf.show(own);
  showMode();
  edited();
});
/** @type {HTMLInputElement} */
const hubName = find("#hub-name");
/** @type {WeakMap<Model, Panel>} */
const panels = new WeakMap();

function currentMode() {
  return /** @type {State["mode"]} */ (modes.value);
}

function currentRequest() {
  return { ...readSettings(), mode: currentMode(), input: editor.value };
}

/** @param {Model} model */
function panelOf(model) {
  const known = panels.get(model);
  if (known) return known;
  const panel = new Panel(model, shelf, opener, edited);
  panels.set(model, panel);
  model.addEventListener("change", () => {
    panel.draw();
    if (shelf.isComparing) drawComparison(shelf.shown);
  });
  return panel;
}

function refresh() {
  const { shown, isComparing } = shelf;
  const request = currentRequest();
  // For a model that can have no chat template, a row of the table says enough.
  const carded = shown.filter((it) => !(isComparing && request.mode === "chat" && it.builtIn));
  shelf.draw();
  find(".workspace").classList.toggle("comparing", isComparing);
  find("#comparison").hidden = !isComparing;
  showChildren(
    find("#panels"),
    carded.map((model) => panelOf(model).root),
  );
  showChildren(
    find("#glances"),
    carded.map((model) => panelOf(model).glance),
  );
  for (const model of shown) {
    panelOf(model).draw();
    model.update(request);
  }
  if (isComparing) drawComparison(shown);
}

function edited() {
  // The link in the address bar no longer says what the page shows.
  if (location.hash) showFragment("");
  refresh();
}

function showMode() {
  const mode = currentMode();
  editor.mode = mode;
  showSettingsOf(mode);
  find("#examples").replaceChildren(...EXAMPLES[mode].map(exampleButton));
}

/** @param {import("./page/catalog.js").Example} example */
function exampleButton({ label, input, view }) {
  return button(label, () => {
    // An example of text suits any tokenizer, so it leaves the user's own choice in view.
    const isChosen = shelf.isComparing || !shelf.shown[0].builtIn;
    if (view && !(currentMode() === "encode" && isChosen)) shelf.showExample(view);
    editor.replace(input);
    edited();
  });
}

/**
 * On a narrow screen they fold away, so that the input comes first.
 * @param {boolean} isShown
 */
function showOpeningControls(isShown) {
  find("#add-model").ariaExpanded = String(isShown);
  find("#opening").classList.toggle("unfolded", isShown);
}

/** @param {State} state */
function restore(state) {
  shelf.view = state;
  hubName.value = shelf.shown.find((it) => it.isMissing && it.hub)?.hub ?? hubName.value;
  writeSettings(state);
  modes.value = state.mode;
  showMode();
  refresh();
}

/** @param {Visit} [visit] What the page showed at this entry of the history before. */
function arrive(visit) {
  const state = fromFragment(visit?.fragment ?? location.hash);
  editor.fill(visit?.inputs ?? (location.hash ? { [state.mode]: state.input } : {}), "replace");
  restore(state);
}

/** @param {Visit} [earlier] */
function start(earlier) {
  const examples = {
    encode: location.hash ? "" : EXAMPLES.encode[0].input,
    chat: EXAMPLES.chat[0].input,
  };
  editor.fill(earlier?.inputs ?? examples, "start");
  if (!location.hash) return restore(fromFragment(earlier?.fragment ?? ""));
  // A link's input takes the place of a kept one, which undo brings back.
  const state = fromFragment(location.hash);
  editor.fill({ [state.mode]: state.input }, earlier?.inputs[state.mode] ? "replace" : "start");
  return restore(state);
}

function share() {
  const fragment = toFragment({ ...currentRequest(), ...shelf.view });
  if (fragment.length > LONGEST_LINK) {
    notify("This input is too long for a link.");
    return;
  }
  showFragment(fragment);
  const hasFiles = shelf.shown.some(({ builtIn }) => !builtIn);
  const caveat = hasFiles ? " and the names of your models, but not their files" : "";
  copy(location.href, `Copied a link that holds your input${caveat}.`);
}

find("#starting").remove();
find("#share").addEventListener("click", share);
find("#add-model").addEventListener("click", () =>
  showOpeningControls(find("#add-model").ariaExpanded !== "true"),
);
// Only a press of Fetch contacts the hub, and a link never does.
find("#hub").addEventListener("submit", (event) => {
  event.preventDefault();
  opener.fetch(hubName.value);
});
watchSettings(edited);
takeFiles(
  (choice) => opener.open(choice),
  (reason) => new Attempt("Opening a folder").fail(reason),
);
const visits = new Visits(
  () => ({
    fragment: toFragment({ ...currentRequest(), ...shelf.view, input: "" }),
    inputs: editor.inputs,
  }),
  arrive,
);
start(visits.earlier);

const core = await moduleAsset("isotok.wasm").catch(() => undefined);
find("#digest").textContent = core?.digest || "unavailable";
