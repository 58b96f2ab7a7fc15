// GPT-2 in each library. A marker in a corpus is text for all but hypertok, whose default is faster.

import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

/** @typedef {(text: string) => ArrayLike<number>} Encode */

const PACKAGE = new URL("../python/isotok/", import.meta.url);
const MERGES = new URL("vocabularies/gpt2.txt.gz", PACKAGE);

async function loadIsotok() {
  const { load } = await import("../js/src/index.js");
  const module = readFileSync(new URL("isotok.wasm", PACKAGE));
  return load({ "gpt2.txt.gz": readFileSync(MERGES) }, { module });
}

async function tokenizerJson() {
  const vocab = Object.fromEntries((await loadIsotok()).getVocab());
  const merges = gunzipSync(readFileSync(MERGES)).toString().trim().split("\n").slice(1);
  const byteLevel = { type: "ByteLevel", add_prefix_space: false, trim_offsets: true };
  return {
    added_tokens: [],
    normalizer: null,
    pre_tokenizer: byteLevel,
    post_processor: null,
    decoder: byteLevel,
    model: { type: "BPE", vocab, merges },
  };
}

export const OURS = "isotok";
export const REFERENCE = "tiktoken";

/** @type {Record<string, () => Promise<Encode>>} */
export const CONTENDERS = {
  async [OURS]() {
    const tokenizer = await loadIsotok();
    return (text) => tokenizer.encode(text);
  },
  async [REFERENCE]() {
    const encoding = (await import("tiktoken")).get_encoding("gpt2");
    return (text) => encoding.encode_ordinary(text);
  },
  async hypertok() {
    const [{ fromBytes }, { vocabulary }] = await Promise.all([
      import("hypertok"),
      import("@hypertok/vocab-gpt2"),
    ]);
    const tokenizer = await fromBytes(readFileSync(vocabulary), { tier: "single" });
    return (text) => tokenizer.encodeSync(text);
  },
  async "gpt-tokenizer"() {
    const { encode } = await import("gpt-tokenizer/encoding/gpt2");
    const options = { disallowedSpecial: new Set() };
    return (text) => encode(text, options);
  },
  async "@huggingface/tokenizers"() {
    const { Tokenizer } = await import("@huggingface/tokenizers");
    const tokenizer = new Tokenizer(await tokenizerJson(), {});
    return (text) => tokenizer.encode(text).ids;
  },
};
