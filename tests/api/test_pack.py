"""`pack`: the file gives the tokenizer that it was made from, in every call."""

import gzip
import json
import pickle
import random

import pytest

import isotok
from helpers.comparing import general_loop
from helpers.corpora import CORPORA, corpus
from helpers.families import FAMILIES, load_files, write_files
from helpers.gguf_files import bpe_keys, published, write_gguf
from helpers.marks import FULL, marked
from helpers.paths import MISTRAL_COMMON, ROOT
from helpers.processes import output, run
from helpers.random_stages import PARTS, like_llama, random_tokenizer
from helpers.runtimes import in_node
from helpers.texts import random_texts, sample
from helpers.tiny import tokenizer_json
from helpers.zoo import zoo, zoo_names

FIXTURES = ROOT / "tests/fixtures/packed-1"
TEXTS = ["", "Hello  world,\n\n 12345 isn't <s> [CLS] ", "Où est l'école? 日本語 🦊 <|endoftext|>"]
CHAT = [{"role": "user", "content": "Hi <s>"}, {"role": "assistant", "content": "Hello"}]
KINDS = ["all-minilm-l6-v2", "clip", "flan-t5-small", "gemma3", "llama3.1", "whisper-tiny"]
GGUF = ["llama-spm", "bert-bge", "gpt-2"]


def outcome(call, *arguments, **options):
    try:
        result = call(*arguments, **options)
    except isotok.IsotokError as error:
        return type(error), error.code
    return {name: it.tolist() for name, it in result.items()} if type(result) is dict else result


def everything(tok, texts=TEXTS):
    marked_up = {"add_special": True, "parse_special": True}
    ids = [outcome(tok.encode, text, **marked_up) for text in texts]
    return {
        "ids": [ids, [outcome(tok.encode, text) for text in texts]],
        "offsets": [outcome(tok.encode_with_offsets, text, **marked_up) for text in texts[:40]],
        "tokens": [outcome(tok.tokenize, text) for text in texts[:40]],
        "text": [
            outcome(tok.decode, row, skip_special=on)
            for row in ids
            if type(row) is list
            for on in (False, True)
        ],
        "rows": [outcome(tok, texts[:3], texts[:3], truncation=True), outcome(tok, texts[:3])],
        "chunks": outcome(tok.chunks, texts[1] * 60, max_length=50),
        "chat": [outcome(tok.render_chat, CHAT), outcome(tok.encode_chat_with_mask, CHAT)],
        "roles": [tok.bos_id, tok.eos_id, tok.pad_id, tok.unk_id, tok.mask_id, tok.stop_ids],
        "vocabulary": [
            tok.get_vocab(),
            outcome(tok.vocab_bytes),
            tok.special_tokens,
            tok.max_length,
        ],
    }


def assert_packs(tok, texts=TEXTS):
    packed = isotok.load(tok.pack())
    assert everything(packed, texts) == everything(tok, texts)
    return packed


@pytest.mark.parametrize("name", marked("slow", zoo_names() if FULL else KINDS))
def test_a_published_model(name):
    texts = [text for part in CORPORA for text in sample(corpus(part), 400 if FULL else 10)]
    tok = isotok.load(zoo(name))
    packed = assert_packs(tok, TEXTS + texts)
    more = [it.with_special_tokens(["<x>"]).with_tokens(["Gandalf"]) for it in (packed, tok)]
    assert len({tuple(it.encode("a<x> Gandalf", parse_special=True)) for it in more}) == 1


@pytest.mark.parametrize("name", marked("slow", GGUF))
def test_a_gguf_file(name):
    assert_packs(isotok.load(published(name)))


@pytest.mark.slow
def test_tekken_and_ranks():
    if not MISTRAL_COMMON.exists():
        pytest.skip("needs mistral-common, which .ci/run installs")
    assert_packs(isotok.load(MISTRAL_COMMON / "mistral_common/data/tekken_240911.json"))
    assert_packs(isotok.load(zoo("llama4-tiktoken") / "tokenizer.model", pattern="o200k"))


@pytest.mark.parametrize("family", marked("slow", FAMILIES))
def test_each_family(family, tmp_path):
    pytest.importorskip("sentencepiece")
    assert_packs(load_files(write_files(tmp_path, family), family).with_tokens(["Gandalf"]))


