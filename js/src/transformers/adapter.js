// The calls of a `PreTrainedTokenizer` of transformers.js 4, translated to those of the core.

import { Tensor } from "@huggingface/transformers";
import { Callable } from "../api/call.js";
import { runnerOf } from "../api/internals.js";
import { layOut } from "../api/rows.js";
import { Tokenizer } from "../api/tokenizer.js";
import { InputError } from "../errors.js";
import * as messages from "../runtime/messages.js";
import { DETAILS } from "../runtime/protocol.js";
import { Runner } from "../runtime/runner.js";
import { checkedOptions, checkedText } from "../runtime/values.js";
import { attributesOf } from "./attributes.js";
import { asArrays, asTensor, lengthOptions, oneSequence, typesByTemplate } from "./inputs.js";

/** @typedef {Record<string, any>} Options */

const ENCODE_OPTIONS = ["text_pair", "add_special_tokens", "return_token_type_ids"];
const SHAPE_OPTIONS = ["padding", "truncation", "max_length", "return_tensor"];
const DECODE_OPTIONS = ["skip_special_tokens", "clean_up_tokenization_spaces"];
/** The classes whose inputs start with a language's marker. Others, such as T5's, take a prompt. */
const TRANSLATORS = /^(Nllb|MBart|M2M100)/;

export class Adapter extends /** @type {new (call: Function) => object} */ (Callable) {
  #tokenizer;
  #chats;
  #ownTemplate;
  #takesTypes;
  /** @type {Record<string, {value: unknown, tokenizer: Tokenizer}>} By the option that differs. */
  #variants = {};

  // The constructor sets these and the other attributes.
  /** @type {Options} */
  config = {};
  /** @type {string | Record<string, string> | null} */
  chat_template = null;
  model_max_length = Infinity;
  /** @type {number | undefined} */
  pad_token_id;
  /** @type {"right" | "left"} */
  padding_side = "right";
  return_token_type_ids = false;

  /**
   * @param {Tokenizer} tokenizer
   * @param {import("../api/chat.js").LoadedChats} chats
   */
  constructor(tokenizer, chats) {
    super((/** @type {unknown} */ text, /** @type {Options} */ options) =>
      this._call(text, options),
    );
    this.#tokenizer = tokenizer;
    this.#chats = chats;
    Object.assign(this, attributesOf(tokenizer));
    this.#ownTemplate = this.chat_template;
    this.#takesTypes = this.return_token_type_ids;
  }

  /**
   * @param {unknown} text
   * @param {Options} [options]
   */
  _call(text, options) {
    return this.#inputs(this.#tokenizer, text, options);
  }

  /**
   * @param {string} text
   * @param {Options} [options]
   * @returns {number[]}
   */
  encode(text, options) {
    const given = { ...checkedOptions(options, ENCODE_OPTIONS), return_tensor: false };
    return this._call(checkedText(text), given).input_ids;
  }

  /**
   * @param {string} text
   * @param {Options} [options]
   */
  tokenize(text, options) {
    const { pair = null, add_special_tokens = false } = checkedOptions(options, [
      "pair",
      "add_special_tokens",
    ]);
    return this.encode(text, { text_pair: pair, add_special_tokens }).map((id) =>
      this.#tokenizer.idToToken(id),
    );
  }

  /**
   * @param {unknown} ids
   * @param {Options} [options]
   */
  decode(ids, options) {
    return this.batch_decode([ids], options)[0];
  }

  /**
   * @param {any} batch
   * @param {Options} [options]
   */
  batch_decode(batch, options) {
    const { skip_special_tokens: skipSpecial, clean_up_tokenization_spaces: cleansUp = null } =
      checkedOptions(options, DECODE_OPTIONS);
    const tokenizer = cleansUp === null ? this.#tokenizer : this.#variant("clean_up", cleansUp);
    const rows = Array.from(batch instanceof Tensor ? batch.tolist() : batch, oneSequence);
    // A model may have more outputs than its vocabulary has tokens.
    return tokenizer.decodeBatch(rows, { skipSpecial, skipUnknown: true });
  }

  /**
   * @param {string | string[]} tokens
   * @returns {unknown}
   */
  convert_tokens_to_ids(tokens) {
    if (typeof tokens === "string") return this.#tokenizer.tokenToId(tokens) ?? undefined;
    return tokens.map((token) => this.convert_tokens_to_ids(checkedText(token, "a token")));
  }

  get_vocab() {
    return this.#tokenizer.getVocab();
  }

  /**
   * In the ids, a marker that a message holds stays text, as in `encodeChat`.
   * @param {unknown} conversation
   * @param {Options} [options] Any that is not named here is a variable of the template.
   */
  apply_chat_template(conversation, options = {}) {
    const {
      chat_template: template,
      add_generation_prompt: addGenerationPrompt,
      continue_final_message: continueFinalMessage,
      tokenize = true,
      padding,
      truncation = false,
      max_length,
      return_tensor,
      return_dict = true,
      tokenizer_kwargs,
      ...variables
    } = options;
    const chat = {
      ...variables,
      template: this.#template(template),
      addGenerationPrompt,
      continueFinalMessage,
    };
    if (!tokenize) return this.#chats.render(conversation, chat);
    const shape = { padding, truncation, max_length, return_tensor };
    Object.assign(shape, checkedOptions(tokenizer_kwargs, SHAPE_OPTIONS));
    const inputs = this.#chatInputs(conversation, chat, shape);
    return return_dict ? inputs : inputs.input_ids;
  }

