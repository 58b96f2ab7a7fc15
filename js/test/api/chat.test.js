// What only JavaScript has: its values, its promises and the option `chatModule`.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import test from "node:test";
import { InputError, load } from "../../src/index.js";
import { asset, tiny, watchInstances } from "../support.js";

const tok = await load(tiny());
const HI = [{ role: "user", content: "Hi" }];
const CONTENT = "{{ messages[0].content }}";

test("values print as Python's do", async () => {
  const x = [
    [1, 1.5, 1e-7, 2n ** 70n, NaN, -Infinity, null, undefined, true, new Date(0)],
    { left: undefined, kept: "é" },
    new Map([
      ["b", 1],
      ["2", 2],
    ]),
  ];
  assert.equal(
    await tok.renderChat(HI, { template: "{{ x }}", x }),
    "[[1, 1.5, 1e-07, 1180591620717411303424, nan, -inf, None, None, True, " +
      "'1970-01-01T00:00:00.000Z'], {'kept': 'é'}, {'b': 1, '2': 2}]",
  );
});

test("a mistake rejects the promise", async () => {
  const endless = [{ role: "user" }];
  endless[0].content = endless;
  await assert.rejects(tok.encodeChat(endless, { template: CONTENT }), InputError);
  await assert.rejects(tok.renderChat(HI, { x: () => 1 }), /not a value of type Function/);
  await assert.rejects(tok.renderChat(HI, "template"), /options must be an object/);
  for (const [name, says] of [
    ["add_generation_prompt", /has no option add_generation_prompt/],
    ["addGenerationPromt", /did you mean addGenerationPrompt/],
    ["maxLength", /has no option maxLength/],
    ["returnTensors", /has no option returnTensors/],
    ["enableThinking", /calls enableThinking enable_thinking/],
  ]) {
    const options = { template: "{{ enable_thinking }}", [name]: true };
    await assert.rejects(tok.renderChat(HI, options), { name: "TypeError", message: says });
  }
});

test("a message may be an instance, and its reasoning may be continued", async () => {
  class Reply {
    role = "assistant";
    content = null;
    reasoning = "Hm";
  }
  const template = "{{ messages[1].content }}<{{ messages[1].reasoning_content }}>";
  assert.equal(await tok.renderChat([...HI, new Reply()], { template }), "<Hm>");
  const options = { template, continueFinalMessage: "reasoning_content" };
  assert.equal(await tok.renderChat([...HI, new Reply()], options), "<Hm");
});

test("the time is the host's", async (context) => {
  context.mock.timers.enable({ apis: ["Date"], now: new Date(2024, 1, 29, 23, 5) });
  const template = "{{ strftime_now('%d %b %Y %H:%M') }}";
  assert.equal(await tok.renderChat(HI, { template }), "29 Feb 2024 23:05");
});

test("the first chats make one instance, and see the messages as they were", async (context) => {
  const made = watchInstances(context);
  const fresh = await load(tiny());
  const before = made.length;
  const messages = structuredClone(HI);
  const first = fresh.renderChat(messages, { template: CONTENT });
  messages[0].content = "Bye";
  const second = fresh.renderChat(messages, { template: CONTENT });
  assert.deepEqual(await Promise.all([first, second]), ["Hi", "Bye"]);
  assert.equal(made.length, before + 1);
});

test("chatModule is read by the first chat, and not before", async () => {
  const absent = await load(tiny(), { chatModule: new URL("absent.wasm", import.meta.url) });
  await assert.rejects(absent.renderChat(HI), /absent.wasm cannot be read/);
  const given = await load(tiny(), { chatModule: asset("chat.wasm") });
  assert.equal(await given.withTokens(["a b"]).renderChat(HI, { template: CONTENT }), "Hi");
});

test("a folder's named templates are found", async (context) => {
  const folder = mkdtempSync(join(tmpdir(), "isotok-"));
  context.after(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, "additional_chat_templates"));
  writeFileSync(join(folder, "merges.txt"), "#version: 0.2\n");
  writeFileSync(join(folder, "chat_template.jinja"), "usual");
  writeFileSync(join(folder, "additional_chat_templates/tool_use.jinja"), "with tools");
  const own = await load(folder);
  assert.equal(await own.renderChat(HI), "usual");
  assert.equal(await own.renderChat(HI, { tools: [] }), "with tools");
});
