// Downloads side by side, `signal` and `onProgress`. Nothing is timed: the server holds its answers
// back until the requests that should overlap have all come.

import assert from "node:assert/strict";
import { getEventListeners, once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { sureToBeRead } from "../../src/files/ahead.js";
import { compiled } from "../../src/files/assets.js";
import { fromPretrained, load } from "../../src/index.js";
import { Instance } from "../../src/runtime/instance.js";
import { asset } from "../support.js";

const OPTIONS = { timeout: 60_000 };
const FILES = {
  "isotok.wasm": asset("isotok.wasm"),
  "tokenizer.json": JSON.stringify({
    model: { type: "BPE", vocab: { a: 0, b: 1, ab: 2 }, merges: ["a b"] },
  }),
  "merges.txt": "a b",
  "vocab.json": JSON.stringify(Object.fromEntries((await load(Buffer.from("a b"))).getVocab())),
  "tokenizer_config.json": '{"model_max_length": 9}',
};

/**
 * A hub whose one model has the files `names`. Its list of files is called "main".
 * `answer` takes a name, the response, and a function that sends the usual answer.
 */
async function hub(context, names, answer = (_name, _response, send) => send()) {
  const siblings = names.map((rfilename) => ({ rfilename }));
  const files = { ...FILES, main: JSON.stringify({ sha: "1".repeat(40), siblings }) };
  const server = createServer(({ url }, response) => {
    const name = url.split("/").at(-1);
    answer(name, response, () => response.end(files[name] ?? "{{ 1 }}"));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const cacheDir = mkdtempSync(join(tmpdir(), "isotok-hub-"));
  context.after(() => {
    server.close().closeAllConnections();
    rmSync(cacheDir, { recursive: true });
  });
  const endpoint = `http://127.0.0.1:${server.address().port}`;
  const at = (name) => new URL(`${endpoint}/${name}`);
  return { at, options: { endpoint, cacheDir, token: false } };
}

/** Answers none of `names` before all are asked for. */
function together(...names) {
  const held = [];
  return (name, _, send) => {
    if (!names.includes(name)) return send();
    if (held.push(send) === names.length) for (const release of held) release();
  };
}

for (const names of [
  ["tokenizer.json"],
  ["tokenizer.json", "tokenizer_config.json"],
  ["merges.txt", "vocab.json", "tokenizer_config.json"],
]) {
  test(`load fetches the module together with ${names}`, OPTIONS, async (context) => {
    const { at } = await hub(context, [], together("isotok.wasm", ...names));
    const source = names[1] ? new Map(names.map((name) => [name, at(name)])) : at(names[0]);
    const tok = await load(source, { module: at("isotok.wasm") });
    assert.equal(tok.count("ab"), 1);
  });
}

for (const [names, overlapping, more] of [
  [["merges.txt"], ["isotok.wasm", "main"]],
  [
    ["merges.txt", "vocab.json"],
    ["merges.txt", "vocab.json"],
  ],
  [
    ["tokenizer.json", "tokenizer_config.json"],
    ["isotok.wasm", "tokenizer.json", "tokenizer_config.json"],
  ],
  [["tokenizer.json"], ["isotok.wasm", "tokenizer.json"], { file: "tokenizer.json" }],
]) {
  test(`fromPretrained fetches ${overlapping} together`, OPTIONS, async (context) => {
    const { at, options } = await hub(context, names, together(...overlapping));
    const tok = await fromPretrained("org/a", { ...options, ...more, module: at("isotok.wasm") });
    assert.equal(tok.count("ab"), 1);
  });
}

test("what starts before the module has chosen is what it chooses", async () => {
  const instance = new Instance(await compiled());
  const names = `tokenizer.json tokenizer_config.json config.json special_tokens_map.json
    chat_template.jinja vocab.json merges.txt sentencepiece.bpe.model source.spm target.spm
    prophetnet.tokenizer model.safetensors`.split(/\s+/);
  for (let set = 1; set < 1 << names.length; set++) {
    const offered = names.filter((_, at) => set & (1 << at));
    for (const folder of [undefined, "folder"]) {
      const sure = sureToBeRead(offered, Boolean(folder));
      if (!sure.length) continue;
      const files = offered.map((name) => [name, 0]);
      const chosen = instance.prepare({ limits: {}, files, folder }).chosen.map(([, name]) => name);
      assert.deepEqual(
        sure.filter((name) => !chosen.includes(name)),
        [],
        `of ${offered}`,
      );
    }
  }
});

test("a model with many files does not get a connection for each", OPTIONS, async (context) => {
  const templates = Array.from({ length: 40 }, (_, at) => `additional_chat_templates/${at}.jinja`);
  let [open, most] = [0, 0];
  const { options } = await hub(context, ["merges.txt", ...templates], (_name, _response, send) => {
    most = Math.max(most, ++open);
    setTimeout(() => {
      open--;
      send();
    }, 10);
  });
  const tok = await fromPretrained("org/a", options);
  assert.equal(await tok.renderChat([{ role: "user", content: "" }], { template: "39" }), "1");
  assert.ok(most <= 6);
});

test("when several downloads fail, the cache still stands in", OPTIONS, async (context) => {
  let isDown = false;
  const names = ["merges.txt", "vocab.json", "tokenizer_config.json"];
  const siblings = names.map((rfilename) => ({ rfilename }));
  const { options } = await hub(context, names, (name, response, send) => {
    if (!isDown) send();
    else if (name === "main") response.end(JSON.stringify({ sha: "2".repeat(40), siblings }));
    else response.writeHead(500).end();
  });
  await fromPretrained("org/a", options);
  isDown = true;
  assert.equal((await fromPretrained("org/a", options)).maxLength, 9);
});

const CALLS = {
  load: ({ at }, more) => load(at("merges.txt"), more),
  fromPretrained: ({ options }, more) => fromPretrained("org/a", { ...options, ...more }),
  "fromPretrained with file": ({ options }, more) =>
    fromPretrained("org/a", { ...options, file: "merges.txt", ...more }),
};

for (const [title, call] of Object.entries(CALLS)) {
  test(`${title} reports progress, and ends each file with its size`, OPTIONS, async (context) => {
    let finish;
    const server = await hub(context, ["merges.txt"], (name, response, send) => {
      if (name !== "merges.txt") return send();
      response.writeHead(200, { "Content-Length": 8 }).write("a b\n");
      finish = () => response.end("ab c");
    });
    const reports = [];
    const onProgress = ({ file, loaded, total }) => {
      reports.push([file, loaded, total]);
      if (loaded === 4) finish();
    };
    await call(server, { onProgress });
    // Of a file by its name, only the start may be needed.
    const total = title.endsWith("file") ? null : 8;
    assert.deepEqual(reports, [
      ["merges.txt", 0, total],
      ["merges.txt", 4, total],
      ["merges.txt", 8, 8],
    ]);
  });

  for (const cause of ["signal", "onProgress"]) {
    test(`${title} hangs up when ${cause} ends it`, OPTIONS, async (context) => {
      let closed;
      const server = await hub(context, ["merges.txt"], (name, response, send) => {
        if (name !== "merges.txt") return send();
        closed = once(response, "close");
        response.write("a b");
      });
      const [controller, reason] = [new AbortController(), new Error("enough")];
      const onProgress = () => {
        if (cause === "onProgress") throw reason;
        controller.abort(reason);
      };
      const { signal } = controller;
      await assert.rejects(call(server, { signal, onProgress }), (error) => error === reason);
      await closed;
      assert.deepEqual(getEventListeners(signal, "abort"), []);
    });
  }

  test(`${title} asks for nothing with a signal that is aborted`, async (context) => {
    const server = await hub(context, [], () => assert.fail("a request"));
    await assert.rejects(call(server, { signal: AbortSignal.abort() }), { name: "AbortError" });
    await assert.rejects(call(server, { signal: {} }), /^TypeError: signal must be/);
    await assert.rejects(call(server, { onProgress: 1 }), /^TypeError: onProgress must be/);
  });
}

test("a compressed answer's length is not taken for the file's", async (context) => {
  const { at } = await hub(context, [], (_, response) =>
    response.setHeader("Content-Encoding", "gzip").end(gzipSync("a b")),
  );
  const totals = [];
  await load(at("merges.txt"), { onProgress: ({ total }) => totals.push(total) });
  assert.deepEqual(totals, [null, null, 3]);
});

test("a file that is not downloaded is reported once", async () => {
  const reports = [];
  await load("gpt2", { onProgress: (report) => reports.push(report) });
  const { length } = asset("gpt2.bin");
  assert.deepEqual(reports, [{ file: "gpt2.txt.gz", loaded: length, total: length }]);
});

test("an abort leaves the module's download to the other calls", OPTIONS, async (context) => {
  let answer;
  const controller = new AbortController();
  const { at } = await hub(context, [], (_name, _response, send) => {
    answer = send;
    controller.abort();
  });
  const [module, source] = [at("isotok.wasm"), Buffer.from("a b")];
  const other = load(source, { module });
  await assert.rejects(load(source, { module, signal: controller.signal }), { name: "AbortError" });
  answer();
  assert.equal((await other).count("ab"), 1);
});

test("an abort ends the wait for a retry", OPTIONS, async (context) => {
  const controller = new AbortController();
  const { options } = await hub(context, [], (_, response) => {
    response.writeHead(503, { "Retry-After": 500 }).end();
    setTimeout(() => controller.abort(), 100);
  });
  const timers = () => process.getActiveResourcesInfo().filter((kind) => kind === "Timeout").length;
  const before = timers();
  const { signal } = controller;
  await assert.rejects(fromPretrained("org/a", { ...options, signal }), { name: "AbortError" });
  await new Promise(setImmediate);
  assert.equal(timers(), before);
});
