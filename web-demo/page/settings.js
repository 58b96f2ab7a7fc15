// The checkboxes and fields under the input.

import { find } from "./dom.js";
import { SWITCHES, TEXTS } from "./link.js";

/** @typedef {import("./link.js").Settings} Settings */

/** A chat either starts a new message or goes on with its last. */
const ENDINGS = [SWITCHES.addPrompt, SWITCHES.continueFinal];

/** @param {string} id */
function control(id) {
  return /** @type {HTMLInputElement} */ (find(`#${id}`));
}

/** @param {() => void} changed */
export function watchSettings(changed) {
  find("#options").addEventListener("input", ({ target }) => {
    const { id, checked } = /** @type {HTMLInputElement} */ (target);
    if (checked && ENDINGS.includes(id)) {
      for (const other of ENDINGS) control(other).checked = other === id;
    }
    changed();
  });
}

/** @returns {Settings} */
export function readSettings() {
  return Object.fromEntries([
    ...Object.entries(SWITCHES).map(([name, id]) => [name, control(id).checked]),
    ...Object.entries(TEXTS).map(([name, id]) => [name, control(id).value]),
  ]);
}

/** @param {Settings} settings */
export function writeSettings(settings) {
  const values = /** @type {Record<string, any>} */ (settings);
  for (const [name, id] of Object.entries(SWITCHES)) control(id).checked = values[name];
  for (const [name, id] of Object.entries(TEXTS)) control(id).value = values[name];
  // What changes the ids must not be out of sight.
  find("#options details").toggleAttribute(
    "open",
    Boolean(settings.variables || settings.template),
  );
}

/** @param {import("./link.js").Mode} mode */
export function showSettingsOf(mode) {
  for (const part of find("#options").querySelectorAll("[data-mode]")) {
    part.toggleAttribute("hidden", !part.getAttribute("data-mode")?.includes(mode));
  }
}
