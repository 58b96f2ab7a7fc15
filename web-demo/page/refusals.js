// The core ends a refusal with a cure for a program, such as an option to give. This puts the
// page's own controls in its place, and leaves out a cure that the page does not have.

const CURE = /(?:;| If so,|, unless you) (?:give|load|raise|pass) [^;]*$/;

/** @type {[RegExp, string][]} */
const CONTROLS = [
  [/give template/, "open a chat model’s whole folder, or fetch one from the hub"],
  [/give pattern/, "choose it under Split pattern"],
  [/give family/, "choose a SentencePiece family"],
  [/merges file/, "open the merges file too"],
  [/as vocab/, "open that file too"],
  [/their folder/, "open their folder"],
  [/own path/, "choose the tokenizer’s files with Open files"],
  [/raise the limit/, "this page cannot raise that limit"],
];

/** @param {string} message */
export function inPageTerms(message) {
  return message.replace(CURE, (cure) => {
    const control = CONTROLS.find(([wording]) => wording.test(cure));
    return control ? `; ${control[1]}` : "";
  });
}