  /**
   * The translation pipeline calls this, and takes the first id to generate from `generation`.
   * @param {unknown} text
   * @param {Options} options
   * @param {Options} generation
   */
  _build_translation_inputs(text, options, generation) {
    const { src_lang: source, tgt_lang: target } = generation;
    const takesLanguages = TRANSLATORS.test(this.config.tokenizer_class);
    if (!takesLanguages && (source ?? target) === undefined) return this._call(text, options);
    const { specialTokens } = this.#tokenizer;
    // M2M100 spells the marker of "de" as "__de__".
    const first = specialTokens.get(target) ?? specialTokens.get(`__${target}__`);
    if (first === undefined) throw new InputError(`this model has no tgt_lang ${target}`);
    generation.forced_bos_token_id = first;
    const tokenizer = source === undefined ? this.#tokenizer : this.#variant("src_lang", source);
    return this.#inputs(tokenizer, text, options);
  }

  /**
   * @param {Tokenizer} tokenizer
   * @param {unknown} text
   * @param {Options} [options]
   */
  #inputs(tokenizer, text, options) {
    const given = checkedOptions(options, [...ENCODE_OPTIONS, ...SHAPE_OPTIONS]);
    const { text_pair: pair = null, add_special_tokens: addSpecial = true } = given;
    const isBatch = typeof text !== "string";
    if (pair !== null && isBatch === (typeof pair === "string")) {
      throw new TypeError("text and text_pair must both be strings, or both be arrays");
    }
    const wantsTensors = given.return_tensor ?? true;
    const hasTypes = given.return_token_type_ids ?? this.return_token_type_ids;
    const { inputIds, attentionMask, tokenTypeIds, sequenceIds, shape } = layOut(
      runnerOf(tokenizer),
      text,
      pair,
      {
        ...lengthOptions(given, this.model_max_length),
        paddingSide: this.padding_side,
        padId: this.pad_token_id,
        dtype: wantsTensors ? "int64" : "int32",
        addSpecial,
        offsets: hasTypes && !this.#takesTypes,
        // Fill-mask writes its marker into the text, and text generation encodes a rendered chat.
        parseSpecial: true,
        like_tokenizers: true,
      },
    );
    if (shape[0] === 0) throw new InputError("text must not be an empty array");
    const shaped = (/** @type {any} */ column) => {
      if (wantsTensors) return asTensor(column, shape[0]);
      return isBatch ? asArrays(column, shape[0]) : asArrays(column, 1)[0];
    };
    const derivedTypes = () => {
      const template = runnerOf(tokenizer).request(DETAILS, [""]).json(0).templates[
        +(pair !== null)
      ];
      const masks = asArrays(attentionMask, shape[0]);
      return asArrays(sequenceIds, shape[0]).map((sequences, row) => {
        const types = typesByTemplate(template, sequences, masks[row]);
        return wantsTensors ? BigInt64Array.from(types, BigInt) : types;
      });
    };
    return /** @type {Options} */ ({
      input_ids: shaped(inputIds),
      attention_mask: shaped(attentionMask),
      ...(hasTypes && { token_type_ids: shaped(tokenTypeIds ?? derivedTypes()) }),
    });
  }

  /**
   * @param {unknown} conversation
   * @param {Options} chat
   * @param {Options} shape
   */
  #chatInputs(conversation, chat, shape) {
    const { padding, truncation, maxLength } = lengthOptions(shape, this.model_max_length);
    const budget = truncation ? { maxLength, truncation } : {};
    const ids = Array.from(this.#chats.encode(conversation, { ...chat, ...budget }));
    const width = padding === "max_length" ? maxLength : ids.length;
    if (width === undefined) throw new InputError(`padding: "max_length" needs max_length`);
    const missing = Math.max(width - ids.length, 0);
    if (missing && this.pad_token_id === undefined) throw new InputError(messages.noPad());
    const shaped = (/** @type {number[]} */ values, /** @type {number | undefined} */ pad) => {
      const pads = Array(missing).fill(pad);
      const row = this.padding_side === "left" ? pads.concat(values) : values.concat(pads);
      return (shape.return_tensor ?? true) ? asTensor(BigInt64Array.from(row, BigInt), 1) : row;
    };
    const filled = (/** @type {number} */ value) => shaped(Array(ids.length).fill(value), 0);
    return {
      input_ids: shaped(ids, this.pad_token_id),
      attention_mask: filled(1),
      ...(this.return_token_type_ids && { token_type_ids: filled(0) }),
    };
  }

  /**
   * What the core takes as `template`. Null lets it choose among the model's own.
   * @param {string | null | undefined} given
   */
  #template(given) {
    const assigned = this.chat_template === this.#ownTemplate ? null : this.chat_template;
    return given ?? (assigned === null ? null : checkedText(assigned, "chat_template"));
  }

  /**
   * The tokenizer with another value for an option of loading. The last one is kept.
   * @param {string} option
   * @param {unknown} value
   */
  #variant(option, value) {
    if (this.#variants[option]?.value !== value) {
      const { module, source } = runnerOf(this.#tokenizer);
      const runner = new Runner(module, {
        ...source,
        options: { ...source.options, [option]: value },
      });
      this.#variants[option] = { value, tokenizer: new Tokenizer(runner) };
    }
    return this.#variants[option].tokenizer;
  }
}
