// Short messages at the foot of the window, and the copying that most of them report.

import { find } from "./dom.js";

/** @type {ReturnType<typeof setTimeout> | undefined} */
let timer;

/** @param {string} message */
export function notify(message) {
  find("#toast").textContent = message;
  clearTimeout(timer);
  timer = setTimeout(() => find("#toast").replaceChildren(), 4000);
}

/**
 * @param {string} text
 * @param {string} success
 */
export async function copy(text, success) {
  try {
    await navigator.clipboard.writeText(text);
    notify(success);
  } catch {
    notify("The browser does not let this page use the clipboard.");
  }
}
