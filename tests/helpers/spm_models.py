"""SentencePiece models for the tests: published, trained here, or put together field by field."""

import io
import itertools
import random
import tempfile
from functools import cache
from pathlib import Path

import pytest
from hypothesis import strategies as st

import isotok
from helpers.corpora import corpus
from helpers.hub import hub_file
from helpers.marks import marked
from helpers.outside import is_available, shared
from helpers.strategies import characters, joined, spaces, words

spm = pytest.importorskip("sentencepiece")
pytest.importorskip("google.protobuf")
ModelProto = pytest.importorskip("sentencepiece.sentencepiece_model_pb2").ModelProto
spm.set_min_log_level(2)

NORMAL, UNKNOWN, CONTROL, USER_DEFINED, UNUSED, BYTE = range(1, 7)
UNIGRAM, BPE, WORD, CHAR = range(1, 5)
ALGORITHMS = {"unigram": UNIGRAM, "bpe": BPE}
BYTES = [(f"<0x{byte:02X}>", 0, BYTE) for byte in range(256)]

PUBLISHED = {
    "t5": ("google-t5/t5-small", "spiece.model"),
    "xlmr": ("FacebookAI/xlm-roberta-base", "sentencepiece.bpe.model"),
    "albert": ("albert/albert-base-v2", "spiece.model"),
}
# The test fixtures of transformers, which no registry has. Each was trained on botchan.txt with
# these options, so without ../shared a model that is trained alike stands in.
BOTCHAN = {
    "test_sentencepiece": {"vocab_size": 1000},
    "test_sentencepiece_bpe": {"vocab_size": 1000, "model_type": "bpe"},
    "test_sentencepiece_no_bos": {"vocab_size": 1000, "bos_id": -1, "eos_id": 1, "unk_id": 2},
    "test_sentencepiece_with_bytefallback": {"vocab_size": 2000, "byte_fallback": True},
}
SHARED = ["test_ja_model", *BOTCHAN]
RULES = {
    "A": "a",
    "ab": "x y",
    "abc": "",
    "\t": " ",
    "é": " e ",
    "th": "▁",
    "e\u0301": "é",
    "q": "  ",
}
SYMBOLS = ["<sep>", "he", "\n", "▁of▁", "a b", "ｆ", "<s", "Ⅳ", "  "]
TRAINED = {
    "byte fallback": {"byte_fallback": True, "vocab_size": 700},
    "no dummy prefix": {"add_dummy_prefix": False},
    "whitespace kept": {
        "remove_extra_whitespaces": False,
        "allow_whitespace_only_pieces": True,
        "normalization_rule_name": "identity",
    },
    "suffix whitespace": {"treat_whitespace_as_suffix": True},
    "spanning spaces": {"split_by_whitespace": False, "normalization_rule_name": "nmt_nfkc_cf"},
    "symbols": {"user_defined_symbols": SYMBOLS, "control_symbols": ["<cls>", "ing"]},
    "own charsmap": {"normalization_rule_tsv": RULES, "unk_surface": "<?>"},
    "denormalizer": {"denormalization_rule_tsv": {"a": "A", "th": "þ", "e t": "_", ".": ""}},
}


def train(**options):
    options = {"vocab_size": 400, "hard_vocab_limit": False, "num_threads": 1} | options
    lines = (line for text in corpus("english") for line in text[:2000].split("\n") if line)
    model = io.BytesIO()
    with tempfile.TemporaryDirectory() as folder:
        for option, rules in options.items():
            if option.endswith("_tsv"):
                rows = (
                    "\t".join(" ".join(f"{ord(char):X}" for char in side) for side in rule)
                    for rule in rules.items()
                )
                options[option] = Path(folder, option)
                options[option].write_text("\n".join(rows) + "\n")
        spm.SentencePieceTrainer.train(
            sentence_iterator=itertools.islice(lines, 150), model_writer=model, **options
        )
    return model.getvalue()


def stand_in(name):
    text, model = shared("stand-ins/botchan.txt"), io.BytesIO()
    spm.SentencePieceTrainer.train(input=text, model_writer=model, num_threads=1, **BOTCHAN[name])
    return model.getvalue()


def build(pieces, trainer=(), normalizer=()):
    """A model of (name, score, type) triples."""
    return ModelProto(
        pieces=[{"piece": name, "score": score, "type": kind} for name, score, kind in pieces],
        trainer_spec=dict(trainer),
        normalizer_spec=dict(normalizer),
    ).SerializeToString()


def unescape_spaces(proto):
    proto.normalizer_spec.escape_whitespaces = False
    for piece in proto.pieces[::2]:
        piece.piece = piece.piece.replace("▁", " ")


def leave_some_unused(proto):
    for piece in proto.pieces[3::4]:
        piece.type = UNUSED


def bring_scores_close(proto):
    """All ways to cut a word score almost the same, and a short text reaches the reset."""
    rng = random.Random(6)
    for piece in proto.pieces:
        piece.score = -7.3 * len(piece.piece) + rng.choice([0, 1e-4, 2e-3, 0.02]) * rng.random()


EDITED = {
    "unescaped": unescape_spaces,
    "unused": leave_some_unused,
    "near-ties": bring_scores_close,
}
SMALL = [f"{algorithm}: {name}" for name in [*TRAINED, *EDITED] for algorithm in ALGORITHMS]
MODELS = [*marked("download", PUBLISHED), *SHARED, *SMALL]


@cache
def model_file(name):
    if name in PUBLISHED:
        return hub_file(*PUBLISHED[name]).read_bytes()
    if name in SHARED:
        file = f"vocabularies/sentencepiece/{name}.model"
        if name in BOTCHAN and not is_available(file):
            return stand_in(name)
        return shared(file).read_bytes()
    algorithm, variant = name.split(": ")
    if variant in TRAINED:
        return train(model_type=algorithm, **TRAINED[variant])
    base = "test_sentencepiece_bpe" if algorithm == "bpe" else "test_sentencepiece"
    proto = ModelProto.FromString(model_file(base))
    EDITED[variant](proto)
    return proto.SerializeToString()


def load_both(file):
    return isotok.load(file), spm.SentencePieceProcessor(model_proto=file)


@cache
def both(name):
    """Our tokenizer and sentencepiece's."""
    return load_both(model_file(name))


TRICKY = [
    *RULES,
    *SYMBOLS,
    *["▁", " ▁", "<unk>", "<s>", "</s>", "<cls>", "<0x41>", " of ", "\0", "\ufffd", "\u200b"],
    *["\u1112\u1161\u11ab", "ｶﾞ", "ﾊﾟ", "\ufdfa", "¨", "㍿", "😀", "\U0010ffff", "the quick one"],
]
texts = joined(st.one_of(words, spaces, st.just(" "), characters, st.sampled_from(TRICKY)), 16)


def id_lists(reference, max_size=12):
    """Any ids, and often those that decoding treats specially."""
    names = ["▁", "▁▁", "<0x20>", "<0x41>", "<0xE2>", "<0x96>", "<0x81>", "<0xF0>", "<0x9F>"]
    special = st.sampled_from([0, 1, 2, *map(reference.piece_to_id, names)])
    return st.lists(special | st.integers(0, len(reference) - 1), max_size=max_size)


def streamed(tok, ids, **options):
    stream = tok.decode_stream(**options)
    return [*map(stream.step, ids), stream.flush()]
