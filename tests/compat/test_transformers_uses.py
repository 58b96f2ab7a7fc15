"""Libraries that are handed a tokenizer, on real models: ours beside transformers' own."""

import threading

import pytest

from helpers.auto_tokenizers import BERT, CHAT, T5, TEXTS, both, fresh, load_both, plain, same
from helpers.outside import shared

pytestmark = pytest.mark.download

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

STORY = "Wolfgang Amadeus lives in Schwarzenberg, near the U.S. embassy of Nestlé."


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """PyTorch's threads spin while they wait, which is slow beside other processes of the tests."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def in_pipeline(task, name, *inputs, **options):
    model = transformers.pipeline(task, name).model

    def run(tok):
        return transformers.pipeline(task, model, tokenizer=tok)(*inputs, **options)

    return same(both(name), run)


@pytest.mark.parametrize("strategy", ["simple", "first"])
def test_token_classification(strategy):
    found = in_pipeline("ner", "dslim/bert-base-NER", STORY, aggregation_strategy=strategy)
    assert found[0]["word"] == "Wolfgang Amadeus"


def test_text_classification():
    name = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    found = in_pipeline("text-classification", name, ["I love it", "Dull " * 9], batch_size=2)
    assert [row["label"] for row in found] == ["POSITIVE", "NEGATIVE"]


def test_fill_mask():
    name = "distilbert/distilbert-base-uncased"
    found = in_pipeline("fill-mask", name, "Paris is the capital of [MASK].")
    assert found[0]["token_str"] == "france"


@pytest.fixture(scope="module")
def chat_model():
    return transformers.AutoModelForCausalLM.from_pretrained(CHAT, dtype=torch.float32)


def test_chat(chat_model):
    def run(tok):
        generate = transformers.pipeline("text-generation", chat_model, tokenizer=tok)
        chat = [{"role": "user", "content": "What is the capital of France?"}]
        return generate(chat, max_new_tokens=8, do_sample=False)

    assert "Paris" in same(both(CHAT), run)[0]["generated_text"][-1]["content"]


def test_generate_with_left_padding_and_stop_strings(chat_model):
    def run(tok):
        tok.padding_side = "left"
        batch = tok(["1, 2, 3,", "Count on: 0, 1, 2, 3,"], padding=True, return_tensors="pt")
        rows = chat_model.generate(**batch, max_new_tokens=12, stop_strings=["5,"], tokenizer=tok)
        return tok.batch_decode(rows, skip_special_tokens=True)

    assert same(fresh(CHAT), run)[0] == "1, 2, 3, 4, 5,"


def test_a_streamer(chat_model):
    def run(tok):
        streamer = transformers.TextIteratorStreamer(tok, skip_special_tokens=True, timeout=120)
        options = {**tok("🦜 日本語 🦜 日", return_tensors="pt"), "max_new_tokens": 6}
        threading.Thread(target=lambda: chat_model.generate(**options, streamer=streamer)).start()
        return list(streamer)

    assert "".join(same(both(CHAT), run)).startswith("🦜 日本語")


def test_collators():
    def labelled(tok):
        return [{**row, "labels": [1] * len(row["input_ids"])} for row in map(tok, TEXTS)]

    def masked(tok):
        torch.manual_seed(0)
        collate = transformers.DataCollatorForLanguageModeling(tok, mlm_probability=0.5)
        return collate([*map(tok, TEXTS)])

    padding, tagging, seq2seq = (
        transformers.DataCollatorWithPadding,
        transformers.DataCollatorForTokenClassification,
        transformers.DataCollatorForSeq2Seq,
    )
    same(both(BERT), masked)
    same(both(BERT), lambda tok: padding(tok, pad_to_multiple_of=8)([*map(tok, TEXTS)]))
    same(both(BERT), lambda tok: tagging(tok)(labelled(tok)))
    same(both(T5), lambda tok: seq2seq(tok)([tok(text, text_target=text[:9]) for text in TEXTS]))


def test_datasets_maps_in_two_processes_and_finds_its_cache():
    datasets = pytest.importorskip("datasets")
    data = datasets.Dataset.from_dict({"text": TEXTS * 5})

    def run(tok):
        return data.map(lambda rows: tok(rows["text"]), batched=True, num_proc=2).to_dict()

    same(both(BERT), run)
    tok, hash_of = fresh(BERT)[0], datasets.fingerprint.Hasher.hash
    before = hash_of(tok)
    tok(TEXTS, text_target=TEXTS, padding=True).word_ids()
    assert hash_of(tok) == before
    tok.add_tokens("<new>")
    assert hash_of(tok) != before


def test_two_steps_of_trainer_with_a_checkpoint(tmp_path):
    def run(tok):
        tok.add_tokens("Unbelievably")
        torch.manual_seed(0)
        sizes = {"hidden_size": 8, "num_attention_heads": 1, "intermediate_size": 8}
        config = transformers.BertConfig(vocab_size=len(tok), num_hidden_layers=1, **sizes)
        folder = tmp_path / type(tok).__module__
        arguments = transformers.TrainingArguments(
            folder, per_device_train_batch_size=2, max_steps=2, save_steps=2, report_to=[]
        )
        trainer = transformers.Trainer(
            transformers.BertForSequenceClassification(config),
            arguments,
            train_dataset=[{**tok(text), "labels": row % 2} for row, text in enumerate(TEXTS)],
            processing_class=tok,
        )
        loss = trainer.train().training_loss
        return loss, same(load_both(folder / "checkpoint-2"), lambda saved: saved(TEXTS))

    tokenizers = fresh(BERT)
    assert same(tokenizers, run)[1] == plain(tokenizers[1](TEXTS))


def test_sentence_transformers():
    name = "sentence-transformers/all-MiniLM-L6-v2"
    model = pytest.importorskip("sentence_transformers").SentenceTransformer(name)

    def run(tok):
        model[0].processor = tok
        assert model.tokenizer is tok
        return model.encode([*TEXTS, STORY * 20])

    same(load_both(name, model_max_length=model.max_seq_length), run)


def test_a_diffusers_prompt():
    diffusers = pytest.importorskip("diffusers")
    sizes = {"hidden_size": 8, "num_attention_heads": 1, "intermediate_size": 8}
    encoder = transformers.CLIPTextModel(transformers.CLIPTextConfig(num_hidden_layers=1, **sizes))
    absent = dict.fromkeys(["vae", "unet", "scheduler", "safety_checker", "feature_extractor"])

    def run(tok):
        pipeline = diffusers.StableDiffusionPipeline(
            text_encoder=encoder.eval(), tokenizer=tok, requires_safety_checker=False, **absent
        )
        prompts = ["A red  Owl 🦜", "cat " * 100]
        return torch.cat(pipeline.encode_prompt(prompts, "cpu", 1, True, ["blurry", ""]))

    same(load_both(shared("vocabularies/transformers-clip"), model_max_length=77), run)
