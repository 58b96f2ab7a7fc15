"""Model folders against transformers' AutoTokenizer, and `from_pretrained`."""

import itertools
import json
import random
import shutil
from pathlib import Path

import pytest

import isotok
from helpers.comparing import EVERY_WAY, assert_same
from helpers.corpora import corpus
from helpers.hub import BYTE_LEVEL_MODELS, hub_file
from helpers.openai_files import shipped_merges
from helpers.outside import shared
from helpers.processes import run_python
from helpers.texts import random_texts, sample
from helpers.tiny import byte_level, sequence, spell_merges, tokenizer_json, vocab_of
from reference.clip import Clip

hub = pytest.importorskip("huggingface_hub")
transformers = pytest.importorskip("transformers")

CONFIGS = ["config.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"]
TOKENIZER_FILES = ["tokenizer.json", "vocab.json", "merges.txt", *CONFIGS]


def assert_equal(folder, texts=(), gap=""):
    ours = isotok.load(folder)
    reference = transformers.AutoTokenizer.from_pretrained(folder)
    assert ours.get_vocab() == reference.get_vocab()
    tokens = [token.content for token in reference.added_tokens_decoder.values()]
    parts = [*tokens[:12], *tokens[-8:], " ", " ", "a", "B", "12", "!\n", "e\u0301"]
    texts = [*texts, *random_texts([part + gap for part in parts], 100), " ".join(tokens)]
    for way in EVERY_WAY:
        options = {
            "add_special_tokens": way["add_special"],
            "split_special_tokens": not way["parse_special"],
        }
        assert_same(
            lambda text, way=way: ours.encode(text, **way),
            lambda text, options=options: reference(text, **options)["input_ids"],
            texts,
        )


@pytest.mark.download
@pytest.mark.parametrize("left_out", ["nothing", "tokenizer.json"])
@pytest.mark.parametrize("repo", BYTE_LEVEL_MODELS)
def test_published_folders(repo, left_out, tmp_path):
    hub_file(repo, "tokenizer.json")
    snapshot = Path(hub.snapshot_download(repo, allow_patterns=TOKENIZER_FILES))
    for name in TOKENIZER_FILES:
        if name != left_out and (snapshot / name).exists():
            shutil.copy(snapshot / name, tmp_path)
    assert_equal(tmp_path, sample(corpus("multilingual"), 10, 500))


def test_the_clip_folder():
    assert_equal(shared("vocabularies/transformers-clip"), sample(corpus("captions"), 100))


def small_folder(folder, kind, **settings):
    """The files from which transformers makes a tokenizer of the class `kind`."""
    merges = [("Ġ", "a"), ("1", "2"), ("!", "Ċ"), ("Ġ", "Ġ")]
    tokens = [*MARKERS, *vocab_of(merges), "<unused>"]
    if kind == "CLIP":
        merges = shipped_merges("clip")[:200]
        tokens = Clip(merges).tokens
    folder.mkdir(exist_ok=True)
    (folder / "merges.txt").write_bytes(b"#version: 0.2\n" + spell_merges(merges))
    (folder / "vocab.json").write_text(json.dumps(vocab_of([], tokens)))
    config = {"tokenizer_class": f"{kind}Tokenizer", **settings}
    (folder / "tokenizer_config.json").write_text(json.dumps(config))
    return folder


ROBERTAS = ["Roberta", "Bart", "Longformer", "LED", "Mvp"]
CLASSES = ["GPT2", "CodeGen", "Deberta", *ROBERTAS]
# Each class takes only its own as special. TrOCR's vocabulary has RoBERTa's and GPT-2's.
MARKERS = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "<|endoftext|>"]
MARKERS += ["[PAD]", "[CLS]", "[SEP]", "[UNK]", "[MASK]"]


@pytest.mark.parametrize(
    ("kind", "prefix_space"), [*itertools.product(CLASSES, [False, True]), ("Qwen2", False)]
)
def test_the_class_decides_without_a_tokenizer_json(kind, prefix_space, tmp_path):
    assert_equal(
        small_folder(tmp_path, kind, add_prefix_space=prefix_space), [*MARKERS, "<unused>"]
    )


