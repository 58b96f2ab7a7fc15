// Alignment, chunks, batches of ids and new tokens. In `tiny`, "a" is 64, "b" 65 and "ab" 256.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { load } from "../../src/index.js";
import { tiny } from "../support.js";

const clip = await load("clip");
const tok = await load(tiny("a b"));

test("offsets count UTF-16 units, and markers and padding have no word", () => {
  const options = { offsets: true, padding: true, padToMultipleOf: 4, dtype: "int32" };
  const { offsets, wordIds, sequenceIds, shape } = clip("😀 a", "cat", options);
  assert.deepEqual(shape, [1, 8]);
  assert.deepEqual([...offsets], [0, 0, 0, 2, 3, 4, 0, 0, 0, 0, 0, 3, 0, 0, 0, 0]);
  assert.deepEqual([...wordIds], [-1, 0, 1, -1, -1, 0, -1, -1]);
  assert.deepEqual([...sequenceIds], [-1, 0, 0, -1, -1, 1, -1, -1]);
  assert.equal(clip("a", { offsets: true }).wordIds[0], -1n);
});

test("lists of words keep their own numbers", () => {
  const options = { preSplit: true, offsets: true, addSpecial: false, padding: false };
  const wordsOf = (...sides) => clip(...sides, options).wordIds.map((row) => [...row].map(Number));
  assert.deepEqual(wordsOf(["a cat", "", "a"]), [[0, 0, 2]]);
  assert.deepEqual(wordsOf([["a"], []], [new Set(["a", "cat"]), ["a"]]), [[0, 0, 1], [0]]);
  assert.throws(() => wordsOf([["a"], [1]]), /^TypeError: a word of row 1 must be a string/);
});

test("chunks count UTF-16 units", () => {
  // An emoji is four ids here.
  const text = "😀😀 ab ab";
  const stretches = tok.chunks(text, { maxLength: 5 }).map((span) => text.slice(...span));
  assert.deepEqual(stretches, ["😀", "😀", "ab ab"]);
  assert.throws(() => tok.chunks(text, { maxLength: 3 }), /^InputError: .*the character "😀"/);
  assert.throws(() => tok.chunks(text, { maxLength: "3" }), /^TypeError: maxLength must be an/);
});

test("rows of labels decode with skipUnknown", () => {
  const rows = [new BigInt64Array([256n, -100n]), [], [65, 999]];
  assert.deepEqual(tok.decodeBatch(rows, { skipUnknown: true }), ["ab", "", "b"]);
  assert.throws(() => tok.decodeBatch(rows), /^InputError: row 0: .*skip_unknown/);
  assert.throws(() => tok.decodeBatch([64]), /^TypeError: row 0 must be a flat sequence/);
  const texts = Array.from({ length: 9000 }, (_, row) => `${row}`);
  assert.deepEqual(tok.decodeBatch(tok.encodeBatch(texts)), texts);
});

test("only the named markers are read, and ordinary tokens always are", () => {
  const more = tok.withSpecialTokens(["aa", "bb"]).withTokens(["ba"]);
  const only = { parseSpecial: new Set(["bb"]) };
  const ids = [64, 64, 220, 259, 220, 260];
  assert.deepEqual([...more.encode("aa bb ba", only)], ids);
  assert.deepEqual(more.encodeBatch(["aa bb ba"], only).toArray(), [ids]);
  assert.deepEqual([...more("aa bb ba", { ...only, dtype: "int32" }).inputIds], ids);
  assert.deepEqual([...more.specialTokens.keys()], ["<|endoftext|>", "aa", "bb"]);
});

test("a tokenizer says what it is, and refuses settings", () => {
  const { bosId, eosId, padId, maskId, maxLength } = clip;
  assert.deepEqual([bosId, eosId, padId, maskId, maxLength], [49406, 49407, 0, null, 77]);
  assert.match(inspect(clip), /^<isotok.Tokenizer: CLIP BPE from clip.txt.gz, 49408 ids/);
  for (const name of ["paddingSide", "padding_side", "maxLength"]) {
    assert.throws(() => Object.assign(clip, { [name]: 1 }), /cannot be set; give it to each call/);
  }
});

test("a batch is sliced like an array", () => {
  const batch = tok.encodeBatch(["ab", "", "ba", "a"]);
  for (const edges of [[0, 1], [1], [-2, 9], [3, 1], []]) {
    assert.deepEqual(batch.slice(...edges).toArray(), [[256], [], [65, 64], [64]].slice(...edges));
  }
});

test("an error has a code for its cure", async () => {
  const vocab = new TextEncoder().encode('{"a": 0}');
  await assert.rejects(load(vocab), { name: "VocabularyError", code: "give_merges" });
  await assert.rejects(load("gpt2", { limits: { entries: 10 } }), { code: "raise_limit" });
  assert.throws(() => tok.withTokens([""]), { name: "InputError", code: "" });
});

test("methods work without their tokenizer or stream", async () => {
  const { encode, decode, decodeStream, withChatTemplate } = await load("gpt2");
  assert.deepEqual([...encode("Hello")], [15496]);
  assert.equal(decode([15496]), "Hello");
  const { step, flush } = decodeStream();
  assert.deepEqual([step(15496), step(50169), flush()], ["Hello", " ", "\ufffd"]);
  const { renderChat } = withChatTemplate("{{ messages | length }}");
  assert.equal(await renderChat([{ role: "user", content: "" }]), "1");
});
