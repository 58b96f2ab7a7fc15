import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { load, VocabularyError } from "../../src/index.js";
import { asset, MODULE_URL, tiny } from "../support.js";

test("the default module is compiled once", async (context) => {
  const compile = context.mock.method(WebAssembly, "compile");
  await Promise.all([load(tiny()), load(tiny())]);
  await load(tiny());
  assert.equal(compile.mock.callCount(), 1);
});

test("the module may be bytes or a URL", async () => {
  const bytes = asset("isotok.wasm");
  for (const module of [bytes, new Blob([bytes]), MODULE_URL, MODULE_URL.href]) {
    assert.deepEqual([...(await load(tiny("a b"), { module })).encode("ab")], [256]);
  }
});

test("files may be any kind of bytes", async () => {
  const [bytes] = Object.values(tiny("a b"));
  const { buffer } = Uint8Array.of(9, ...bytes, 9);
  for (const file of [
    new DataView(buffer, 1, bytes.length),
    buffer.slice(1, -1),
    new Blob([bytes]),
  ]) {
    assert.deepEqual([...(await load({ "merges.txt.gz": file })).encode("ab")], [256]);
  }
});

test("a bad source or module is named", async () => {
  for (const name of ["bert", "__proto__"]) {
    await assert.rejects(
      load(name),
      new RegExp(`^VocabularyError: ${name} is not a file or a folder`),
    );
  }
  for (const source of [undefined, null, 1, ["gpt2"]]) {
    await assert.rejects(load(source), /^TypeError: source must be a path, a URL or bytes/);
  }
  await assert.rejects(load({ a: 1 }), /^TypeError: a file must be a path/);
  await assert.rejects(load(tiny("no-merge")), VocabularyError);
  await assert.rejects(load({}), VocabularyError);
  await assert.rejects(load("gpt2", { wasm: "" }), /^TypeError: there is no option wasm/);
  await assert.rejects(load("gpt2", { module: 1 }), /^TypeError: module must be bytes, a URL or/);
  const loadWith = (text) => load("gpt2", { module: Buffer.from(text) });
  await assert.rejects(loadWith("text"), /^InputError: module cannot be compiled/);
  await assert.rejects(loadWith("\0asm\x01\0\0\0"), /^InputError: module is not isotok's/);
});

test("a failed download says why, and can be tried again", async (context) => {
  const answers = [
    (response) => response.writeHead(404).end(),
    (response) => response.writeHead(200, { "Content-Type": "text/html" }).end("<!doctype html>"),
    (response) => response.destroy(),
    (response) => response.end(asset("isotok.wasm")),
  ];
  const server = createServer((_, response) => answers.shift()(response)).listen(0, "127.0.0.1");
  context.after(() => server.close().closeAllConnections());
  await once(server, "listening");
  const module = `http://127.0.0.1:${server.address().port}/isotok.wasm`;
  for (const reason of [/404/, /web page/, /fetch failed/]) {
    await assert.rejects(
      load(tiny(), { module }),
      ({ name, message }) =>
        name === "IsotokError" && message.startsWith(module) && reason.test(message),
    );
  }
  assert.equal((await load(tiny(), { module })).vocabSize, 257);
});
