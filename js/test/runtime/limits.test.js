import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { compiled } from "../../src/files/assets.js";
import { Limits, load } from "../../src/index.js";
import { Instance } from "../../src/runtime/instance.js";
import { tiny, watchInstances } from "../support.js";

const past = (name) => new RegExp(`^LimitError: .*raise the limit ${name}`);

test("the defaults are the core's", async () => {
  const { limits } = new Instance(await compiled()).prepare({ limits: {} });
  const camelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  const core = Object.entries(limits).map(([name, value]) => [camelCase(name), value]);
  assert.deepEqual({ ...new Limits() }, Object.fromEntries(core));
});

test("limits are known integers, and never change", async () => {
  assert.throws(() => new Limits({ file_size: 1 }), /^TypeError: there is no option file_size/);
  for (const work of [1.5, "1", Infinity, null]) {
    assert.throws(() => new Limits({ work }), /^TypeError: the limit work must be an integer/);
  }
  assert.throws(() => Object.assign(new Limits(), { work: 1 }), TypeError);
  await assert.rejects(load(tiny(), { limits: { work: 0 } }), /^InputError: the limit work/);
});

test("a vocabulary may reach each limit, but not pass it", async () => {
  const merges = Buffer.from("a b\nab c");
  // 256 bytes, two merges, and <|endoftext|>, which is the longest token.
  for (const [name, spelled, needed] of [
    ["fileSize", "file_size", merges.length],
    ["entries", "entries", 259],
    ["tokenLength", "token_length", 13],
  ]) {
    const within = (value) => load(merges, { limits: new Limits({ [name]: value }) });
    assert.equal((await within(needed)).vocabSize, 259);
    await assert.rejects(within(needed - 1), past(spelled));
  }
});

test("a text past a limit costs one call", async () => {
  for (const [limits, name, text] of [
    [{ textSize: 4 }, "text_size", "ééa"],
    [{ work: 1 }, "work", "ab".repeat(50_000)],
    [{ memory: 32 << 20 }, "memory", " a".repeat(20_000_000)],
  ]) {
    const tok = await load(tiny("a b"), { limits });
    assert.throws(() => tok.encode(text), past(name));
    assert.deepEqual([...tok.encode("ab")], [256]);
  }
});

test("hitting the memory cap inside the module replaces the instance", async (context) => {
  const made = watchInstances(context);
  const tok = await load(tiny("a b"), { limits: { memory: 32 << 20 } });
  assert.throws(() => tok.encode(" a".repeat(5_000_000)), past("memory"));
  // The allocation that passes the cap traps before its pages are touched.
  assert.ok(made[0].memory.buffer.byteLength > 32 << 20);
  assert.deepEqual([...tok.encode("ab")], [256]);
  assert.equal(made.length, 2);
});

test("a text far past the limit is not copied", async (context) => {
  const made = watchInstances(context);
  const tok = await load(tiny("a b"), { limits: { textSize: 1000 } });
  const text = "a".repeat(100_000_000);
  for (const method of ["encode", "count", "tokenize", "normalize"]) {
    assert.throws(() => tok[method](text), past("text_size"));
  }
  assert.throws(() => tok.encodeBatch(["a", text]), /^LimitError: row 1: .*text_size/);
  assert.ok(made.every(({ memory }) => memory.buffer.byteLength < 32 << 20));
});

test("a file far past the limit is not read", async (context) => {
  const blob = Object.defineProperty(new Blob(["a b"]), "size", { value: 2 ** 40 });
  await assert.rejects(load(blob), past("file_size"));
  const folder = mkdtempSync(join(tmpdir(), "isotok-"));
  context.after(() => rmSync(folder, { recursive: true }));
  const path = join(folder, "merges.txt");
  writeFileSync(path, "a b");
  truncateSync(path, 2 ** 30);
  const fs = (await import("node:fs")).default;
  const read = context.mock.method(fs, "read");
  for (const source of [path, folder]) await assert.rejects(load(source), past("file_size"));
  assert.equal(read.mock.callCount(), 0);
});

test("an endless download is cut off", async (context) => {
  const server = createServer((_, response) => {
    const more = () => response.write("a b\n".repeat(1 << 16));
    response.on("drain", more);
    more();
  }).listen(0, "127.0.0.1");
  context.after(() => server.close().closeAllConnections());
  await once(server, "listening");
  const url = new URL(`http://127.0.0.1:${server.address().port}/merges.txt`);
  const hungUp = once(server, "request").then(([, response]) => once(response, "close"));
  await assert.rejects(load(url, { limits: { fileSize: 1 << 20 } }), past("file_size"));
  await hungUp;
});
