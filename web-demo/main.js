// Connects the controls to the panels.

import { EXAMPLES, MODELS, ownModel } from "./page/catalog.js";
import { Client } from "./page/client.js";
import { element, find } from "./page/dom.js";
import { Editor } from "./page/editor.js";
import { takeFiles } from "./page/files.js";
import { fromFragment, toFragment } from "./page/link.js";
import { copy, notify } from "./page/notices.js";
import { Panel } from "./page/panel.js";

/** @typedef {import("./page/link.js").State} State */

const LONGEST_LINK = 100_000;
const MODES = {
  encode: { label: "Text", placeholder: "Type or paste any text" },
  decode: { label: "Ids", placeholder: "Paste ids, such as [320, 1125] or 320 1125" },
};

const client = new Client();
const panels = MODELS.map((model) => new Panel(model, client));
/** @type {import("./page/files.js").Choice} */
let own = { files: [], folder: "" };
// In a worker of its own, a stranger's file can hold up no other tokenizer.
const ownPanel = new Panel(ownModel(own, {}), new Client());
/** @type {HTMLSelectElement} */
const pattern = find("#pattern");
/** @type {HTMLSelectElement} */
const family = find("#family");
const editor = new Editor(edited);
/** @type {HTMLInputElement} */
const addSpecial = find("#add-special");
/** @type {HTMLInputElement} */
const parseSpecial = find("#parse-special");
/** What the box held in each direction, so that switching loses nothing. */
const drafts = { encode: "", decode: "" };
/** @type {State["mode"]} */
let mode = "encode";

/**
 * @param {string} selector
 * @param {[value: string, label: string][]} choices
 */
function offer(selector, choices) {
  for (const [value, label] of choices) {
    const radio = Object.assign(element("input", ""), { type: "radio", name: selector, value });
    find(selector).append(element("label", "", radio, label));
  }
}

/**
 * Checks the radio button with a value, or else the first.
 * @param {string} selector
 * @param {string} value
 */
function choose(selector, value) {
  const radios = [...find(selector).querySelectorAll("input")];
  const chosen = radios.find((radio) => radio.value === value) ?? radios[0];
  for (const radio of radios) radio.checked = radio === chosen;
}

/** @returns {State} */
function currentState() {
  return {
    view: /** @type {HTMLInputElement} */ (find("#views :checked")).value,
    mode,
    input: editor.value,
    addSpecial: addSpecial.checked,
    parseSpecial: parseSpecial.checked,
  };
}

function refresh() {
  const state = currentState();
  find(".workspace").classList.toggle("comparing", state.view === "compare");
  for (const panel of panels) {
    panel.root.hidden = state.view !== "compare" && state.view !== panel.model.key;
    if (!panel.root.hidden) panel.update(state);
  }
}

function edited() {
  // The link in the address bar no longer says what the page shows.
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
  refresh();
}

/** @param {State["mode"]} next */
function switchMode(next) {
  drafts[mode] = editor.value;
  mode = next;
  editor.value = drafts[mode];
  editor.box.placeholder = MODES[mode].placeholder;
  choose("#modes", mode);
  find("#input-label").textContent = MODES[mode].label;
  find("#options").hidden = mode === "decode";
  find("#examples").replaceChildren(...EXAMPLES[mode].map(exampleButton));
}

/** @param {import("./page/catalog.js").Example} example */
function exampleButton({ label, input, view }) {
  const button = element("button", "", label);
  button.addEventListener("click", () => {
    if (view) choose("#views", view);
    editor.value = input;
    edited();
  });
  return button;
}

/** @param {import("./page/files.js").Choice} choice */
function openFiles(choice) {
  const { key, label } = ownPanel.model;
  if (!panels.includes(ownPanel)) {
    panels.push(ownPanel);
    find("#panels").append(ownPanel.root);
    const compare = find("#views > :last-child");
    offer("#views", [[key, label]]);
    find("#views").append(compare);
    find("#pattern-choice").hidden = false;
    find("#family-choice").hidden = false;
  }
  own = choice;
  ownPanel.replaceModel(ownModel(own, { pattern: pattern.value, family: family.value }));
  if (currentState().view !== "compare") choose("#views", key);
  edited();
}

function openLink() {
  const state = fromFragment(location.hash);
  choose("#views", state.view);
  switchMode(state.mode);
  editor.value = location.hash ? state.input : (EXAMPLES.encode[0]?.input ?? "");
  addSpecial.checked = state.addSpecial;
  parseSpecial.checked = state.parseSpecial;
  refresh();
}

function share() {
  const fragment = toFragment(currentState());
  if (fragment.length > LONGEST_LINK) {
    notify("This input is too long for a link.");
    return;
  }
  history.replaceState(null, "", fragment);
  const caveat = own.files.length > 0 ? ", but not your files" : "";
  copy(location.href, `Copied a link that holds your input${caveat}.`);
}

offer("#views", [
  ...MODELS.map(({ key, label }) => /** @type {[string, string]} */ ([key, label])),
  ["compare", "Compare"],
]);
offer("#modes", [
  ["encode", "Encode"],
  ["decode", "Decode"],
]);
find("#panels").append(...panels.map((panel) => panel.root));
find("#views").addEventListener("change", edited);
find("#options").addEventListener("change", edited);
find("#modes").addEventListener("change", () => {
  switchMode(mode === "encode" ? "decode" : "encode");
  edited();
});
find("#clear").addEventListener("click", () => {
  editor.value = "";
  editor.box.focus();
  edited();
});
find("#share").addEventListener("click", share);
pattern.addEventListener("change", () => openFiles(own));
family.addEventListener("change", () => openFiles(own));
takeFiles((choice) => {
  pattern.value = "";
  family.value = "";
  openFiles(choice);
});
addEventListener("hashchange", openLink);

openLink();
find("#digest").textContent = await client.ask("digest").catch(() => "unavailable");