def test_debertas_pairs(tmp_path):
    reference = transformers.AutoTokenizer.from_pretrained(small_folder(tmp_path, "Deberta"))
    rows = isotok.load(tmp_path)("a", "b c")
    assert {name: rows[name].tolist() for name in rows} == dict(reference(["a"], ["b c"]))


@pytest.mark.parametrize("seed", range(40))
def test_roles_given_to_any_token_with_any_flags(seed, tmp_path):
    draw, files = random.Random(seed), [{}, {}]
    for role in draw.sample(["bos", "eos", "unk", "sep", "pad", "cls", "mask"], 3):
        token = draw.choice(MARKERS[:6])
        flags = {flag: draw.random() < 0.5 for flag in ["lstrip", "rstrip", "normalized"]}
        is_old_file = draw.random() < 0.5
        flagged = {"content": token, **flags, **({} if is_old_file else {"__type": "AddedToken"})}
        files[is_old_file][f"{role}_token"] = draw.choice([token, flagged])
    small_folder(tmp_path, draw.choice(CLASSES), **files[0])
    (tmp_path / "special_tokens_map.json").write_text(json.dumps(files[1]))
    assert_equal(tmp_path, [f"a {marker} b" for marker in MARKERS])


def test_add_bos_token(tmp_path):
    assert_equal(small_folder(tmp_path, "GPT2", add_bos_token=True))


@pytest.mark.parametrize("left_out", ["nothing", "tokenizer.json", "added_tokens_decoder"])
@pytest.mark.parametrize("kind", ["GPT2", "Roberta", "Qwen2", "CLIP"])
def test_tokens_added_and_saved(kind, left_out, tmp_path):
    original = transformers.AutoTokenizer.from_pretrained(small_folder(tmp_path / "old", kind))
    original.add_tokens(["newword", transformers.AddedToken("<r>", rstrip=True, single_word=True)])
    original.add_special_tokens({"pad_token": "[PAD]", "additional_special_tokens": ["<a>", "<b>"]})
    original.save_pretrained(tmp_path)
    if left_out != "nothing":
        (tmp_path / "tokenizer.json").unlink()
    config = json.loads((tmp_path / "tokenizer_config.json").read_text())
    config.pop(left_out, None)
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))
    # CLIP's merges follow OpenAI, who finds no marker directly after punctuation.
    assert_equal(tmp_path, gap=" " if kind == "CLIP" and left_out != "nothing" else "")


@pytest.mark.parametrize("setting", [{}, {"add_prefix_space": True}, {"add_prefix_space": False}])
@pytest.mark.parametrize("in_file", [False, True])
@pytest.mark.parametrize("with_digits", [False, True])
def test_prefix_space_in_both_files(with_digits, in_file, setting, tmp_path):
    stage = byte_level(add_prefix_space=in_file)
    if with_digits:
        stage = sequence({"type": "Digits", "individual_digits": True}, stage)
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer_json(pre_tokenizer=stage)))
    config = {"tokenizer_class": "PreTrainedTokenizerFast", **setting}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))
    assert_equal(tmp_path)


def test_an_unknown_class_needs_a_pattern(tmp_path):
    small_folder(tmp_path, "Novel")
    with pytest.raises(isotok.VocabularyError, match='class "NovelTokenizer" is not supported'):
        isotok.load(tmp_path)
    assert isotok.load(tmp_path, pattern="cl100k").tokenize("!\n") == ["!Ċ"]


@pytest.mark.download
def test_from_pretrained_fetches_only_tokenizer_files(tmp_path):
    repo = "openai-community/gpt2"
    whole = hub_file(repo, "tokenizer.json")
    script = """
        import sys, isotok
        print(isotok.from_pretrained(sys.argv[1], revision="main").encode("Hi", add_special=True))
    """
    printed = run_python(script, repo, HF_HUB_CACHE=str(tmp_path))
    reference = transformers.PreTrainedTokenizerFast(tokenizer_file=str(whole))
    assert json.loads(printed) == reference.encode("Hi")
    (snapshot,) = tmp_path.glob("models--*/snapshots/*")
    fetched = {path.relative_to(snapshot).as_posix() for path in snapshot.rglob("*")}
    assert "tokenizer.json" in fetched
    assert fetched <= {*TOKENIZER_FILES, "generation_config.json"}
