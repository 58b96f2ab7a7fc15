import assert from "node:assert/strict";
import { test } from "node:test";
import { Batch, InputError, IsotokError, load, Tokenizer } from "../../src/index.js";
import { tiny } from "../support.js";

const gpt2 = await load("gpt2");
const clip = await load("clip");
const typeError = (message) => ({ name: "TypeError", message });

test("ids are those of the models' own tokenizers", () => {
  assert.deepEqual(gpt2.encode("Hello world"), Uint32Array.of(15496, 995));
  assert.deepEqual(gpt2.tokenize("Hello world"), ["Hello", "Ġworld"]);
  const photo = clip.encode("A photo of a  CAT", { addSpecial: true });
  assert.deepEqual([...photo], [49406, 320, 1125, 539, 320, 2368, 49407]);
  assert.equal(clip.count("A photo of a  CAT", { addSpecial: true }), 7);
  assert.equal(clip.normalize(" A &amp;\tB "), "a & b");
  assert.deepEqual([gpt2.vocabSize, clip.vocabSize], [50257, 49408]);
  assert.equal(gpt2.encode("").length, 0);
});

test("markers are text unless they are asked for", () => {
  assert.deepEqual([...gpt2.encode("<|endoftext|>", { parseSpecial: true })], [50256]);
  assert.ok(!gpt2.encode("<|endoftext|>").includes(50256));
  assert.equal(gpt2.decode([15496, 50256]), "Hello<|endoftext|>");
  assert.equal(gpt2.decode([15496, 50256], { skipSpecial: true }), "Hello");
  assert.equal(gpt2.decodeBytes([50256], { skipSpecial: true }).length, 0);
});

test("a byte order mark and NUL survive", () => {
  for (const text of ["\ufeff", "\ufeff\ufeffa", "\0a\0"]) {
    assert.equal(gpt2.decode(gpt2.encode(text)), text);
    assert.equal(gpt2.normalize(text), text);
  }
});

test("half a character follows the option errors", () => {
  const half = gpt2.encode("a🦜").slice(0, 2);
  assert.deepEqual([...gpt2.decodeBytes(half).slice(0, 2)], [0x61, 0xf0]);
  assert.equal(gpt2.decode(half), "a\ufffd");
  assert.equal(gpt2.decode(half, { errors: "ignore" }), "a");
  assert.throws(() => gpt2.decode(half, { errors: "strict" }), InputError);
  assert.throws(() => gpt2.decode(half, { errors: "loudly" }), InputError);
});

test("tokens may be named like the properties of an object", async () => {
  const name = "__proto__";
  const merges = [...name.slice(1)].map((letter, at) => `${name.slice(0, at + 1)} ${letter}`);
  const tok = await load(tiny(...merges));
  assert.equal(tok.tokenToId(name), 263);
  assert.equal(tok.idToToken(263), name);
  assert.equal(tok.getVocab().get(name), 263);
  assert.equal(tok.getVocab().size, 265);
  assert.equal(tok.tokenToId("constructor"), null);
});

test("ids come in any container, and never wrap around", () => {
  const hello = [15496, 995];
  const containers = [Int32Array.from(hello), BigInt64Array.of(15496n, 995n), hello.values()];
  for (const ids of containers) assert.equal(gpt2.decode(ids), "Hello world");
  for (const id of [-1, 50257, 2 ** 32, 2 ** 32 + 1, 1e300, -(2 ** 32), 2n ** 64n]) {
    assert.throws(() => gpt2.decode([id]), InputError);
    assert.equal(gpt2.idToToken(id), null);
  }
});

test("results are copies", () => {
  const results = () => [
    gpt2.encode("Hello world"),
    gpt2.decodeBytes([15496]),
    gpt2.encodeBatch(["Hello"]).ids,
  ];
  const kept = results();
  gpt2.decode(gpt2.encode("grow the memory ".repeat(300_000)));
  const expected = [[15496, 995], [...Buffer.from("Hello")], [15496]];
  assert.deepEqual(
    kept.map((array) => [...array]),
    expected,
  );
  for (const array of kept) assert.equal(array.buffer.byteLength, array.byteLength);
});

test("a batch of many slices equals its texts one by one", () => {
  const texts = Array.from({ length: 20_000 }, (_, row) => `é${row} \ud83e`.repeat(row % 4));
  texts[9000] = "long ".repeat(100_000);
  const batch = gpt2.encodeBatch(texts.values());
  assert.ok(batch instanceof Batch);
  assert.equal(batch.length, texts.length);
  assert.equal(batch.offsets.at(-1), batch.ids.length);
  assert.deepEqual(
    [...batch],
    texts.map((text) => gpt2.encode(text)),
  );
});

test("a batch gives its rows", () => {
  const batch = clip.encodeBatch(["a cat", ""], { addSpecial: true });
  assert.equal(JSON.stringify(batch.toArray()), "[[49406,320,2368,49407],[49406,49407]]");
  assert.deepEqual([...batch.at(-1)], [49406, 49407]);
  for (const row of [2, -3]) {
    assert.throws(() => batch.at(row), new RangeError(`there is no row ${row} in a batch of 2`));
  }
  assert.deepEqual(clip.encodeBatch([]).toArray(), []);
});

test("wrong types are refused in Python's words", () => {
  for (const method of ["encode", "count", "tokenize", "normalize"]) {
    for (const text of [undefined, null, 1, ["a"], Buffer.from("a")]) {
      assert.throws(() => gpt2[method](text), typeError("text must be a string"));
    }
  }
  for (const ids of ["12", 1, null, {}, [1.5], ["1"], [[1]], [Number.NaN], new Array(2)]) {
    assert.throws(() => gpt2.decode(ids), typeError("ids must be a flat sequence of integers"));
  }
  for (const texts of ["ab", null, 1, Buffer.from("a")]) {
    assert.throws(() => gpt2.encodeBatch(texts), typeError("texts must be a sequence of strings"));
  }
  assert.throws(() => gpt2.encodeBatch(["a", null]), typeError("row 1 must be a string"));
  assert.throws(() => gpt2.decode([], { errors: 1 }), typeError("errors must be a string"));
  assert.throws(() => gpt2.tokenToId(1), typeError("token must be a string"));
  assert.throws(() => gpt2.idToToken("1"), typeError("id must be an integer"));
  assert.throws(() => new Tokenizer(), typeError("tokenizers are made by isotok.load"));
});

test("a misspelt option is refused", () => {
  assert.throws(
    () => gpt2.encode("a", { add_special: true }),
    typeError(/add_special.*addSpecial/),
  );
  assert.throws(() => gpt2.encode("a", true), typeError("options must be an object"));
  assert.throws(() => gpt2.decodeBytes([], { errors: "strict" }), typeError(/no option errors/));
});

test("errors print their class", () => {
  assert.throws(
    () => gpt2.decode([50257]),
    (error) => error instanceof IsotokError && /^InputError: .*50257/.test(error.stack),
  );
});
