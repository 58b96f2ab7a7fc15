import assert from "node:assert/strict";
import { test } from "node:test";
import { compact, writeText } from "../../src/runtime/text.js";

// What Python's "surrogatepass" gives.
const TEXT = "a\ud800é\ufffd🦜\udfff\udbff";
const HEX = "61eda080c3a9efbfbdf09fa69cedbfbfedafbf";

test("lone surrogates are written like other code points", () => {
  const memory = Buffer.alloc(64);
  assert.equal(memory.toString("hex", 5, 5 + writeText(TEXT, memory, 5)), HEX);
});

test("also in a huge text", () => {
  const bytes = compact("é".repeat(5_000_000) + TEXT);
  assert.equal(Buffer.from(bytes).toString("hex", 10_000_000), HEX);
});
