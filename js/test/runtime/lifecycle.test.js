import assert from "node:assert/strict";
import { test } from "node:test";
import { InputError, load, SandboxError } from "../../src/index.js";
import { tiny, watchInstances } from "../support.js";

test("2,000 dropped tokenizers give their memory back", async () => {
  const files = tiny("a b");
  // Each instance is sent a megabyte, and the loop never lets the event loop turn.
  const token = "a".repeat(1 << 20);
  for (let round = 0; round < 2000; round++) {
    assert.equal((await load(files)).tokenToId(token), null);
  }
  assert.ok(process.resourceUsage().maxRSS < 1 << 20, "the peak is under 1 GiB");
});

test("a trap costs one call, even if the user has reused the files", async (context) => {
  let isBroken = false;
  // A request that claims more bytes than the buffer holds makes the module trap.
  const made = watchInstances(context, (request) =>
    isBroken ? request.with(4, 2 ** 30) : request,
  );
  const files = tiny("a b");
  const tok = await load(files);
  files["merges.txt.gz"].fill(0);
  assert.throws(() => tok.decode([999]), InputError);
  isBroken = true;
  assert.throws(() => tok.encode("ab"), SandboxError);
  isBroken = false;
  assert.deepEqual([...tok.encode("ab")], [256]);
  assert.equal(made.length, 2);
});

test("an instance that a huge text has swollen is let go", async (context) => {
  const made = watchInstances(context);
  const tok = await load(tiny("a b"));
  assert.equal(tok.count(" a".repeat(25_000_000)), 50_000_000);
  assert.deepEqual([...tok.encode("ab")], [256]);
  assert.equal(made.length, 2);
  assert.ok(made[1].memory.buffer.byteLength < 32 << 20);
});

test("a limit names the row", async () => {
  const tok = await load(tiny("a b"), { limits: { textSize: 4 } });
  const texts = [...Array(9000).fill("a"), "too long"];
  assert.throws(() => tok.encodeBatch(texts), /^LimitError: row 9000: /);
});
