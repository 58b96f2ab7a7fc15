"""Loading and packing drop the merges that cannot fire. In no kind of BPE may that change ids."""

import json
import random

import pytest

import isotok
from helpers.marks import FULL
from helpers.tiny import LETTERS, spell_ranks

ROUNDS = 1000 if FULL else 25
BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False}
METASPACE = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first", "split": False}
BYTES = [f"<0x{byte:02X}>" for byte in range(256)]
# The tokens that no merge makes, the letters of the others, the pre-tokenizer and the settings.
KINDS = {
    "bytes": (LETTERS, "abĠ", BYTE_LEVEL, {}),
    "bytes, whole pieces first": (LETTERS, "abĠ", BYTE_LEVEL, {"ignore_merges": True}),
    "characters": (["?", *"ab "], "ab ", None, {"unk_token": "?"}),
    "characters, whole pieces first": ([*"ab "], "ab ", None, {"ignore_merges": True}),
    "unknown in merges": (
        ["<u>", *"a<u>"],
        ["a", "<u>", "<", "u", ">"],
        None,
        {"unk_token": "<u>"},
    ),
    "byte fallback": ([*BYTES, *"ab▁"], "ab▁", METASPACE, {"byte_fallback": True}),
    "bytes in merges": ([*BYTES, "a"], ["a", "<0x62>"], None, {"byte_fallback": True}),
    "suffix": ([*"ab", "a$", "b$", "$", "$$"], "ab$", None, {"end_of_word_suffix": "$"}),
}


def random_tokens(rng, letters):
    tokens = list(letters)
    for _ in range(40):
        tokens.append(rng.choice(tokens) + rng.choice(letters if rng.random() < 0.5 else tokens))
    return [token for token in dict.fromkeys(tokens) if token not in letters and len(token) < 20]


def texts_of(rng, tokens):
    spelled = [it.replace("Ġ", " ").replace("<0x62>", "b").rstrip("$") or "a" for it in tokens]
    spelled += [it.replace("<u>", "é") for it in spelled if "<u>" in it]
    return spelled + ["".join(rng.choices(spelled, k=3)) for _ in range(60)]


@pytest.mark.parametrize("kind", KINDS)
def test_every_way_to_make_each_token(kind):
    tokenizers = pytest.importorskip("tokenizers")
    base, letters, pre_tokenizer, settings = KINDS[kind]
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        made = random_tokens(rng, letters)
        vocab = {token: id_ for id_, token in enumerate(dict.fromkeys([*base, *made]))}
        splits = ([token[:at], token[at:]] for token in made for at in range(1, len(token)))
        merges = [pair for pair in splits if {*pair} <= vocab.keys() and rng.random() < 0.9]
        if seed % 2:
            rng.shuffle(merges)
        model = {"type": "BPE", "vocab": vocab, "merges": merges, **settings}
        file = json.dumps({"version": "1.0", "pre_tokenizer": pre_tokenizer, "model": model})
        texts, tok = texts_of(rng, made), isotok.load(file.encode())
        expected = [row.ids for row in tokenizers.Tokenizer.from_str(file).encode_batch(texts)]
        assert tok.encode_batch(texts).tolist() == expected
        assert isotok.load(tok.pack()).encode_batch(texts).tolist() == expected


def test_ranked_tokens():
    tiktoken = pytest.importorskip("tiktoken")
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        made = random_tokens(rng, "abc")
        if seed % 2:
            rng.shuffle(made)
        tokens = [bytes([byte]) for byte in range(256)] + [token.encode() for token in made]
        ranks = {token: rank for rank, token in enumerate(tokens)}
        reference = tiktoken.Encoding("", pat_str=r"\w+", mergeable_ranks=ranks, special_tokens={})
        texts, tok = texts_of(rng, made), isotok.load(spell_ranks(tokens), pattern="gpt2")
        expected = list(map(reference.encode_ordinary, texts))
        assert tok.encode_batch(texts).tolist() == expected
        assert isotok.load(tok.pack()).encode_batch(texts).tolist() == expected
