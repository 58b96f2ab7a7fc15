import assert from "node:assert/strict";
import { test } from "node:test";
import { DecodeStream, load, Tokenizer } from "../../src/index.js";
import { tiny } from "../support.js";

// "a" is 64, "b" 65, "c" 66 and "ab" 256.
const tok = await load(tiny("a b"));
const int32 = { padId: 0, dtype: "int32" };

test("a tokenizer is a function and a Tokenizer", () => {
  assert.equal(typeof tok, "function");
  assert.ok(tok instanceof Tokenizer);
  assert.deepEqual(tok.call(null, "ab", int32).inputIds, Int32Array.of(256));
});

test("arrays are flat, and of 64 bits unless told", () => {
  assert.deepEqual(tok(["abc", "c"], { padId: 7 }), {
    inputIds: BigInt64Array.of(256n, 66n, 66n, 7n),
    attentionMask: BigInt64Array.of(1n, 1n, 1n, 0n),
    shape: [2, 2],
  });
  assert.deepEqual(tok(["ccc"], { ...int32, maxLength: 2n, windows: true }), {
    inputIds: Int32Array.of(66, 66, 66, 0),
    attentionMask: Int32Array.of(1, 1, 1, 0),
    rows: Int32Array.of(0, 0),
    shape: [2, 2],
  });
  assert.deepEqual(tok([], int32).shape, [0, 0]);
});

test("without padding, each row has a buffer of its own", () => {
  const result = tok(["abc", "", "c"], { padding: false });
  assert.deepEqual(result.inputIds, [
    BigInt64Array.of(256n, 66n),
    BigInt64Array.of(),
    BigInt64Array.of(66n),
  ]);
  assert.deepEqual(result.shape, [3, null]);
  assert.equal(result.inputIds[2].buffer.byteLength, 8);
});

test("the second argument is pairs or options", () => {
  for (const none of [null, undefined]) {
    assert.deepEqual(tok("a", none, int32).inputIds, Int32Array.of(64));
  }
  for (const pairs of ["b", ["b"], new Set("b"), ["b"].values()]) {
    assert.deepEqual(tok(["a"], pairs, int32).inputIds, Int32Array.of(64, 65));
  }
  assert.deepEqual(tok("a", "", int32).shape, [1, 1]);
  assert.throws(() => tok("a", int32, int32), /^TypeError: pairs must be a sequence/);
  assert.throws(() => tok("a", { max_length: 1 }), /^TypeError: there is no option max_length/);
  assert.throws(() => tok("a", { ...int32, maxLength: Number.NaN }), /^TypeError: maxLength must/);
});

test("slices of a large batch are padded to one width", () => {
  const texts = [...Array(9000).fill("a"), "abc"];
  for (const [paddingSide, short] of Object.entries({ right: [64, 7], left: [7, 64] })) {
    const { inputIds, attentionMask, shape } = tok(texts, { ...int32, padId: 7, paddingSide });
    const expected = Int32Array.from([...Array(9000).fill(short).flat(), 256, 66]);
    assert.deepEqual(shape, [9001, 2]);
    assert.deepEqual(inputIds, expected);
    assert.deepEqual(
      attentionMask,
      expected.map((id) => Number(id !== 7)),
    );
  }
  assert.throws(() => tok(texts, { ...int32, maxLength: 1 }), /^InputError: row 9000: /);
});

test("a huge text is refused by its size, not by the memory that a copy takes", async () => {
  const small = await load(tiny("a b"), { limits: { textSize: 4, memory: 32 << 20 } });
  const huge = "a".repeat(40 << 20);
  assert.throws(() => small("a", huge, int32), /^LimitError: row 0: .*text_size/);
  assert.throws(() => small.encodeWithOffsets(huge), /^LimitError: .*text_size/);
});

test("offsets are what `slice` takes", () => {
  const text = "😀ab\ud800c";
  const { ids, offsets } = tok.encodeWithOffsets(text);
  assert.deepEqual(ids, tok.encode(text));
  assert.deepEqual(
    offsets.map((span) => text.slice(...span)),
    [...Array(4).fill("😀"), "ab", ...Array(3).fill("\ud800"), "c"],
  );
});

test("streams keep their own bytes between other calls", () => {
  const [one, two] = [tok.decodeStream(), tok.decodeStream()];
  const [euro, dash] = [tok.encode("€"), tok.encode("—")];
  const pieces = Array.from(euro, (id, at) => one.step(id) + two.step(BigInt(dash[at])));
  assert.deepEqual(pieces, ["", "", "€—"]);
  assert.throws(() => new DecodeStream(), TypeError);
});

test("a flush that fails still starts anew", () => {
  const stream = tok.decodeStream({ errors: "strict" });
  stream.step(tok.encode("€")[0]);
  assert.throws(() => stream.flush(), /^InputError/);
  assert.equal(stream.step(256), "ab");
});

test("new markers belong to the new tokenizer only", () => {
  const size = tok.vocabSize;
  const more = tok.withSpecialTokens(new Set(["<a>"])).withSpecialTokens(["<b>"]);
  const { inputIds } = more("<b><a>", { ...int32, parseSpecial: true });
  assert.deepEqual(inputIds, Int32Array.of(size + 1, size));
  assert.equal(tok.tokenToId("<a>"), null);
  for (const token of [undefined, 1n, new Date(0)]) {
    assert.throws(() => tok.withSpecialTokens([token]), /^TypeError: a token must be a string/);
  }
});
