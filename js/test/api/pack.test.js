import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "../../src/index.js";
import { tiny } from "../support.js";

// "a" is 64, "b" 65, "ab" 256, <|endoftext|> 257, and added tokens follow.
const TEMPLATE = "{% for m in messages %}<turn>{{ m.content }}{{ eos_token }}{% endfor %}";
const CHAT = [{ role: "user", content: "aba" }];
const config = (settings) => ({ "tokenizer_config.json": Buffer.from(JSON.stringify(settings)) });

test("a packed file has the added tokens, the settings and the chat template", async () => {
  const settings = { chat_template: TEMPLATE, eos_token: "<|endoftext|>", model_max_length: 9 };
  const tok = (await load({ ...tiny("a b"), ...config(settings) })).withSpecialTokens(["<turn>"]);
  const again = await load(tok.pack());
  assert.deepEqual([...again.encode("aba"), again.maxLength], [256, 64, 9]);
  assert.equal(await again.renderChat(CHAT), "<turn>aba<|endoftext|>");
  assert.deepEqual([...(await again.encodeChat(CHAT))], [258, 256, 64, 257]);
  assert.equal(await again.withChatTemplate("{{ eos_token }}!").renderChat(CHAT), "<|endoftext|>!");
});

test("named templates, and a model's own special tokens, are packed too", async () => {
  const chat_template = [
    { name: "default", template: "{{ image_token }}" },
    { name: "tool_use", template: "{{ tools | length }}" },
  ];
  const settings = { chat_template, extra_special_tokens: { image_token: "<image>" } };
  const again = await load((await load({ ...tiny("a b"), ...config(settings) })).pack());
  assert.equal(await again.renderChat(CHAT), "<image>");
  assert.equal(await again.renderChat(CHAT, { tools: [{}, {}] }), "2");
});

test("the bytes are the caller's own", async () => {
  const tok = await load(tiny("a b"));
  const packed = tok.pack();
  assert.equal(packed.byteLength, packed.buffer.byteLength);
  tok.encode("b".repeat(1 << 20));
  tok.withTokens(["c"]).pack();
  assert.deepEqual([...(await load(packed)).encode("ab")], [256]);
});
