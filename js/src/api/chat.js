// Chats: chat.wasm renders one, and the tokenizer's module encodes the result.

import { InputError } from "../errors.js";
import { compiledForChats } from "../files/assets.js";
import * as words from "../runtime/messages.js";
import { CHAT_FILES, CHAT_TURNS, ENCODE_CHAT, FIT, RENDER_CHAT } from "../runtime/protocol.js";
import { Runner } from "../runtime/runner.js";
import { readText } from "../runtime/text.js";
import { checkedText, kindOf } from "../runtime/values.js";
import { JsonText } from "./internals.js";
import { encodingRequest, givenOptions } from "./options.js";

/** @typedef {import("./tokenizer.js").RenderChatOptions} RenderChatOptions */
/** @typedef {import("./tokenizer.js").EncodeChatOptions} EncodeChatOptions */
/**
 * @typedef {object} LoadedChats
 * @property {(messages: unknown, options: RenderChatOptions) => string} render
 * @property {(messages: unknown, options: EncodeChatOptions) => Uint32Array} encode
 */

/** The module refuses far less. This only ends a cycle. */
const MOST_DEPTH = 500;

/**
 * JSON as Python writes it. `JSON.stringify` would lose maps, NaN and big integers.
 * @param {any} value
 * @returns {string}
 */
function json(value, depth = 0) {
  if (depth > MOST_DEPTH) throw new InputError(words.endlessChat());
  if (value instanceof JsonText) return value.text;
  if (typeof value?.toJSON === "function") return JSON.stringify(value);
  if (typeof value === "string") return JSON.stringify(value);
  if (["number", "bigint", "boolean"].includes(typeof value)) return String(value);
  if (value === null || value === undefined) return "null";
  if (Array.isArray(value)) return `[${Array.from(value, (item) => json(item, depth + 1))}]`;
  const kind = kindOf(value);
  if (kind !== "Object" && kind !== "Map") throw new TypeError(words.notJson(kind));
  const fields = [];
  for (const [key, item] of kind === "Map" ? value : Object.entries(value)) {
    if (item !== undefined) fields.push(`${JSON.stringify(String(key))}:${json(item, depth + 1)}`);
  }
  return `{${fields}}`;
}

/**
 * @param {unknown} messages
 * @param {RenderChatOptions} options
 */
function chatRequest(messages, options) {
  const { addGenerationPrompt, continueFinalMessage, tools, template, ...variables } = options;
  const now = new Date();
  const chat = json({
    messages,
    tools,
    add_generation_prompt: Boolean(addGenerationPrompt),
    continue_final_message:
      typeof continueFinalMessage === "string"
        ? continueFinalMessage
        : Boolean(continueFinalMessage),
    variables,
    now: now.getTime() * 1000,
    utc_offset: Math.round(now.getTimezoneOffset() * -60),
  });
  return (template ?? null) === null ? [chat] : [chat, checkedText(template, "template")];
}

/**
 * @param {unknown} maxLength
 * @param {unknown} truncation
 */
function chatBudget(maxLength, truncation) {
  if ((maxLength ?? null) === null && (truncation ?? false) === false) return "";
  return JSON.stringify(givenOptions({ maxLength, truncation }));
}

/**
 * @template {object} T
 * @param {T | undefined} options
 * @returns {Partial<T>}
 */
function anyOptions(options) {
  const isObject = typeof options === "object" && options !== null && !Array.isArray(options);
  if (!isObject && options !== undefined) throw new TypeError("options must be an object");
  return options ?? {};
}

/** A tokenizer's chats. Until the first, it fetches and compiles nothing. */
export class Chats {
  #tokenizer;
  /** @type {Runner | undefined} */
  #templates;

  /** @param {Runner} tokenizer */
  constructor(tokenizer) {
    this.#tokenizer = tokenizer;
  }

  /**
   * @param {unknown} messages
   * @param {RenderChatOptions} [options]
   */
  async render(messages, options) {
    // Before any wait, since the caller may change the messages meanwhile.
    return this.#rendering(messages, options)(this.#templates ?? (await this.#load()));
  }

