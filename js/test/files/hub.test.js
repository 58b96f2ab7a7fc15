// `fromPretrained`, against a server of our own that answers as the hub does.

import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { inspect } from "node:util";
import { fromPretrained, load } from "../../src/index.js";
import { tiny } from "../support.js";

const COMMIT = "1".repeat(40);
const SECRET = "hf_made_up_for_this_test";
// With the merge "a b", "a" is 64, "b" 65 and "ab" 256.
const FILES = {
  "tokenizer_config.json": '{"model_max_length": 9}',
  "merges.txt.gz": tiny("a b")["merges.txt.gz"],
  "model.safetensors": "never fetched",
  "tokenizer/merges.txt.gz": tiny("b a")["merges.txt.gz"],
  "../merges.txt": "outside the model",
};

/** The options that reach a hub with the models org/open and org/private, and what it was asked. */
async function hub(context) {
  const asked = [];
  const server = createServer(({ url, headers }, response) => {
    asked.push(url);
    const [, name, revision] = url.match(/^\/api\/models\/org\/(\w+)\/revision\/(.*)/) ?? [];
    const file = url.split(`/resolve/${COMMIT}/`)[1];
    if (url.includes("private") && headers.authorization !== `Bearer ${SECRET}`) {
      response.writeHead(401).end();
    } else if (["open", "private"].includes(name) && ["main", "refs%2Fpr%2F1"].includes(revision)) {
      const siblings = Object.keys(FILES).map((rfilename) => ({ rfilename }));
      response.end(JSON.stringify({ sha: COMMIT, siblings }));
    } else {
      response.writeHead(file in FILES ? 200 : 404).end(FILES[file]);
    }
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const cacheDir = mkdtempSync(join(tmpdir(), "isotok-hub-"));
  const stop = () => server.close().closeAllConnections();
  context.after(() => {
    stop();
    rmSync(cacheDir, { recursive: true });
  });
  const endpoint = `http://127.0.0.1:${server.address().port}`;
  return { options: { endpoint, cacheDir, token: false }, asked, stop };
}

test("fetches only the tokenizer's files, and each once", async (context) => {
  const { options, asked } = await hub(context);
  for (let round = 0; round < 2; round++) {
    const tok = await fromPretrained("org/open", options);
    assert.deepEqual([...tok.encode("aba"), tok.maxLength], [256, 64, 9]);
  }
  const fetched = asked
    .filter((url) => url.includes("resolve"))
    .map((url) => url.split("/").at(-1));
  assert.deepEqual(fetched, ["merges.txt.gz", "tokenizer_config.json"]);
});

test("takes a subfolder, a revision and the options of load", async (context) => {
  const { options } = await hub(context);
  const more = { subfolder: "tokenizer", revision: "refs/pr/1", specialTokens: { "<x>": 300 } };
  const tok = await fromPretrained("org/open", { ...options, ...more });
  assert.deepEqual([...tok.encode("aba<x>", { parseSpecial: true })], [64, 256, 300]);
  await assert.rejects(
    fromPretrained("org/open", { ...options, subfolder: ".." }),
    /subfolder must/,
  );
  await assert.rejects(fromPretrained("org/open", { ...options, revision: "x" }), /404; check the/);
});

test("a private model needs its token, which the tokenizer does not keep", async (context) => {
  const { options, asked } = await hub(context);
  await assert.rejects(fromPretrained("org/private", options), /^VocabularyError: .*give a token/);
  const tok = await fromPretrained("org/private", { ...options, token: SECRET });
  assert.equal(tok.count("ab"), 1);
  assert.ok(!asked.join().includes(SECRET));
  const error = await fromPretrained("org/private", { ...options, token: `${SECRET}\nx` }).catch(
    inspect,
  );
  assert.match(error, /token must be printable/);
  assert.ok(!error.includes(SECRET));
});

test("works from the cache, unless that lacks a file", async (context) => {
  const { options, asked, stop } = await hub(context);
  const local = { ...options, localFilesOnly: true };
  await assert.rejects(fromPretrained("org/open", local), /cache lacks the files of org\/open/);
  assert.deepEqual(asked, []);
  await fromPretrained("org/open", options);
  stop();
  for (const offline of [local, options]) {
    assert.equal((await fromPretrained("org/open", offline)).maxLength, 9);
  }
  const snapshot = join(options.cacheDir, "models--org--open/snapshots", COMMIT);
  rmSync(join(snapshot, "tokenizer_config.json"));
  await assert.rejects(fromPretrained("org/open", local), /cache lacks tokenizer_config.json of/);
});

test("a file past the limit is refused, and not kept", async (context) => {
  const { options } = await hub(context);
  await assert.rejects(
    fromPretrained("org/open", { ...options, limits: { fileSize: 25 } }),
    /^LimitError/,
  );
  const snapshot = join(options.cacheDir, "models--org--open/snapshots", COMMIT);
  assert.deepEqual(readdirSync(snapshot), ["tokenizer_config.json"]);
});

test("load and fromPretrained point to each other", async (context) => {
  const { options } = await hub(context);
  await assert.rejects(load("org/open"), /on the hub, use fromPretrained/);
  await assert.rejects(fromPretrained("./folder", options), /is a path, .*use load/);
});
