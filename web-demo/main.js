// Connects the controls to the panels.

import { EXAMPLES, MODELS } from "./page/catalog.js";
import { Client } from "./page/client.js";
import { element, find } from "./page/dom.js";
import { Editor } from "./page/editor.js";
import { takeFiles } from "./page/files.js";
import { History } from "./page/history.js";
import { HubField } from "./page/hub.js";
import { fromFragment, toFragment } from "./page/link.js";
import { copy, notify } from "./page/notices.js";
import { OwnFiles } from "./page/own-files.js";
import { Panel } from "./page/panel.js";
import { keepOverReload, keptState } from "./page/reload.js";
import { Segments } from "./page/segments.js";

/** @typedef {import("./page/link.js").State} State */

const LONGEST_LINK = 100_000;
const MODES = {
  encode: { label: "Text", placeholder: "Type or paste any text" },
  decode: { label: "Ids", placeholder: "Paste ids: 320 1125, a list, a tensor or a printed batch" },
  chat: { label: "Messages", placeholder: "user: Hello\nassistant: Hi\n\nOr paste them as JSON" },
};

const client = new Client();
const own = new OwnFiles(edited);
const hub = new HubField((name, files) => {
  own.open({ folder: name, tree: new Map([[name, files]]) }, name);
  showOwnFiles();
}, refuseOwnFiles);
/** @type {Panel[]} */
const panels = [];
const views = new Segments("#views", { compare: "Compare" }, edited);
const modes = new Segments("#modes", { encode: "Encode", decode: "Decode", chat: "Chat" }, () => {
  // Only the user's own files can have a chat template.
  if (currentMode() === "chat" && panels.includes(own.panel)) views.value = own.panel.key;
  showMode();
  edited();
});
const editor = new Editor(edited);
/** Each direction has its own text, so that switching loses nothing. */
const drafts = { encode: new History(), decode: new History(), chat: new History() };

/** @param {string} name */
function checkbox(name) {
  return /** @type {HTMLInputElement} */ (find(`#${name}`));
}

function currentMode() {
  return /** @type {State["mode"]} */ (modes.value);
}

/** @param {Panel} panel */
function isShown(panel) {
  return panels.includes(panel) && [panel.key, "compare"].includes(views.value);
}

/** @returns {State} */
function currentState() {
  return {
    view: views.value,
    mode: currentMode(),
    input: editor.value,
    addSpecial: checkbox("add-special").checked,
    parseSpecial: checkbox("parse-special").checked,
    skipSpecial: checkbox("skip-special").checked,
    addPrompt: checkbox("add-prompt").checked,
    own: isShown(own.panel) ? own.recipe : undefined,
  };
}

/** @param {Panel} panel */
function addPanel(panel) {
  if (panels.includes(panel)) return;
  panels.push(panel);
  find("#panels").append(panel.root);
  find("#glances").append(panel.glance);
  views.addBeforeLast(panel.key, panel.label);
}

function refresh() {
  const state = currentState();
  find(".workspace").classList.toggle("comparing", state.view === "compare");
  for (const panel of panels) {
    panel.root.hidden = panel.glance.hidden = !isShown(panel);
    if (isShown(panel)) panel.update(state);
  }
}

function edited() {
  // The link in the address bar no longer says what the page shows.
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
  refresh();
}

function showMode() {
  const mode = currentMode();
  editor.edit(drafts[mode]);
  find("#input").setAttribute("placeholder", MODES[mode].placeholder);
  find("#input-label").textContent = MODES[mode].label;
  for (const label of find("#options").querySelectorAll("label")) {
    label.hidden = !label.dataset.mode?.includes(mode);
  }
  find("#examples").replaceChildren(...EXAMPLES[mode].map(exampleButton));
}

/** @param {import("./page/catalog.js").Example} example */
function exampleButton({ label, input, view }) {
  const button = element("button", "", label);
  button.addEventListener("click", () => {
    // An example of text suits any tokenizer, so it leaves the user's own in view.
    const staysOwn = currentMode() === "encode" && isShown(own.panel);
    if (view && !staysOwn) views.value = view;
    editor.replace(input);
    edited();
  });
  return button;
}

function showOwnFiles() {
  addPanel(own.panel);
  if (views.value !== "compare") views.value = own.panel.key;
  edited();
}

/** @param {string} reason */
function refuseOwnFiles(reason) {
  own.refuse(reason);
  showOwnFiles();
}

/** @param {State} state */
function restore(state) {
  if (state.own) {
    addPanel(own.panel);
    own.askFor(state.own);
    hub.cancel();
    hub.name = state.own.hub ?? "";
  }
  views.value = state.view;
  if (state.view && state.view !== views.value) {
    notify(
      `This link is for a tokenizer that the page does not have. It shows ${panels[0].label}.`,
    );
  }
  modes.value = state.mode;
  showMode();
  editor.replace(state.input);
  checkbox("add-special").checked = state.addSpecial;
  checkbox("parse-special").checked = state.parseSpecial;
  checkbox("skip-special").checked = state.skipSpecial;
  checkbox("add-prompt").checked = state.addPrompt;
  refresh();
}

function start() {
  const kept = keptState();
  const state = fromFragment(location.hash || (kept?.fragment ?? ""));
  const inputs = kept?.inputs ?? {
    encode: location.hash ? "" : EXAMPLES.encode[0].input,
    chat: location.hash && state.mode === "chat" ? "" : EXAMPLES.chat[0].input,
  };
  if (!location.hash) state.input = inputs[state.mode] ?? "";
  for (const [mode, draft] of Object.entries(drafts)) {
    // A link's input takes the place of a kept one, which undo brings back.
    const text = inputs[mode] || (mode === state.mode ? state.input : "");
    draft.current = { text, start: 0, end: 0 };
  }
  restore(state);
  keepOverReload(() => ({
    fragment: toFragment({ ...currentState(), input: "" }),
    inputs: Object.fromEntries(Object.entries(drafts).map(([mode, it]) => [mode, it.current.text])),
  }));
}

function share() {
  const state = currentState();
  const fragment = toFragment(state);
  if (fragment.length > LONGEST_LINK) {
    notify("This input is too long for a link.");
    return;
  }
  history.replaceState(null, "", fragment);
  const caveat = state.own ? " and the names of your files, but not the files" : "";
  copy(location.href, `Copied a link that holds your input${caveat}.`);
}

for (const model of MODELS) {
  const panel = new Panel(model, client);
  panel.setModel(model);
  addPanel(panel);
}
find("#starting").remove();
find("#options").addEventListener("change", edited);
find("#clear").addEventListener("click", () => {
  editor.replace("");
  find("#input").focus();
  edited();
});
find("#share").addEventListener("click", share);
takeFiles((choice) => {
  hub.cancel();
  own.open(choice);
  showOwnFiles();
}, refuseOwnFiles);
addEventListener("hashchange", () => location.hash && restore(fromFragment(location.hash)));

start();
find("#digest").textContent = await client.ask("digest").catch(() => "unavailable");
