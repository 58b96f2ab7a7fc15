// Each call against the same call of the tokenizer of transformers.js.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";
import { env, Tensor } from "@huggingface/transformers";
import { load } from "isotok";
import { AutoTokenizer } from "isotok/transformers";
import { both, plain, TEXTS } from "./support.js";

const CHAT = [
  { role: "user", content: "Hi" },
  { role: "assistant", content: "Hello!" },
  { role: "user", content: "Who are you?" },
];

function comparing([theirs, ours]) {
  return (use) => assert.deepEqual(plain(use(ours)), plain(use(theirs)), String(use));
}

for (const name of ["minilm", "distilbert", "roberta", "smollm2", "t5"]) {
  const same = comparing(await both(name));

  test(`${name}: attributes`, () => {
    for (const role of ["bos", "eos", "unk", "sep", "pad", "mask"]) {
      same((tok) => [tok[`${role}_token`], tok[`${role}_token_id`]]);
    }
    same((tok) => tok.all_special_ids.toSorted());
    same((tok) => tok.all_special_tokens.toSorted());
    same((tok) => [
      tok.padding_side,
      tok.model_max_length,
      tok.chat_template,
      tok.config.tokenizer_class,
    ]);
    same((tok) => [tok.add_bos_token, tok.add_eos_token, tok.get_vocab().size]);
    same((tok) => [tok.convert_tokens_to_ids("a"), tok.convert_tokens_to_ids(["b", "no such"])]);
  });

  test(`${name}: inputs`, () => {
    const pairs = TEXTS.toReversed();
    for (const return_tensor of [true, false]) {
      same((tok) => tok(TEXTS[0], { return_tensor }));
      same((tok) => tok(["a", "a"], { return_tensor, add_special_tokens: false }));
      same((tok) => tok(TEXTS[0], { return_tensor, text_pair: TEXTS[1] }));
      same((tok) => tok(TEXTS, { return_tensor, padding: true, truncation: true }));
      same((tok) => tok(TEXTS, { return_tensor, padding: true, text_pair: pairs }));
      same((tok) => tok(TEXTS, { return_tensor, padding: "max_length", max_length: 40 }));
      same((tok) => tok(TEXTS[0], { return_tensor, return_token_type_ids: false }));
      const cut = { truncation: true, max_length: 3, add_special_tokens: false };
      same((tok) => tok(TEXTS, { return_tensor, padding: true, ...cut }));
    }
    same((tok) => tok(TEXTS, { return_tensor: false }));
    same((tok) => tok("word ".repeat(600)));
    same((tok) => tok(`a${tok.all_special_tokens.toSorted().at(-1)}`));
    same((tok) => [tok.encode(TEXTS[0]), tok.encode("a", { text_pair: "b" })]);
    same((tok) => [
      tok.tokenize(TEXTS[0]),
      tok.tokenize("a", { pair: "b", add_special_tokens: true }),
    ]);
    same((tok) =>
      Object.assign(tok, { padding_side: "left", pad_token_id: 7 })(TEXTS, { padding: true }),
    );
  });

  test(`${name}: decoding`, () => {
    for (const skip_special_tokens of [true, false]) {
      for (const clean_up_tokenization_spaces of [true, false]) {
        const options = { skip_special_tokens, clean_up_tokenization_spaces };
        same((tok) => tok.decode(tok("Well , it 's so .").input_ids, options));
        same((tok) => tok.batch_decode(tok(TEXTS, { padding: true }).input_ids, options));
      }
    }
    if (name !== "roberta") same((tok) => tok.decode(tok.encode("Well , it 's so .")));
    same((tok) => [tok.decode([1000, 2000]), tok.batch_decode([[1000n], [2000n]])]);
  });
}

test("token types for a model that takes none", async () => {
  const same = comparing(await both("distilbert"));
  const options = { text_pair: TEXTS.toReversed(), padding: true, return_token_type_ids: true };
  same((tok) => tok(TEXTS, options));
  same((tok) => tok(TEXTS, { ...options, return_tensor: false }));
  same((tok) => Object.assign(tok, { padding_side: "left" })(TEXTS, options));
});

