// The page's state as a URL's fragment, which a browser never sends to a server.

import { fromLink } from "./chat-text.js";

/** @typedef {"encode" | "decode" | "chat"} Mode */
/** @typedef {Record<keyof typeof SWITCHES, boolean> & Record<keyof typeof TEXTS, string>} Settings */
/** @typedef {Settings & {mode: Mode, input: string}} Request What every model is asked. */
/** @typedef {{pattern: string, family: string, casing: string}} Options For loading files. */

/**
 * What it takes, besides the files themselves, to get the same ids from a model.
 * @typedef {object} Recipe
 * @property {string} name
 * @property {string[]} files
 * @property {string} hub Its address, if it came from there.
 * @property {string} fingerprint Of the files' contents. A link may lack it.
 * @property {Options} options
 */

/**
 * @typedef {object} View
 * @property {boolean} isComparing
 * @property {(string | Recipe)[]} models Those that are shown. A built-in one is its key.
 */

/** @typedef {Request & View} State */

/** Each setting's field in a link, which is also the id of its control. */
export const SWITCHES = {
  addSpecial: "add-special",
  parseSpecial: "parse-special",
  skipSpecial: "skip-special",
  skipUnknown: "skip-unknown",
  addPrompt: "add-prompt",
  continueFinal: "continue-final",
};
export const TEXTS = { variables: "variables", template: "template" };
export const NO_OPTIONS = { pattern: "", family: "", casing: "" };

const INPUT_FIELDS = { decode: "ids", chat: "chat", encode: "text" };
const RECIPE_FIELDS = ["file", "hub", "sha", ...Object.keys(NO_OPTIONS)];

/** @param {State} state */
export function toFragment(state) {
  const { isComparing, models, mode, input } = state;
  const only = !isComparing && typeof models[0] === "string" && models[0];
  const values = /** @type {Record<string, unknown>} */ (state);
  const fields = [
    ["t", isComparing ? "compare" : only || "own"],
    ...(only ? [] : models.flatMap(fieldsOf)),
    ...Object.entries(SWITCHES).map(([name, field]) => [field, values[name] ? "1" : ""]),
    ...Object.entries(TEXTS).map(([name, field]) => [field, String(values[name])]),
  ];
  const given = fields.filter(([, value]) => value);
  return `#${new URLSearchParams([...given, [INPUT_FIELDS[mode], input]])}`;
}

/** @param {string | Recipe} model */
function fieldsOf(model) {
  if (typeof model === "string") return [["model", model]];
  return [
    ["model", model.name],
    ...model.files.map((name) => ["file", name]),
    ["hub", model.hub],
    ["sha", model.fingerprint],
    ...Object.entries(model.options),
  ];
}

/**
 * @param {string} fragment
 * @returns {State}
 */
export function fromFragment(fragment) {
  const fields = new URLSearchParams(fragment.slice(1));
  const modes = /** @type {Mode[]} */ (Object.keys(INPUT_FIELDS));
  const mode = modes.find((mode) => fields.has(INPUT_FIELDS[mode])) ?? "encode";
  const input = fields.get(INPUT_FIELDS[mode]) ?? "";
  const settings = Object.fromEntries([
    ...Object.entries(SWITCHES).map(([name, field]) => [name, fields.get(field) === "1"]),
    ...Object.entries(TEXTS).map(([name, field]) => [name, fields.get(field) ?? ""]),
  ]);
  return { ...settings, ...viewOf(fields), mode, input: mode === "chat" ? fromLink(input) : input };
}

/**
 * The fields of a recipe belong to the `model` before them.
 * @param {URLSearchParams} fields
 * @returns {View}
 */
function viewOf(fields) {
  const view = fields.get("t") ?? "";
  const isComparing = view === "compare";
  const groups = [new URLSearchParams()];
  for (const [field, value] of fields) {
    if (field === "model") groups.push(new URLSearchParams({ model: value }));
    else if (RECIPE_FIELDS.includes(field)) groups[groups.length - 1].append(field, value);
  }
  const [unnamed, ...named] = groups;
  if (named.length > 0) {
    const models = named.map((it) => (it.size > 1 ? recipeOf(it) : (it.get("model") ?? "")));
    return { isComparing, models };
  }
  // Without `model`, a link has at most one recipe, and compares that with CLIP and GPT-2.
  const own =
    view === "own" || unnamed.has("file") || unnamed.has("hub") ? [recipeOf(unnamed)] : [];
  if (isComparing) return { isComparing, models: ["clip", "gpt2", ...own] };
  return { isComparing, models: view === "own" ? own : [view || "clip"] };
}

/**
 * @param {URLSearchParams} fields
 * @returns {Recipe}
 */
function recipeOf(fields) {
  const field = (/** @type {string} */ name) => fields.get(name) ?? "";
  return {
    name: field("model") || field("hub") || "Your files",
    files: fields.getAll("file"),
    hub: field("hub"),
    fingerprint: field("sha"),
    options: { pattern: field("pattern"), family: field("family"), casing: field("casing") },
  };
}
