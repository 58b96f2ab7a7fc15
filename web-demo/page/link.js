// The page's state as a URL's fragment, which a browser never sends to a server.

/**
 * @typedef {object} State
 * @property {string} view A model's key, or "compare".
 * @property {"encode" | "decode" | "chat"} mode
 * @property {string} input
 * @property {boolean} addSpecial
 * @property {boolean} parseSpecial
 * @property {boolean} skipSpecial
 * @property {boolean} addPrompt
 * @property {Recipe} [own] If the view shows the user's own files.
 */

/**
 * What it takes, besides the files themselves, to get the same ids from them.
 * @typedef {{files: string[], hub?: string} & import("./file-facts.js").Options} Recipe
 */

const INPUT_FIELDS = { decode: "ids", chat: "chat", encode: "text" };

/** @param {State} state */
export function toFragment(state) {
  const { view, mode, input, addSpecial, parseSpecial, skipSpecial, addPrompt, own } = state;
  const fields = new URLSearchParams({ t: view });
  for (const name of own?.files ?? []) fields.append("file", name);
  if (own?.hub) fields.set("hub", own.hub);
  if (own?.pattern) fields.set("pattern", own.pattern);
  if (own?.family) fields.set("family", own.family);
  if (own?.casing) fields.set("casing", own.casing);
  if (addSpecial) fields.set("add-special", "1");
  if (parseSpecial) fields.set("parse-special", "1");
  if (skipSpecial) fields.set("skip-special", "1");
  if (addPrompt) fields.set("add-prompt", "1");
  fields.set(INPUT_FIELDS[mode], input);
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
    casing: field("casing"),
    hub: field("hub"),
  };
  const modes = /** @type {State["mode"][]} */ (Object.keys(INPUT_FIELDS));
  const mode = modes.find((mode) => fields.has(INPUT_FIELDS[mode])) ?? "encode";
  return {
    view: field("t"),
    mode,
    input: field(INPUT_FIELDS[mode]),
    addSpecial: field("add-special") === "1",
    parseSpecial: field("parse-special") === "1",
    skipSpecial: field("skip-special") === "1",
    addPrompt: field("add-prompt") === "1",
    own: field("t") === "own" || fields.has("file") ? own : undefined,
  };
}
