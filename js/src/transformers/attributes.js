// The plain properties of a tokenizer in transformers.js, which its pipelines read and may write.

import { runnerOf } from "../api/internals.js";
import { DETAILS, TEMPLATE_FILE } from "../runtime/protocol.js";
import { readText } from "../runtime/text.js";

const CONFIG = "tokenizer_config.json";
const ROLES = ["bos", "eos", "unk", "sep", "pad", "mask"];

/** @param {import("../api/tokenizer.js").Tokenizer} tokenizer */
export function attributesOf(tokenizer) {
  const runner = runnerOf(tokenizer);
  const details = runner.request(DETAILS, [""]).json(0);
  const config = parsed(textOf(runner, CONFIG) ?? "{}");

  const roles = new Map(Object.entries(runner.description.role_tokens));
  if (!roles.has("pad_token")) roles.set("pad_token", roles.get("eos_token"));
  const tokens = ROLES.flatMap((role) => {
    const token = roles.get(`${role}_token`) ?? null;
    return [
      [`${role}_token`, token],
      [`${role}_token_id`, token === null ? undefined : tokenizer.tokenToId(token)],
    ];
  });

  // A packed or a GGUF file has no configuration, so its markers tell what a prompt starts with.
  const markers = runner.source.files.has(CONFIG)
    ? undefined
    : tokenizer.encode("", { addSpecial: true });
  const adds = (/** @type {number | null} */ id) => markers?.some((marker) => marker === id);
  const special = [...tokenizer.specialTokens].sort(([, a], [, b]) => a - b);
  return {
    config,
    ...Object.fromEntries(tokens),
    all_special_tokens: special.map(([token]) => token),
    all_special_ids: special.map(([, id]) => id),
    add_bos_token: config.add_bos_token ?? adds(tokenizer.bosId),
    add_eos_token: config.add_eos_token ?? adds(tokenizer.eosId),
    model_max_length: tokenizer.maxLength ?? Infinity,
    padding_side: details.pads_left ? "left" : "right",
    return_token_type_ids: "tokenTypeIds" in tokenizer([], { padding: false }),
    chat_template: textOf(runner, TEMPLATE_FILE) ?? configuredTemplate(config),
  };
}

/**
 * Python writes `Infinity` and `NaN` into JSON, where `JSON.parse` takes neither.
 * @param {string} json
 */
function parsed(json) {
  return JSON.parse(
    json.trim().replace(/("(?:[^"\\]|\\.)*")|-?Infinity|NaN/g, (_, text) => text ?? "null"),
  );
}

/**
 * One of the files that the tokenizer was loaded from, or that a packed or a GGUF file holds for chats.
 * @param {import("../runtime/runner.js").Runner} runner
 * @param {string} name
 * @returns {string | undefined}
 */
function textOf({ source, description }, name) {
  const file = source.files.get(name);
  return file ? readText(file) : new Map(description.chat_templates).get(name);
}

/**
 * The template's text, or an object with the text of each of several.
 * @param {{chat_template?: string | {name: string, template: string}[]}} config
 */
function configuredTemplate({ chat_template: configured }) {
  if (!Array.isArray(configured)) return configured ?? null;
  return Object.fromEntries(configured.map(({ name, template }) => [name, template]));
}