@pytest.mark.parametrize("draw", [random_tokenizer, like_llama])
def test_random_stages(draw):
    pytest.importorskip("sentencepiece")
    texts, packed = random_texts(PARTS, 12, 8), 0
    for seed in range(600 if FULL else 40):
        try:
            tok = isotok.load(json.dumps(draw(random.Random(seed))).encode())
        except isotok.VocabularyError:
            continue
        assert everything(isotok.load(tok.pack()), texts) == everything(general_loop(tok), texts)
        packed += 1
    assert packed > 20


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("clip", {"clean": "canonicalize", "special_tokens": {"<x>": 49408}}),
        ("gpt2", {"add_prefix_space": True, "pattern": "qwen2"}),
    ],
)
def test_the_options_are_in_it(name, options):
    packed = assert_packs(isotok.load(name, **options).with_tokens(["Hello"]), [*TEXTS, "<x>a_b"])
    assert pickle.loads(pickle.dumps(packed)).encode(TEXTS[1]) == packed.encode(TEXTS[1])
    assert isotok.load(gzip.compress(packed.pack())).pack() == packed.pack()


def test_an_option_works_on_it_or_is_refused():
    packed = isotok.load("gpt2").pack()
    assert isotok.load(packed, add_prefix_space=True).encode("Hello") == [18435]
    assert isotok.load(packed, special_tokens={"<x>": 50300}).special_tokens["<x>"] == 50300
    for option in [{"do_lower_case": True}, {"family": "t5"}, {"num_merges": 3}]:
        with pytest.raises(isotok.InputError, match=r"a packed file|SentencePiece"):
            isotok.load(packed, **option)


def test_chat_templates_come_along_and_can_be_replaced(tmp_path):
    gguf = isotok.load(write_gguf(tmp_path / "a.gguf", bpe_keys()))
    packed = isotok.load(gguf.pack())
    assert packed.render_chat(CHAT[1:]) == "<|im_start|>Hello<|im_end|>"
    other = packed.with_chat_template("{{ bos_token }}!")
    assert isotok.load(other.pack()).render_chat(CHAT) == "<|im_start|>!"

    config = {
        "chat_template": "{{ image_token }}",
        "image_token": "<i>",
        "added_tokens_decoder": {},
    }
    files = {
        "tokenizer.json": json.dumps(tokenizer_json()).encode(),
        "tokenizer_config.json": json.dumps(config).encode(),
    }
    packed = isotok.load(isotok.load(files).pack())
    assert packed.render_chat(CHAT) == "<i>"
    assert packed.with_chat_template("{{ image_token }}!").render_chat(CHAT) == "<i>!"


def test_another_models_configuration_is_refused_beside_it():
    files = {"a.isotok": isotok.load("gpt2").pack(), "tokenizer_config.json": b"{}"}
    with pytest.raises(isotok.VocabularyError, match="load it without tokenizer_config"):
        isotok.load(files)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("smollm2", {}),
        ("flan-t5-small", {}),
        ("bert-base-uncased", {"do_lower_case": False}),
        ("llama2", {}),
    ],
)
def test_transformers_opens_what_it_saves(name, options, tmp_path):
    transformers = pytest.importorskip("transformers")
    tok = isotok.load(zoo(name), **options)
    isotok.load(tok.pack()).save(tmp_path)
    assert everything(isotok.load(tmp_path)) == everything(tok)
    theirs = transformers.AutoTokenizer.from_pretrained(tmp_path, use_fast="t5" not in name)
    for text in TEXTS:
        assert theirs.encode(text) == tok.encode(text, add_special=True, parse_special=True)
    if name == "smollm2":
        assert theirs.apply_chat_template(CHAT, tokenize=False) == tok.render_chat(CHAT)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "most"), [("qwen3", 900_000), ("gemma3", 2_000_000)])
def test_it_is_small(name, most):
    assert len(gzip.compress(isotok.load(zoo(name)).pack(), 6)) < most


def test_node_writes_the_same_bytes():
    path = FIXTURES / "bpe.isotok"
    body = f"return Array.from((await load({json.dumps(str(path))})).pack());"
    assert bytes(in_node(body)) == isotok.load(path).pack()


@pytest.mark.parametrize("case", json.loads((FIXTURES / "expected.json").read_text("utf-8")))
def test_the_files_of_format_1(case):
    """Never write these fixtures anew. Their ids come from transformers 4.57.6."""
    tok = isotok.load(FIXTURES / case["file"])
    assert tok.encode(case["text"], add_special=True, parse_special=True) == case["ids"]
    assert tok.decode(case["ids"], skip_special=True) == case["decoded"]
    assert tok.render_chat(CHAT) == case["chat"]


def test_the_command_loses_no_file(tmp_path):
    path, zipped = tmp_path / "new/a.isotok", tmp_path / "a.gz"
    assert output("pack", "-t", "gpt2", "--out", path) == ""
    assert output("encode", "-t", path, "Hello world") == "15496 995\n"
    zipped.write_text("mine")
    assert b"--overwrite" in run("pack", "-t", path, "--out", zipped).stderr
    assert zipped.read_text() == "mine"
    output("pack", "-t", path, "--out", zipped, "--overwrite")
    assert gzip.decompress(zipped.read_bytes()) == path.read_bytes()
