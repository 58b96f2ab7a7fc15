"""Small vocabularies, built in memory, and their comparison with `tokenizers`."""

import base64
import itertools
import json
import random
from functools import cache

import pytest

import isotok
from reference.gpt2 import Gpt2
from support import assert_same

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


def reference_ids(reference, text, add_special=False, parse_special=False):
    reference.encode_special_tokens = not parse_special
    return reference.encode(text, add_special_tokens=add_special).ids


EVERY_WAY = [
    {"add_special": add, "parse_special": parse} for add in (False, True) for parse in (False, True)
]


def withheld_ids(ours):
    """Without `parse_special`, a reference's model may find these in a text, and ours may not."""
    special = {id_ for name, id_ in ours.special_tokens.items() if len(name) > 1}
    return special - {ours.unk_id}


def assert_same_ids(ours, reference, texts, ways=EVERY_WAY):
    withheld = withheld_ids(ours)
    for way in ways:
        compared = texts
        if withheld and not way.get("parse_special"):
            assert all(withheld.isdisjoint(ours.encode(text)) for text in texts)
            compared = [it for it in texts if withheld.isdisjoint(reference_ids(reference, it))]
        assert_same(
            lambda text, way=way: ours.encode(text, **way),
            lambda text, way=way: reference_ids(reference, text, **way),
            compared,
        )


def random_texts(parts, count, longest=8):
    rng = random.Random(0)
    return ["".join(rng.choices(parts, k=rng.randint(0, longest))) for _ in range(count)]


def sample(texts, count, longest=2000):
    """Evenly spread texts, each cut to its middle."""
    chosen = texts[:: max(1, len(texts) // count)]
    return [text[max(0, len(text) - longest) // 2 :][:longest] for text in chosen]


def without_surrogates(text):
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


# What the split patterns tell apart.
SPLIT_PARTS = [
    *"aaesAAST  \n\r\t\xa0\u2028\x85\x1c'/.!11²٣ⅣéÉǅʰ日ſK\u0301\u0345😀",
    *["'s", "'S", "'ll", "'LL", "'rE", "'ve", "'d", "'M", "'t", "1234", "   ", "\r\n", "word"],
    *"か・\u3040\u3099龦\u200b",
]
