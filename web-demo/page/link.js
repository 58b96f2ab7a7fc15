// The page's state as a URL's fragment, which a browser never sends to a server.

/**
 * @typedef {object} State
 * @property {string} view A model's key, or "compare".
 * @property {"encode" | "decode"} mode
 * @property {string} input
 * @property {boolean} addSpecial
 * @property {boolean} parseSpecial
 * @property {boolean} skipSpecial
 * @property {Recipe} [own] If the view shows the user's own files.
 */

/**
 * What it takes, besides the files themselves, to get the same ids from them.
 * @typedef {{files: string[], pattern: string, family: string, hub?: string}} Recipe
 */

/** @param {State} state */
export function toFragment({ view, mode, input, addSpecial, parseSpecial, skipSpecial, own }) {
  const fields = new URLSearchParams({ t: view });
  for (const name of own?.files ?? []) fields.append("file", name);
  if (own?.hub) fields.set("hub", own.hub);
  if (own?.pattern) fields.set("pattern", own.pattern);
  if (own?.family) fields.set("family", own.family);
  if (addSpecial) fields.set("add-special", "1");
  if (parseSpecial) fields.set("parse-special", "1");
  if (skipSpecial) fields.set("skip-special", "1");
  fields.set(mode === "decode" ? "ids" : "text", input);
  return `#${fields}`;
}

/**
 * @param {string} fragment
 * @returns {State}
 */
export function fromFragment(fragment) {
  const fields = new URLSearchParams(fragment.slice(1));
  const field = (/** @type {string} */ name) => fields.get(name) ?? "";
  const own = {
    files: fields.getAll("file"),
    pattern: field("pattern"),
    family: field("family"),
    hub: field("hub"),
  };
  return {
    view: field("t"),
    mode: fields.has("ids") ? "decode" : "encode",
    input: fields.get("ids") ?? field("text"),
    addSpecial: field("add-special") === "1",
    parseSpecial: field("parse-special") === "1",
    skipSpecial: field("skip-special") === "1",
    own: field("t") === "own" || fields.has("file") ? own : undefined,
  };
}
