// The pipelines of transformers.js, once with its tokenizer and once with ours. Only the embeddings
// come from a real model. The other models are made up, and what they are given is compared too.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import * as library from "@huggingface/transformers";
import { AutoTokenizer } from "isotok/transformers";
import { both, plain, TEXTS } from "./support.js";

const { Tensor, TextStreamer } = library;

/** Scores with the dimensions `dims`, which change with any of the ids. */
function scores({ input_ids }, dims) {
  const seed = input_ids.data.reduce((sum, id) => (31 * sum + Number(id)) % 1009, dims.length);
  const length = dims.reduce((product, size) => product * size);
  const data = Float32Array.from({ length }, (_, at) => Math.sin(seed + at * at));
  return new Tensor("float32", data, dims);
}

async function compare(name, Pipeline, task, makeModel, run) {
  const outcomes = [];
  for (const tokenizer of await both(name)) {
    const given = [];
    const model = makeModel((inputs) => given.push(plain(inputs)), tokenizer);
    const result = await run(new Pipeline({ task, model, tokenizer }));
    assert.ok(given.length);
    outcomes.push({ given, result });
  }
  assert.deepEqual(outcomes[1], outcomes[0]);
  return outcomes[1].result;
}

function encoder(outputs) {
  const labels = ["contradiction", "neutral", "entailment"];
  const config = {
    id2label: { ...labels },
    label2id: Object.fromEntries(labels.map((label, id) => [label, id])),
  };
  return (note) => {
    const model = async (inputs) => {
      note(inputs);
      return outputs(inputs, inputs.input_ids.dims);
    };
    return Object.assign(model, { config });
  };
}

/** A model that always gives `reply`. */
function generator(reply) {
  return (note, tokenizer) => ({
    config: {},
    async generate({ streamer, ...inputs }) {
      note(inputs);
      const ids = tokenizer.encode(reply, { add_special_tokens: false }).map(BigInt);
      const prompts = inputs.input_ids.tolist();
      streamer?.put(prompts);
      for (const id of ids) streamer?.put([[id]]);
      streamer?.end();
      const data = BigInt64Array.from(prompts.flatMap((prompt) => [...prompt, ...ids]));
      return new Tensor("int64", data, [prompts.length, data.length / prompts.length]);
    },
  });
}

test("embeddings from all-MiniLM-L6-v2", async () => {
  const embed = await library.pipeline("feature-extraction", "minilm", { dtype: "q8" });
  const options = { pooling: "mean", normalize: true };
  const expected = await embed(TEXTS, options);
  embed.tokenizer = await AutoTokenizer.from_pretrained("minilm");
  const embeddings = await embed(TEXTS, options);
  assert.deepEqual(embeddings.dims, [TEXTS.length, 384]);
  assert.deepEqual(embeddings.data, expected.data);
});

test("classification", async () => {
  const ofRows = encoder((inputs, [rows]) => ({ logits: scores(inputs, [rows, 3]) }));
  const ofTokens = encoder((inputs, dims) => ({ logits: scores(inputs, [...dims, 3]) }));
  await compare(
    "distilbert",
    library.TextClassificationPipeline,
    "text-classification",
    ofRows,
    (run) => run(TEXTS),
  );
  await compare(
    "roberta",
    library.ZeroShotClassificationPipeline,
    "zero-shot-classification",
    ofRows,
    (run) => run(TEXTS, ["code", "travel"]),
  );
  await compare(
    "minilm",
    library.TokenClassificationPipeline,
    "token-classification",
    ofTokens,
    (run) => run(TEXTS, { aggregation_strategy: "simple" }),
  );
});

test("fill-mask", async () => {
  const model = encoder((inputs, dims) => ({ logits: scores(inputs, [...dims, 30000]) }));
  await compare("minilm", library.FillMaskPipeline, "fill-mask", model, (run) =>
    run(["Paris is the [MASK] of France.", "[MASK]!"]),
  );
});

test("question answering", async () => {
  const model = encoder((inputs, dims) => ({
    start_logits: scores(inputs, dims),
    end_logits: scores(inputs, dims),
  }));
  await compare(
    "distilbert",
    library.QuestionAnsweringPipeline,
    "question-answering",
    model,
    (run) => run(["Where?", "What is it?"], [TEXTS[0], TEXTS[1]], { top_k: 3 }),
  );
});

test("a chat with a TextStreamer, and a batch that is padded on the left", async () => {
  const reply = "Sure, 你好 🦜 it's\n  done.";
  const model = generator(`${reply}<|im_end|>`);
  const run = async (generate) => {
    const pieces = [];
    const streamer = new TextStreamer(generate.tokenizer, {
      skip_prompt: true,
      callback_function: (piece) => pieces.push(piece),
    });
    const [chat] = await generate([{ role: "user", content: TEXTS[0] }], { streamer });
    return { pieces, chat, batch: await generate(TEXTS) };
  };
  const { pieces, chat } = await compare(
    "smollm2",
    library.TextGenerationPipeline,
    "text-generation",
    model,
    run,
  );
  assert.deepEqual([pieces.join(""), chat.generated_text.at(-1).content], [reply, reply]);
});

test("translation, by a prompt and by the languages' markers", async () => {
  const translate = (name, run) =>
    compare(name, library.TranslationPipeline, "translation", generator("b"), run);
  await translate("t5", (run) => run(TEXTS));

  const special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "eng_Latn", "deu_Latn", "fra_Latn"];
  const vocab = Object.fromEntries([...special, "a", "b"].map((token, id) => [token, id]));
  const flags = { single_word: false, lstrip: false, rstrip: false, normalized: false };
  const marker = (id) => ({ SpecialToken: { id, type_id: 0 } });
  const text = (id) => ({ Sequence: { id, type_id: 0 } });
  const files = {
    "tokenizer_config.json": {
      tokenizer_class: "NllbTokenizer",
      pad_token: "<pad>",
      eos_token: "</s>",
    },
    "tokenizer.json": {
      added_tokens: special.map((content, id) => ({ id, content, special: true, ...flags })),
      normalizer: null,
      pre_tokenizer: { type: "WhitespaceSplit" },
      post_processor: {
        type: "TemplateProcessing",
        single: [marker("eng_Latn"), text("A"), marker("</s>")],
        pair: [marker("eng_Latn"), text("A"), text("B"), marker("</s>")],
        special_tokens: Object.fromEntries(
          ["eng_Latn", "</s>"].map((id) => [id, { id, ids: [vocab[id]], tokens: [id] }]),
        ),
      },
      decoder: null,
      model: { type: "BPE", vocab, merges: [], unk_token: "<unk>" },
    },
  };
  mkdirSync("models/nllb");
  for (const name in files) writeFileSync(`models/nllb/${name}`, JSON.stringify(files[name]));
  await translate("nllb", async (run) => {
    await assert.rejects(run("a", { tgt_lang: "Klingon" }), /Klingon/);
    await assert.rejects(run("a", { src_lang: "Klingon", tgt_lang: "eng_Latn" }), /language/);
    return [
      await run(["a b", "a"], { src_lang: "deu_Latn", tgt_lang: "fra_Latn" }),
      await run("a", { src_lang: "fra_Latn", tgt_lang: "eng_Latn" }),
    ];
  });
});
