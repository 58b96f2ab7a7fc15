"""GGUF files against llama.cpp."""

import re

import pytest

import isotok
from helpers import llama_cpp
from helpers.comparing import general_loop, withheld_ids
from helpers.conformance import hard_cases
from helpers.corpora import corpus
from helpers.gguf_files import (
    BYTE,
    CONTROL,
    NORMAL,
    UNKNOWN,
    UNUSED,
    USER,
    bpe_keys,
    published,
    write_gguf,
)
from helpers.marks import FULL
from helpers.paths import ROOT
from helpers.texts import random_texts, within_promise
from helpers.tiny import all_pairs

pytestmark = pytest.mark.slow

SEPARATOR = "\n__ggml_vocab_test__\n"
WITH_CASES = [
    *["bert-bge", "command-r", "deepseek-coder", "deepseek-llm", "falcon", "gemma-4", "gpt-2"],
    *["llama-bpe", "llama-spm", "mpt", "phi-3", "qwen2", "refact", "starcoder"],
]
# One of each model, and those whose added tokens have rules of their own.
SAMPLED = ["bert-bge", "deepseek-coder", "gemma-4", "llama-spm", "mpt", "nomic-bert-moe", "phi-3"]
PARTS = [
    *"   \n\n\r\t\v\0\x04\x1c\x85\xa0\u2003\u3000aAzZ",
    *"éÉİſǅß中々龦か・한ᄒกء\u0301\u0345\u200b\ufeff\ufffd𝒜🦊▁",
    *"0123456789٣½Ⅷ'\"~~`$+^|/\\.,!?()[]_-—…。、！",
    *["'s", "'S", "'ſ", "'ll", "'rE", "'d", "word", " the", "HTTP", "1234567", "    ", "\r\n"],
    *["<sentinel:12>", "IMGIMGABZ"],
]
TABLE = (ROOT / "wasm-core/isotok/src/formats/gguf/pre.rs").read_text()
ROWS = [names.replace("\\", "").split() for names in re.findall(r'names: "([^"]+)"', TABLE)]


def texts_for(tokens, count):
    hard = {row["text"] for row in hard_cases() if len(row["text"]) < 2000}
    texts = [*sorted(hard), *random_texts([*PARTS, *tokens], count)]
    return [it for it in texts if within_promise(it) and not re.search("[\ud800-\udfff]", it)]


def assert_like_llama_cpp(path, texts):
    ours, wanted = isotok.load(path), llama_cpp.ask(path, texts)
    withheld, twin = withheld_ids(ours), general_loop(ours)
    for text, ids, parsed in sorted(
        zip(texts, wanted["ids"], wanted["parsed"], strict=True), key=lambda it: len(it[0])
    ):
        assert ours.encode(text, add_special=True, parse_special=True) == parsed, ascii(text)
        # llama.cpp's merges can spell a marker out of a user's text.
        if withheld.isdisjoint(ids) and "<unk>" not in text:
            assert ours.encode(text) == ids, ascii(text)
            assert twin.encode_with_offsets(text)[0] == ids, ascii(text)
    return ours, wanted


@pytest.mark.parametrize("name", WITH_CASES)
def test_llama_cpps_own_cases(name):
    ours = isotok.load(published(name))
    texts = published(name, ".inp").read_bytes().decode().removesuffix(SEPARATOR).split(SEPARATOR)
    lines = published(name, ".out").read_text().splitlines()
    assert [ours.encode(text) for text in texts] == [list(map(int, it.split())) for it in lines]


@pytest.mark.parametrize("name", sorted({*SAMPLED, *WITH_CASES, "baichuan"}) if FULL else SAMPLED)
def test_published_files(name):
    path = published(name)
    added = [token["content"] for token in isotok.load(path)._details()["added_tokens"]]
    ours, _ = assert_like_llama_cpp(path, texts_for([*added[:12], *added[-4:]], 500))
    for part in ("english", "multilingual", "captions"):
        text = "\n".join(corpus(part)[:: 8 if FULL else 150])
        text = re.sub("|".join(map(re.escape, ours.special_tokens)), "", text)
        assert ours.encode(text) == llama_cpp.llama_tokenize(path, text), part


