// Short messages at the foot of the window, and the copying that most of them report.

import { find } from "./dom.js";

/** @type {ReturnType<typeof setTimeout> | undefined} */
let timer;

/** @param {string} message */
export function notify(message) {
  find("#toast").textContent = message;
  clearTimeout(timer);
  timer = setTimeout(() => find("#toast").replaceChildren(), Math.max(4000, 70 * message.length));
}

/**
 * Browsers allow copying only just after a click, so a text that is not ready goes as a promise.
 * @param {Promise<string | undefined> | string} text Undefined if there turns out to be none.
 * @param {string} success
 */
export async function copy(text, success) {
  const blob = Promise.resolve(text).then((ready) => {
    if (ready === undefined) throw new Error("no text");
    return new Blob([ready], { type: "text/plain" });
  });
  try {
    await Promise.all([blob, write(blob)]);
    notify(success);
  } catch {
    const isEmpty = (await text) === undefined;
    notify(
      isEmpty
        ? "There is nothing to copy."
        : "The browser does not let this page use the clipboard.",
    );
  }
}

/** @param {Promise<Blob>} blob */
async function write(blob) {
  await navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
}
