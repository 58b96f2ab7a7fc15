import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { inspect } from "node:util";
import { fromPretrained, load } from "../../src/index.js";

const MERGES = "a b\nab c";
const folder = mkdtempSync(join(tmpdir(), "isotok-"));
const path = join(folder, "merges.txt");
writeFileSync(path, MERGES);
writeFileSync(join(folder, "README.md"), "not a vocabulary");
mkdirSync(join(folder, "empty"));
symlinkSync(join(folder, "nowhere"), join(folder, "tokenizer.json"));
after(() => rmSync(folder, { recursive: true }));

const idsOf = async (...request) => [...(await load(...request)).encode("abc")];

test("a source may be a path, a folder, bytes or files by name", async () => {
  const places = [path, folder].flatMap((place) => [place, pathToFileURL(place)]);
  const inMemory = [Buffer.from(MERGES), new File([MERGES], "a"), new URL("data:,a b%0Aab c")];
  for (const source of [...places, ...inMemory, { a: path }, new Map([["a", inMemory[0]]])]) {
    assert.deepEqual(await idsOf(source), [257]);
  }
});

test("only the chosen files are read", async (context) => {
  const weights = Object.defineProperty(new Blob([]), "size", { value: 2 ** 40 });
  const read = context.mock.method(weights, "arrayBuffer");
  const files = { "merges.txt": path, "model.safetensors": weights, "README.md": weights };
  assert.deepEqual(await idsOf(files), [257]);
  assert.equal(read.mock.callCount(), 0);
});

test("a message names the file or the folder", async () => {
  const empty = join(folder, "empty");
  for (const [source, start] of [
    [empty, `${empty}: found no tokenizer.json`],
    [join(folder, "README.md"), "README.md: this is no vocabulary"],
    [new File([], "mine.txt"), "mine.txt: the file is empty"],
    [{ a: empty }, `cannot read ${empty}`],
    ["", " is not a file or a folder"],
  ]) {
    const fits = ({ name, message }) => name === "VocabularyError" && message.startsWith(start);
    await assert.rejects(load(source), fits);
  }
  await assert.rejects(load(folder, { vocab: path }), /^TypeError: vocab goes with one merges/);
});

test("a URL object is fetched, and a string never is", async (context) => {
  const server = createServer(({ url }, response) => {
    response.writeHead(url.includes("absent") ? 404 : 200).end(url.includes("bad") ? "?" : MERGES);
  }).listen(0, "127.0.0.1");
  context.after(() => server.close().closeAllConnections());
  await once(server, "listening");
  const at = (name) => new URL(`http://127.0.0.1:${server.address().port}/model/${name}`);
  assert.deepEqual(await idsOf(at("merges.txt")), [257]);
  await assert.rejects(load(at("bad.txt?download=1")), /^VocabularyError: bad\.txt: /);
  await assert.rejects(load(at("absent")), /^VocabularyError: cannot read http.*404$/);
  await assert.rejects(load(at("merges.txt").href), /give a URL as a URL object$/);
});

test("options take JavaScript's values, and none is lost on the way", async () => {
  const entries = [["__proto__", 300]];
  for (const specialTokens of [new Map(entries), Object.fromEntries(entries)]) {
    assert.equal((await load(path, { specialTokens })).tokenToId("__proto__"), 300);
  }
  assert.deepEqual(await idsOf(path, { numMerges: 1n, pattern: undefined }), [256, 66]);
  for (const options of [{ numMerges: NaN }, { clean() {} }, { specialTokens: { a: undefined } }]) {
    await assert.rejects(load(path, options), /^InputError/);
  }
});

test("a file's content in place of its path gets a short error with the cure", async () => {
  const vocab = Object.fromEntries(Array.from({ length: 1e5 }, (_, id) => [`a/${id}`, id]));
  const texts = [JSON.stringify(vocab), '{"a": 0}', `{"${"a".repeat(999)}": 0}`, MERGES];
  for (const text of texts) {
    for (const request of [[text], [{ "tokenizer.json": text }], [path, { vocab: text }]]) {
      const error = await load(...request).catch((error) => error);
      assert.match(String(error), /^VocabularyError: a string is a path.*as bytes/);
      assert.ok(inspect(error).length < 2000);
    }
  }
  const others = [
    () => fromPretrained(texts[0]),
    () => load(path, { module: texts[0] }),
    () => load(new URL(`data:;base64,${texts[0]}`)),
  ];
  for (const other of others) await assert.rejects(other, ({ message }) => message.length < 2500);
});
