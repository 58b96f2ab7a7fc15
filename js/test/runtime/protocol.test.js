// The host follows what the core states: its options, and each reply's own columns.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { tokenBytes } from "../../src/api/internals.js";
import { camelCase } from "../../src/api/options.js";
import { load } from "../../src/index.js";
import { LOAD_OPTIONS, ROW_OPTIONS } from "../../src/runtime/protocol.js";
import { readTable, stack } from "../../src/runtime/table.js";

/** A reply with a column that the host has never heard of. */
function table(width, ends, spans) {
  const columns = [{ name: "spans", type: "int32", per_token: 2, pad: -1 }];
  const description = Buffer.from(JSON.stringify({ width, pads_left: true, columns }));
  const parts = [description, Uint32Array.from(ends), Uint32Array.from(spans)];
  return readTable({ part: (index) => parts[index], numbers: (index) => parts[index] });
}

test("a column with two values per token is padded with its own value", () => {
  assert.deepEqual(stack([table(1, [1], [0, 1]), table(2, [2], [2, 3, 4, 5])], BigInt64Array), {
    spans: BigInt64Array.of(-1n, -1n, 0n, 1n, 2n, 3n, 4n, 5n),
    shape: [2, 2],
  });
});

test("such a column is split by tokens without padding", () => {
  const { spans } = stack([table(null, [1, 3], [0, 1, 2, 3, 4, 5])], Int32Array);
  assert.deepEqual(spans, [Int32Array.of(0, 1), Int32Array.of(2, 3, 4, 5)]);
});

test("each of the core's options has a type", () => {
  for (const [file, names] of Object.entries({ load: LOAD_OPTIONS, call: ROW_OPTIONS })) {
    const types = readFileSync(new URL(`../../types/api/${file}.d.ts`, import.meta.url), "utf8");
    for (const name of names) assert.ok(types.includes(` ${camelCase(name)}?:`), name);
  }
});

test("an integer that JSON cannot carry is refused, not dropped", async () => {
  const clip = await load("clip");
  for (const maxLength of [1e30, 10n ** 400n]) {
    assert.throws(() => clip("a", { maxLength }), /^InputError: max_length must be a whole/);
  }
});

test("a token's bytes are those that it has in the middle of a text", async () => {
  const bpe = new URL("../../../tests/identical/files/bpe.model", import.meta.url);
  for (const [source, tokens, texts] of [
    ["gpt2", ["Ġcat", "Ã", "<|endoftext|>"], [" cat", "\xc3", "<|endoftext|>"]],
    ["clip", ["cat</w>"], ["cat "]],
    [bpe, ["▁cat", "<0xC3>", "<s>", "<unk>"], [" cat", "\xc3", "<s>", "<unk>"]],
  ]) {
    const tok = await load(source);
    const ids = tokens.map((token) => tok.tokenToId(token));
    const spelled = tokenBytes(tok, ids).map((bytes) => String.fromCharCode(...bytes));
    assert.deepEqual(spelled, texts);
    assert.throws(() => tokenBytes(tok, [-1]), /^InputError: no token has the id -1/);
  }
});
