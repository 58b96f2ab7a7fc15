// The page's state as a URL's fragment, which a browser never sends to a server.

/**
 * @typedef {object} State
 * @property {string} view A model's key, or "compare".
 * @property {"encode" | "decode"} mode
 * @property {string} input
 * @property {boolean} addSpecial
 * @property {boolean} parseSpecial
 */

/** @param {State} state */
export function toFragment({ view, mode, input, addSpecial, parseSpecial }) {
  const fields = new URLSearchParams({ t: view });
  if (addSpecial) fields.set("add-special", "1");
  if (parseSpecial) fields.set("parse-special", "1");
  fields.set(mode === "decode" ? "ids" : "text", input);
  return `#${fields}`;
}

/**
 * @param {string} fragment
 * @returns {State}
 */
export function fromFragment(fragment) {
  const fields = new URLSearchParams(fragment.slice(1));
  return {
    view: fields.get("t") ?? "",
    mode: fields.has("ids") ? "decode" : "encode",
    input: fields.get("ids") ?? fields.get("text") ?? "",
    addSpecial: fields.get("add-special") === "1",
    parseSpecial: fields.get("parse-special") === "1",
  };
}
