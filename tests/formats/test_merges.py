"""Merges, with and without a vocabulary JSON."""

import gzip
import json

import pytest

import isotok
from helpers.comparing import assert_same, assert_same_ids
from helpers.corpora import corpus
from helpers.hub import hub_file
from helpers.openai_files import shipped_merges
from helpers.outside import shared
from helpers.texts import sample
from helpers.tiny import spell_merges, vocab_of
from reference.clip import MARKERS, Clip
from reference.gpt2 import END, Gpt2

OPENAI = "vocabularies/openai-clip/bpe_simple_vocab_16e6.txt.gz"
GPT2_MERGES = [("a", "b"), ("#", "#"), ("ab", "c"), ("##", "#")]
CLIP_MERGES = [("a", "b"), ("#", "#</w>"), ("ab", "c</w>"), ("#", "##</w>")]
STYLES = pytest.mark.parametrize(("style", "merges"), [(Gpt2, GPT2_MERGES), (Clip, CLIP_MERGES)])
TEXT = "abc ab ### ##"


def torchtext(name):
    return shared(f"vocabularies/torchtext/{name}")


def as_json(vocab):
    return json.dumps(vocab).encode()


def assert_equal(ours, reference, texts=(TEXT,)):
    assert ours.get_vocab() == reference.vocab
    assert_same(ours.encode, reference.encode, texts)


@pytest.mark.parametrize("vocab", [None, "gpt2_bpe_encoder.json"])
def test_gpt2_files(vocab, plain_gpt2):
    ours = isotok.load(torchtext("gpt2_bpe_vocab.bpe"), vocab=vocab and torchtext(vocab))
    assert_equal(ours, plain_gpt2, sample(corpus("multilingual"), 20))
    assert ours.encode(END, parse_special=True) == [50256]
    assert 50256 not in ours.encode(END, add_special=True)


@pytest.mark.parametrize("vocab", [None, "clip_encoder.json"])
@pytest.mark.parametrize("merges", [OPENAI, "vocabularies/torchtext/clip_vocab.bpe"])
def test_clip_files(merges, vocab):
    ours = isotok.load(shared(merges), vocab=vocab and torchtext(vocab))
    assert ours.get_vocab() == json.loads(torchtext("clip_encoder.json").read_bytes())
    assert ours.encode("a photo", add_special=True) == [49406, 320, 1125, 49407]
    assert ours.encode("".join(MARKERS), parse_special=True) == [49406, 49407]
    assert ours.normalize("CafÃ© &amp;amp;") == "café &"
    assert_same(ours.encode, Clip(shipped_merges("clip")).encode, sample(corpus("captions"), 300))


@pytest.mark.download
def test_robertas_ids_are_not_in_merge_order():
    tokenizers = pytest.importorskip("tokenizers")
    merges, vocab, whole = (
        hub_file("FacebookAI/roberta-base", name)
        for name in ("merges.txt", "vocab.json", "tokenizer.json")
    )
    ours, reference = isotok.load(merges, vocab=vocab), tokenizers.Tokenizer.from_file(str(whole))
    assert ours.get_vocab() == reference.get_vocab()
    assert_same_ids(ours, reference, [*sample(corpus("english"), 10), "<s>a <mask> b</s><pad>"])


def test_only_openais_file_is_cut_short():
    header, *lines = gzip.decompress(shared(OPENAI).read_bytes()).splitlines()
    assert not header.startswith(b"#")
    assert len(lines) == 262_144
    assert isotok.load(b"\n".join(lines)).vocab_size == 48_894 + 514
    assert isotok.load(b"\n".join(lines[:50_000])).vocab_size == 50_000 + 514
    assert isotok.load(shared(OPENAI), num_merges=60_000).vocab_size == 60_000 + 514


@STYLES
@pytest.mark.parametrize("header", [b"", b"#version: 0.2\n"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("with_json", [False, True])
def test_small_files(style, merges, header, pack, with_json):
    reference = style(merges)
    vocab = pack(as_json(reference.vocab)) if with_json else None
    assert_equal(isotok.load(pack(header + spell_merges(merges)), vocab=vocab), reference)


@pytest.mark.parametrize("first", ["# #", "# a", "{ }", '{ "', "{ {", "< !", "1 2", "P K", "[ ]"])
def test_any_first_merge_is_kept(first):
    merges = [tuple(first.split()), ("a", "b")]
    assert_equal(isotok.load(spell_merges(merges)), Gpt2(merges), [first.replace(" ", "")])


@STYLES
def test_num_merges(style, merges):
    assert_equal(isotok.load(spell_merges(merges), num_merges=2), style(merges[:2]))
    ours = isotok.load(spell_merges(merges), vocab=as_json(style(merges).vocab), num_merges=2)
    assert ours.tokenize(TEXT) == style(merges[:2]).tokenize(TEXT)
    assert ours.get_vocab() == style(merges).vocab
    with pytest.raises(isotok.VocabularyError, match="holds 4 merges, but num_merges is 5"):
        isotok.load(spell_merges(merges), num_merges=5)


def test_a_clip_json_says_how_many_merges_to_read():
    reference = Clip(CLIP_MERGES[:3])
    vocab = as_json(reference.vocab)
    assert_equal(isotok.load(spell_merges(CLIP_MERGES) + b"not a merge", vocab=vocab), reference)
    with pytest.raises(isotok.VocabularyError, match="holds 2 merges, but vocab needs about 3"):
        isotok.load(spell_merges(CLIP_MERGES[:2]), vocab=vocab)
    with pytest.raises(isotok.VocabularyError, match='line 3: "xy" is not in vocab'):
        isotok.load(spell_merges([*CLIP_MERGES[:2], ("x", "y")]), vocab=vocab)


def test_too_few_merges_for_the_json():
    merges, vocab = (
        spell_merges(shipped_merges("gpt2")[:40_000]),
        torchtext("gpt2_bpe_encoder.json"),
    )
    with pytest.raises(isotok.VocabularyError, match=r"holds 40000 merges.* same model"):
        isotok.load(merges, vocab=vocab)
    assert isotok.load(merges, vocab=vocab, num_merges=40_000).encode("Hello") == [15496]


def test_pattern_and_special_tokens():
    merges = spell_merges([("1", "2")])
    assert isotok.load(merges).tokenize("12") == ["12"]
    ours = isotok.load(merges, pattern="qwen2", special_tokens={"<x>": 300})
    assert ours.encode("12<x>", parse_special=True) == [16, 17, 300]


@pytest.mark.parametrize(
    ("merges", "options", "message"),
    [
        (GPT2_MERGES, {"clean": "openai"}, "clean applies only to CLIP"),
        (CLIP_MERGES, {"pattern": "gpt2"}, "pattern applies only to byte-level"),
        (GPT2_MERGES, {"pattern": "gpt5"}, "pattern must be one of"),
        (GPT2_MERGES, {"num_merges": -1}, "num_merges must be"),
    ],
)
def test_options_that_make_no_sense(merges, options, message):
    with pytest.raises(isotok.InputError, match=message):
        isotok.load(spell_merges(merges), **options)


def test_merges_that_are_not_byte_level():
    with pytest.raises(isotok.VocabularyError, match='line 1: "▁" is no byte'):
        isotok.load(spell_merges([("▁", "t")]))
    with pytest.raises(isotok.VocabularyError, match="only byte-level"):
        isotok.load(b"a b", vocab=as_json(vocab_of([("a", "b")], "ab")))