  /**
   * The ids, and a byte for each if a flag asks for one.
   * @param {unknown} messages
   * @param {EncodeChatOptions} [options]
   */
  async encode(messages, options, flags = 0) {
    return this.#encoding(messages, options, flags)(this.#templates ?? (await this.#load()));
  }

  /**
   * Loads the templates now, and gives `render` and `encode` in a form that does not wait.
   * @returns {Promise<LoadedChats>}
   */
  async loaded() {
    const templates = this.#templates ?? (await this.#load());
    return {
      render: (messages, options) => this.#rendering(messages, options)(templates),
      encode: (messages, options) => this.#encoding(messages, options, 0)(templates).ids,
    };
  }

  /**
   * @param {unknown} messages
   * @param {RenderChatOptions | undefined} options
   */
  #rendering(messages, options) {
    const request = chatRequest(messages, anyOptions(options));
    return (/** @type {Runner} */ templates) =>
      readText(templates.request(RENDER_CHAT, request).part(0));
  }

  /**
   * @param {unknown} messages
   * @param {EncodeChatOptions | undefined} options
   * @param {number} flags
   */
  #encoding(messages, options, flags) {
    const { parseSpecial, maxLength, truncation, ...rest } = anyOptions(options);
    const parsing = encodingRequest(false, parseSpecial);
    const request = chatRequest(messages, rest);
    return (/** @type {Runner} */ templates) =>
      this.#encode(templates, request, parsing, flags, chatBudget(maxLength, truncation));
  }

  /**
   * Tries the last 1, 2, 4, ... turns and then bisects, so that no render is much too long.
   * @template T
   * @param {readonly T[]} messages
   * @param {import("./tokenizer.js").FitChatOptions} [options]
   */
  async fit(messages, options) {
    const { parseSpecial, maxLength, ...rest } = anyOptions(options);
    const [parsing, budget] = [encodingRequest(false, parseSpecial), chatBudget(maxLength, true)];
    const whole = chatRequest(messages, rest);
    const listed = Array.isArray(messages) ? [...messages] : [];
    const templates = this.#templates ?? (await this.#load());
    const starts = templates.request(CHAT_TURNS, whole).numbers(0);
    const last = (/** @type {number} */ turns) =>
      listed.slice(0, starts[0]).concat(listed.slice(starts.at(-turns)));
    let [fitting, tooMany, count, most] = [0, starts.length + 1, 0, 0];
    while (fitting + 1 < tooMany) {
      const isGrowing = tooMany > starts.length;
      const turns = isGrowing
        ? Math.min(2 * fitting || 1, starts.length)
        : (fitting + tooMany) >> 1;
      try {
        [count, most] = this.#encode(
          templates,
          chatRequest(last(turns), rest),
          parsing,
          FIT,
          budget,
        ).ids;
      } catch (error) {
        // The whole chat's error names a message by the index that the caller knows.
        if (error instanceof InputError) templates.request(RENDER_CHAT, whole);
        throw error;
      }
      if (count <= most) fitting = turns;
      else tooMany = turns;
    }
    if (!fitting) throw new InputError(words.noTurnFits(count, most));
    return last(fitting);
  }

  /**
   * @param {Runner} templates
   * @param {string[]} request
   * @param {ReturnType<typeof encodingRequest>} parsing
   * @param {number} flags
   * @param {string} budget
   */
  #encode(templates, request, parsing, flags, budget) {
    const rendered = templates.request(RENDER_CHAT, request, flags);
    const parts = [...[0, 1, 2, 3].map((index) => rendered.part(index)), budget];
    if (parsing.markers) parts.push(parsing.markers);
    const reply = this.#tokenizer.request(ENCODE_CHAT, parts, flags | parsing.flags);
    return { ids: reply.numbers(0), mask: reply.part(1).slice() };
  }

  async #load() {
    const { source, description } = this.#tokenizer;
    const module = await compiledForChats(source.chatModule);
    const isNeeded = (/** @type {string} */ name) => CHAT_FILES.some((at) => name.startsWith(at));
    const files = new Map([
      ...description.chat_templates,
      ...[...source.files].filter(([name]) => isNeeded(name)),
    ]);
    const options = { roles: description.role_tokens };
    this.#templates ??= new Runner(module, { files, options, limits: source.limits });
    return this.#templates;
  }
}