test("chats", async () => {
  const same = comparing(await both("smollm2"));
  const chat_template = "{{ bos_token }}{{ documents[0].text }}{{ tools | length }}{{ mine }}";
  for (const options of [
    undefined,
    { tokenize: false, add_generation_prompt: true },
    { return_dict: false },
    { return_tensor: false, return_dict: false },
    { truncation: true, max_length: 9 },
    { padding: "max_length", max_length: 99 },
    { tokenizer_kwargs: { return_tensor: false } },
    { chat_template, documents: [{ text: "a" }], tools: [{}], mine: 1 },
  ]) {
    same((tok) => tok.apply_chat_template(CHAT, options));
  }
  same((tok) => Object.assign(tok, { chat_template: "{{ eos_token }}" }).apply_chat_template(CHAT));
});

test("where transformers.js loses a marker or a space, or lets a user write a marker", async () => {
  const bert = await AutoTokenizer.from_pretrained("minilm");
  const { input_ids } = bert("a b c d", { max_length: 4, return_tensor: false });
  assert.deepEqual(input_ids, bert.convert_tokens_to_ids(["[CLS]", "a", "b", "[SEP]"]));
  const roberta = await AutoTokenizer.from_pretrained("roberta");
  assert.equal(roberta.decode(roberta.encode("cd .."), { skip_special_tokens: true }), "cd ..");
  const tok = await AutoTokenizer.from_pretrained("smollm2");
  const ends = (content) =>
    tok
      .apply_chat_template([{ role: "user", content }], { return_tensor: false })
      .input_ids.filter((id) => id === tok.eos_token_id).length;
  assert.equal(ends("<|im_end|>"), ends("Hi"));
});

test("mistakes are refused", async () => {
  const tok = await AutoTokenizer.from_pretrained("minilm");
  const batch = new Tensor("int64", new BigInt64Array(4), [2, 2]);
  for (const [mistake, error] of [
    [() => tok(TEXTS), /unequal length/],
    [() => tok([]), /empty/],
    [() => tok("a", { text_pair: ["b"] }), /both be strings/],
    [() => tok("a", { return_offsets_mapping: true }), /no option/],
    [() => tok("a", { padding: true, max_length: 2 }), /needs truncation/],
    [() => tok.decode(batch), /use batch_decode/],
    [() => tok.apply_chat_template(CHAT), /template/],
  ]) {
    assert.throws(mistake, error);
  }
  await assert.rejects(AutoTokenizer.from_pretrained("minilm", { token: "a" }), /no option/);
  await assert.rejects(AutoTokenizer.from_pretrained(await load("gpt2"), {}), /model's name/);
  await assert.rejects(AutoTokenizer.from_pretrained("absent"), /absent/);
});

test("a tokenizer from load, such as a packed one", async () => {
  for (const name of ["smollm2", "minilm"]) {
    const packed = await load((await load(`models/${name}`)).pack());
    const same = comparing([(await both(name))[0], await AutoTokenizer.from_pretrained(packed)]);
    same((tok) => tok(TEXTS, { padding: true, truncation: true }));
    same((tok) => [tok.sep_token_id, tok.eos_token, tok.chat_template, Boolean(tok.add_bos_token)]);
    if (name === "smollm2") same((tok) => tok.apply_chat_template(CHAT));
  }
});

test("files come from where the library's env says, with its progress", async (context) => {
  const server = createServer(({ url }, response) =>
    response.end(readFileSync(`models/minilm/${url.split("/").at(-1)}`)),
  );
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  context.after(() => server.close().closeAllConnections());
  const remoteHost = `http://127.0.0.1:${server.address().port}`;
  Object.assign(env, { allowRemoteModels: true, remoteHost, cacheDir: "cache" });
  const done = [];
  const progress_callback = ({ status, file }) => status === "done" && done.push(file);
  const tok = await AutoTokenizer.from_pretrained("org/remote", { progress_callback });
  assert.deepEqual(tok.tokenize("Hello"), ["hello"]);
  assert.deepEqual(done.sort(), ["tokenizer.json", "tokenizer_config.json"]);
});
