// Trains a vocabulary. The module counts and merges, and this feeds it.

import { compiled } from "../files/assets.js";
import { Instance } from "../runtime/instance.js";
import * as messages from "../runtime/messages.js";
import * as protocol from "../runtime/protocol.js";
import { Runner } from "../runtime/runner.js";
import { textFile } from "../runtime/text.js";
import { checkedList, checkedOptions, checkedText, isSequence } from "../runtime/values.js";
import { Limits } from "./limits.js";
import { camelCase, forModule, givenOptions } from "./options.js";
import { Tokenizer } from "./tokenizer.js";

/**
 * @typedef {object} TrainOptions
 * @property {number} vocabSize It includes the 256 bytes and the special tokens.
 * @property {string} [pattern] How to split text: a name, such as "cl100k", or a regular
 *   expression. "gpt2" by default.
 * @property {Iterable<string>} [specialTokens] They get the first ids.
 * @property {number} [minFrequency] A pair that occurs less often is not merged.
 * @property {Partial<Limits>} [limits] Caps on the training and on its tokenizer.
 * @property {import("./load.js").LoadOptions["module"]} [module] As for `load`.
 */

const { COUNT_PIECES, MERGE, MORE, SLICE_CHARACTERS, SLICE_ROWS, START_TRAINING } = protocol;
const OPTIONS = [...protocol.TRAIN_OPTIONS.map(camelCase), "specialTokens", "limits", "module"];

/**
 * Trains a byte-level BPE vocabulary on `texts`, which are read once.
 * @param {Iterable<string> | AsyncIterable<string>} texts
 * @param {TrainOptions} options
 * @returns {Promise<Tokenizer>}
 */
export async function train(texts, options) {
  const {
    specialTokens = [],
    limits: wanted,
    module: given,
    ...rest
  } = checkedOptions(options, OPTIONS);
  const markers = Array.from(checkedList(specialTokens, "specialTokens"), (token) =>
    checkedText(token, "a token"),
  );
  const limits = forModule(new Limits(wanted));
  const module = await compiled(given);
  const instance = new Instance(module);
  instance.prepare({ limits });
  instance.request(START_TRAINING, [JSON.stringify(givenOptions(rest)), ...markers]);
  await countAll(instance, texts);
  let reply;
  do {
    instance.request(MERGE, []);
    reply = instance.json(0);
  } while (!reply.files);
  for (const message of reply.warnings) console.warn(`isotok: ${message}`);
  const files = new Map(Object.entries(reply.files).map(([name, text]) => [name, textFile(text)]));
  return new Tokenizer(new Runner(module, { files, options: {}, limits }));
}

/**
 * @param {Instance} instance
 * @param {Iterable<string> | AsyncIterable<string>} texts
 */
async function countAll(instance, texts) {
  /** @type {string[]} */
  let waiting = [];
  let characters = 0;
  let row = 0;
  /** @param {string} text */
  const add = (text) => {
    if (typeof text !== "string") throw new TypeError(messages.notAString(`row ${row}`));
    row++;
    if (text.length > SLICE_CHARACTERS) return countLong(instance, text);
    waiting.push(text);
    characters += text.length;
    if (characters >= SLICE_CHARACTERS || waiting.length === SLICE_ROWS) {
      instance.request(COUNT_PIECES, waiting);
      waiting = [];
      characters = 0;
    }
  };
  // `for await` takes both kinds, but would wait once for each text of an array.
  if (isSequence(texts)) for (const text of texts) add(text);
  else if (Symbol.asyncIterator in Object(texts)) for await (const text of texts) add(text);
  else throw new TypeError(messages.notStrings("texts"));
  instance.request(COUNT_PIECES, waiting);
}

/**
 * @param {Instance} instance
 * @param {string} text
 */
function countLong(instance, text) {
  for (let start = 0; start < text.length; start += SLICE_CHARACTERS) {
    instance.request(COUNT_PIECES, [text.slice(start, start + SLICE_CHARACTERS)], MORE);
  }
  instance.request(COUNT_PIECES, []);
}
