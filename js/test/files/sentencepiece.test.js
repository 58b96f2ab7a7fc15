// Folders on disk. The ids are those of transformers, from the table that every runtime runs.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { load } from "../../src/index.js";

const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url));
const ROWS = String(read("tests/identical/cases.jsonl")).trim().split("\n").map(JSON.parse);
const row = (name) => ROWS.find((one) => one.name === `${name} encode`);

function folderOf(context, files) {
  const folder = mkdtempSync(join(tmpdir(), "isotok-"));
  context.after(() => rmSync(folder, { recursive: true }));
  for (const [name, { $file, $utf8 }] of Object.entries(files)) {
    writeFileSync(join(folder, name), $utf8 ?? read($file));
  }
  return folder;
}

function check(tokenizer, { args: [text], expect }) {
  assert.deepEqual([...tokenizer.encode(text, { addSpecial: true, parseSpecial: true })], expect);
}

test("T5's folder names its family, and options override it", async (context) => {
  const folder = folderOf(context, {
    "spiece.model": row("t5").source,
    "config.json": { $utf8: '{"model_type": "t5"}' },
  });
  check(await load(folder), row("t5"));
  check(await load(folder, { legacy: false, extraIds: 2 }), row("t5, not legacy"));
});

test("Marian's folder has two sides", async (context) => {
  const folder = folderOf(context, row("marian").source);
  check(await load(folder), row("marian"));
  check(await load(folder, { side: "target" }), row("marian target"));
});

test("a stream holds back a long run of byte tokens, and then gives all of it", async () => {
  const tok = await load(read("tests/identical/files/fallback-tokenizer.txt"));
  const text = `${"猫".repeat(1000)} cat`;
  const stream = tok.decodeStream();
  assert.equal(Array.from(tok.encode(text), (id) => stream.step(id)).join(""), text);
  assert.equal(stream.flush(), "");
});
