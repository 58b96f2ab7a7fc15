"""Whatever sentencepiece refuses to load, we refuse, and say why."""

import gzip
import json
import math
import random
import struct

import pytest
from hypothesis import settings

import isotok
from helpers.outside import shared
from helpers.spm_models import (
    ALGORITHMS,
    BPE,
    BYTE,
    BYTES,
    CHAR,
    CONTROL,
    NORMAL,
    UNKNOWN,
    UNUSED,
    WORD,
    ModelProto,
    build,
    load_both,
    model_file,
    spm,
)

BASE = [("<unk>", 0, UNKNOWN), ("▁", -1, NORMAL), ("a", -2, NORMAL), ("▁a", -2.5, NORMAL)]
FALLBACK = {"byte_fallback": True}
PROBE = " a Aab\tabc é\0 世 <unk>th"


def sentencepiece_loads(file):
    try:
        spm.SentencePieceProcessor().LoadFromSerializedProto(file)
    except (RuntimeError, ValueError, OSError):
        return False
    return True


def assert_both_refuse(file, reason):
    assert not sentencepiece_loads(file)
    with pytest.raises(isotok.VocabularyError, match=reason):
        isotok.load(file, limits=isotok.Limits(token_length=10_000))


BAD_PIECES = {
    "no unknown piece": (BASE[1:], {}),
    "more than one unknown piece": ([*BASE, ("?", 0, UNKNOWN)], {}),
    "piece 4: it is empty": ([*BASE, ("", 0, NORMAL)], {}),
    "listed twice": ([*BASE, ("a", 0, UNUSED)], {}),
    "NUL": ([*BASE, ("a\0", 0, NORMAL)], {}),
    "8000 bytes": ([*BASE, ("a" * 8000, 0, NORMAL)], {}),
    "byte_fallback is off": (BASE + BYTES, {}),
    "lacks the piece <0xFF>": (BASE + BYTES[:-1], FALLBACK),
    "is no byte": ([*BASE, *BYTES, ("<0xff>", 0, BYTE)], FALLBACK),
}


@pytest.mark.parametrize("algorithm", ALGORITHMS.values())
@pytest.mark.parametrize("reason", BAD_PIECES)
def test_bad_pieces(algorithm, reason):
    pieces, trainer = BAD_PIECES[reason]
    assert_both_refuse(build(pieces, trainer | {"model_type": algorithm}), reason)


@pytest.mark.parametrize("score", [math.nan, math.inf, -math.inf])
def test_unigram_needs_finite_scores(score):
    assert_both_refuse(build([*BASE, ("b", score, CONTROL)]), "its score is")


@pytest.mark.parametrize("others", [[], [("\0", 0, UNUSED)]])
def test_unigram_needs_an_ordinary_piece(others):
    assert_both_refuse(build(BASE[:1] + others), "no ordinary piece")


@pytest.mark.parametrize(("algorithm", "name"), [(WORD, "word"), (CHAR, "char")])
def test_word_and_char_models_are_refused_by_name(algorithm, name):
    with pytest.raises(isotok.VocabularyError, match=f'"{name}" is not supported'):
        isotok.load(build(BASE, {"model_type": algorithm}))


@pytest.mark.parametrize(
    "tail",
    [b"\x0a\x05a", b"\x00", b"\x0f", b"\x0c", b"\x12\x01\xff"],
    ids=["cut", "field 0", "wire type 7", "end of no group", "inner"],
)
def test_damaged_protobuf(tail):
    assert_both_refuse(build(BASE) + tail, "damaged")


def own_charsmap():
    return ModelProto.FromString(
        model_file("bpe: own charsmap")
    ).normalizer_spec.precompiled_charsmap


BAD_CHARSMAPS = {
    "too short": lambda blob: blob[:3],
    "size past the end": lambda blob: struct.pack("<I", 1 << 30) + blob[4:],
    "part of a block": lambda blob: struct.pack("<I", 1020) + blob[4:],
    "no final NUL": lambda blob: blob + b"a",
    "root far away": lambda blob: blob[:4] + struct.pack("<I", 1 << 30) + blob[8:],
    "unreached unit far away": lambda blob: blob[:1024] + struct.pack("<I", 1 << 30) + blob[1028:],
    "replacement far away": lambda blob: blob[:1024] + b"\xff" * 4 + blob[1028:],
}


@pytest.mark.parametrize("damage", BAD_CHARSMAPS)
def test_bad_charsmaps(damage):
    blob = BAD_CHARSMAPS[damage](own_charsmap())
    assert_both_refuse(build(BASE, normalizer={"precompiled_charsmap": blob}), "charsmap")


ODD = {
    "no unknown piece, but bytes": (BASE[1:] + BYTES, FALLBACK),
    "NUL unused": ([*BASE, ("\0", 0, UNUSED)], {}),
    "NUL in BPE": ([*BASE, ("\0", 0, NORMAL), *BYTES], FALLBACK | {"model_type": BPE}),
    "NUL with bytes": ([*BASE, ("\0", 0, NORMAL), *BYTES], FALLBACK),
    "control and normal of one name": ([*BASE, ("a", 0, CONTROL)], {}),
    "normal and control of one name": ([("a", 0, CONTROL), *BASE], {}),
    "NaN in BPE": (
        [*BASE, ("ab", math.nan, NORMAL), ("aa", -math.nan, NORMAL)],
        {"model_type": BPE},
    ),
    "only unknown in BPE": (BASE[:1], {"model_type": BPE}),
    "huge scores": ([*BASE, ("b", -3e38, NORMAL), ("ab", 3e38, NORMAL)], {}),
}


@pytest.mark.parametrize("name", ODD)
def test_odd_models_that_sentencepiece_takes(name):
    tok, reference = load_both(build(*ODD[name]))
    for text in [PROBE, "aaab abab bbb a"]:
        assert tok.encode(text) == reference.encode(text)
    for id_ in range(len(reference)):
        assert tok.decode([id_, id_]) == reference.decode([id_, id_])


def test_a_model_with_changed_bytes_is_refused_or_exact():
    whole = build(BASE, {"unk_surface": "?"}, {"precompiled_charsmap": own_charsmap()})
    rng, outcomes = random.Random(6), set()
    for _ in range(2 * settings().max_examples):
        file = bytearray(whole)
        file[rng.randrange(rng.choice([80, len(file)]))] ^= 1 << rng.randrange(8)
        try:
            tok = isotok.load(bytes(file))
        except isotok.VocabularyError:
            outcomes.add("refused")
            continue
        outcomes.add("loaded")
        reference = spm.SentencePieceProcessor(model_proto=bytes(file))
        assert tok.encode(PROBE) == reference.encode(PROBE)
    assert outcomes == {"refused", "loaded"}


def test_the_shared_bad_files():
    manifest = json.loads(shared("bad-vocabularies/manifest.json").read_text())
    cases = [case for case in manifest["cases"] + manifest["controls"] if case["format"] == "spm"]
    assert cases
    for case in cases:
        file = shared(f"bad-vocabularies/{case['name']}/spiece.model").read_bytes()
        if sentencepiece_loads(file):
            tok, reference = load_both(file)
            for probe in manifest["probes"]:
                assert tok.encode(probe) == reference.encode(probe), case["name"]
        else:
            with pytest.raises(isotok.VocabularyError):
                isotok.load(file)


def test_a_gzipped_model_loads():
    assert isotok.load(gzip.compress(build(BASE))).encode("a aa") == [3, 3, 2]
