"""Small vocabularies, built in memory, for isotok and for `tokenizers`."""

import base64
import itertools
import json
import random
from functools import cache

import pytest

import isotok
from reference.gpt2 import Gpt2

LETTERS = Gpt2([]).tokens[:256]


def spell_merges(merges):
    return "".join(f"{left} {right}\n" for left, right in merges).encode()


def spell_ranks(tokens):
    lines = (b"%s %d\n" % (base64.b64encode(token), rank) for rank, token in enumerate(tokens))
    return b"".join(lines)


def vocab_of(merges, letters=LETTERS):
    return {token: id_ for id_, token in enumerate([*letters, *map("".join, merges)])}


@cache
def all_pairs():
    """Any two bytes merge, in a random order, so a piece's edge in the wrong place changes ids."""
    return random.Random(0).sample(list(itertools.product(LETTERS, repeat=2)), 256 * 256)


def byte_level(**settings):
    return {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, **settings}


def sequence(*stages):
    return {"type": "Sequence", "pretokenizers": stages}


def split(regex, **settings):
    stage = {"type": "Split", "pattern": {"Regex": regex}, "behavior": "Isolated", "invert": False}
    return {**stage, **settings}


def added(content, **flags):
    off = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized", "special"], False)
    return {"id": 0, "content": content, **off, **flags}


def tokenizer_json(merges=(), model=(), **stages):
    """A byte-level tokenizer.json, with `model`'s settings and `stages` in place of the usual."""
    return {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": byte_level(),
        "decoder": byte_level(),
        "model": {"type": "BPE", "vocab": vocab_of(merges), "merges": merges, **dict(model)},
        **stages,
    }


def load_json(document, **options):
    return isotok.load(json.dumps(document).encode(), **options)


def both(document):
    """Our tokenizer and the reference's, for a tokenizer.json."""
    tokenizers = pytest.importorskip("tokenizers")
    return load_json(document), tokenizers.Tokenizer.from_str(json.dumps(document))
