// OpenAI's encodings by name, against tiktoken's own build for JavaScript.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { get_encoding } from "tiktoken";
import { encodingOf } from "../../src/files/shipped.js";
import { fromPretrained, load } from "../../src/index.js";

const TEXT = "They'RE 12345 cafés 🦜\n        x = 'Привет' <|endoftext|><|fim_suffix|>";

for (const name of ["r50k_base", "p50k_base", "p50k_edit", "cl100k_base", "o200k_base"]) {
  test(`${name} has tiktoken's ids, with no request`, async (context) => {
    const fetch = context.mock.method(globalThis, "fetch", () => assert.fail("a request"));
    const expected = get_encoding(name).encode(TEXT, "all");
    for (const tok of [await load(name), await fromPretrained(name)]) {
      assert.deepEqual(tok.encode(TEXT, { parseSpecial: true }), expected);
    }
    assert.equal(fetch.mock.callCount(), 0);
  });
}

test("a model's name or its start gives the encoding in tiktoken's table", () => {
  for (const [name, encoding] of Object.entries({
    "gpt-4o": "o200k_base",
    "gpt-4o-2024-05-13": "o200k_base",
    "gpt-4": "cl100k_base",
    "gpt-4-0314": "cl100k_base",
    "ft:gpt-4o:org:name": "o200k_base",
    "ft:gpt-4:org:name": "cl100k_base",
    "gpt-oss-20b": "o200k_harmony",
    "text-davinci-003": "p50k_base",
    "gpt-2": "gpt2",
    // These are models on the hub.
    gpt2: undefined,
    clip: undefined,
    "gpt-4o-fans/tokenizer": undefined,
    "bert-base-uncased": undefined,
  })) {
    assert.equal(encodingOf(name), encoding, name);
  }
});

test("a shipped encoding has no revision, and needs no cache", async () => {
  for (const options of [{ revision: "main" }, { subfolder: "a" }]) {
    await assert.rejects(fromPretrained("gpt-4o", options), /^InputError: gpt-4o ships with/);
  }
  const unneeded = { cacheDir: "none", localFilesOnly: true, token: "a", endpoint: "none" };
  const tok = await fromPretrained("gpt-oss-20b", {
    ...unneeded,
    specialTokens: { "<mine>": 300000 },
  });
  assert.deepEqual([tok.tokenToId("<|start|>"), tok.tokenToId("<mine>")], [200006, 300000]);
});

test("for load, a file with an encoding's name comes first", async (context) => {
  const [folder, before] = [mkdtempSync(join(tmpdir(), "isotok-")), process.cwd()];
  process.chdir(folder);
  context.after(() => {
    process.chdir(before);
    rmSync(folder, { recursive: true });
  });
  for (const name of ["r50k_base", "gpt2"]) writeFileSync(name, "a b");
  assert.deepEqual([...(await load("r50k_base")).encode("ab")], [256]);
  for (const tok of [await fromPretrained("r50k_base"), await load("gpt2")]) {
    assert.equal(tok.vocabSize, 50257);
  }
});