def character_keys():
    """Any two of some characters merge, and the others fall back on bytes."""
    chars = "ab▁\n.é"
    merges = [
        ("\n", "\n"),
        *((left, right) for left in chars for right in chars if left + right != "\n\n"),
    ]
    tokens = ["<bos>", *(f"<0x{byte:02X}>" for byte in range(256)), *chars, *map("".join, merges)]
    types = [CONTROL, *[BYTE] * 256, *[NORMAL] * (len(tokens) - 257)]
    return bpe_keys(tokens=tokens, token_type=types, bos_token_id=0, eos_token_id=0) | {
        "merges": [" ".join(merge) for merge in merges]
    }


@pytest.mark.parametrize("pre", [name for names in ROWS for name in names][:: 1 if FULL else 8])
def test_each_name_of_a_pattern(pre, tmp_path):
    keys = character_keys() if pre in ("gemma4", "sarvam-moe") else bpe_keys(all_pairs())
    # No merge makes this, so only `ignore_merges` finds it.
    keys |= {
        "pre": pre,
        "tokens": [*keys["tokens"], "word"],
        "token_type": [*keys["token_type"], NORMAL],
    }
    texts = texts_for(["<|im_end|>"], 1500 if FULL else 500)
    texts += [" " * count + end for count in (7, 70, 600) for end in ("", "a")]
    assert_like_llama_cpp(write_gguf(tmp_path / "model.gguf", keys), texts)


def test_added_tokens_that_overlap_and_bytes_that_are_missing(tmp_path):
    keys = bpe_keys([("!", "!"), ("a", "b"), ("b", "a")], pre="smollm")
    added = {"x": USER, "xy": USER, "yzz": USER, "zzxzx": USER, "<xy>": CONTROL, "": NORMAL}
    tokens = [name.replace("Ą", "missing").replace("x", "other") for name in keys["tokens"]]
    keys |= {"tokens": [*tokens, *added], "token_type": [*keys["token_type"], *added.values()]}
    keys["merges"].append("a b")
    texts = random_texts([*"xyzz!!\x04ab ", "<xy>", "zzx"], 2000)
    assert_like_llama_cpp(write_gguf(tmp_path / "model.gguf", keys), texts)


@pytest.mark.parametrize("model", ["llama", "t5"])
@pytest.mark.parametrize("adds_space", [False, True])
@pytest.mark.parametrize("removes_spaces", [False, True])
def test_scores_types_and_flags(model, adds_space, removes_spaces, tmp_path):
    pieces = {
        "▁": -2,
        "a": -3,
        "b": -3,
        "ab": -1,
        "ba": -1,
        "▁▁": -1,
        "▁a": -0.0,
        "aa": 0.0,
        "a▁b": -1,
    }
    typed = {"<unk>": UNKNOWN, "<s>": CONTROL, "</s>": CONTROL, "bbb": USER, "abab": UNUSED}
    typed |= {f"<0x{byte:02X}>": BYTE for byte in range(256)}
    keys = {
        "model": model,
        "tokens": [*typed, *pieces],
        "token_type": [*typed.values(), *[NORMAL] * len(pieces)],
        "scores": [-1.5] * len(typed) + [float(score) for score in pieces.values()],
        "unknown_token_id": 0,
        "eos_token_id": 2,
        "add_space_prefix": adds_space,
        "remove_extra_whitespaces": removes_spaces,
    }
    texts = random_texts([*"aabb   ▁é\n", "<s>", "<0x0A>"], 1000)
    assert_like_llama_cpp(write_gguf(tmp_path / "model.gguf", keys), texts)
