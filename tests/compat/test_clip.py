"""isotok.compat.clip against the plain reference, and isotok.compat.open_clip against open_clip."""

import gzip
import random

import pytest

import isotok
from helpers.comparing import assert_same
from helpers.openai_files import shipped_merges

torch = pytest.importorskip("torch", reason="needs PyTorch, from the dependency group compat")

from isotok.compat import clip, open_clip  # noqa: E402

ADDITIONAL = ["<cat>", "<cat>s", "[Mask]", "sks_dog", "zqx", "<a.b>"]
PIECES = [
    *["A", "photo", "OF", "it's", "42", "cafÃ©", "&amp;amp;", "İß", "東京", "🚲", "snake_case"],
    *["!", "<", ">", " ", " ", " ", "\n", "\xa0", "</w>", "<CAT>", "[mask]", *ADDITIONAL],
    *["<start_of_text>", "<end_of_text>", "<END_OF_TEXT>", "<|startoftext|>", "<|endoftext|>"],
]
_rng = random.Random(5)
TEXTS = ["".join(_rng.choices(PIECES, k=_rng.randrange(14))) for _ in range(300)] + ["owl " * 99]


@pytest.fixture(scope="module")
def real():
    return pytest.importorskip("open_clip.tokenizer")


def assert_equal(ours, theirs):
    torch.testing.assert_close(ours, theirs, rtol=0, atol=0, check_stride=True)


@pytest.mark.parametrize("length", [2, 9, 77])
def test_clip_tokenize(plain_clip, length):
    rows = [[49406, *plain_clip.encode(text, True)[: length - 2], 49407] for text in TEXTS]
    expected = torch.tensor([row + [0] * (length - len(row)) for row in rows], dtype=torch.int32)
    assert_equal(clip.tokenize(TEXTS, length, truncate=True), expected)
    assert_equal(clip.tokenize(TEXTS[1], length, truncate=True), expected[1:2])
    assert_equal(clip.tokenize([], length), expected[:0])


def test_clip_refuses_a_long_text_in_openais_words():
    assert clip.tokenize("a " * 75)[0, -2:].tolist() == [320, 49407]
    with pytest.raises(RuntimeError, match=r"^Input a b c is too long for context length 4$"):
        clip.tokenize(["a b", "a b c"], context_length=4)
    with pytest.raises(isotok.InputError, match="markers alone"):
        clip.tokenize("a", context_length=1, truncate=True)


def test_clip_simple_tokenizer(plain_clip):
    ours = clip.SimpleTokenizer()
    assert_same(ours.encode, lambda text: plain_clip.encode(text, True), TEXTS)
    assert ours.encoder == plain_clip.vocab
    assert ours.decoder == dict(enumerate(plain_clip.tokens))
    assert ours.decode(clip.tokenize("Two owls", 6)[0]) == "<|startoftext|>two owls <|endoftext|>!!"
    assert ours.decode([127]) == "\ufffd"


def test_a_longer_merges_file_is_cut_as_by_openai(tmp_path):
    lines = ["#version: 0.2", *map(" ".join, shipped_merges("clip")), "q z"]
    (tmp_path / "merges.gz").write_bytes(gzip.compress("\n".join(lines).encode(), 1))
    assert clip.SimpleTokenizer(tmp_path / "merges.gz").encode("<|endoftext|>") == [49407]
    assert open_clip.SimpleTokenizer(tmp_path / "merges.gz").encode("<end_of_text>") == [49407]


@pytest.mark.parametrize("clean", ["lower", "whitespace", "whitespace_underscore", "canonicalize"])
def test_open_clip_simple_tokenizer(real, clean):
    arguments = (real.default_bpe(), ADDITIONAL, 12, clean)
    ours, theirs = open_clip.SimpleTokenizer(*arguments), real.SimpleTokenizer(*arguments)
    assert_same(ours.encode, theirs.encode, TEXTS)
    assert ours.encode("owl", True) == theirs.encode("owl", True)
    names = ["encoder", "decoder", "vocab_size", "all_special_ids", "context_length"]
    for name in names + [f"{role}_token_id" for role in ["sot", "eot", "bos", "eos", "pad"]]:
        assert getattr(ours, name) == getattr(theirs, name), name
    for options in [{}, {"context_length": 2}, {"add_special_tokens": False}]:
        for mask in False, True:
            assert_equal(*(each(TEXTS, output_mask=mask, **options) for each in (ours, theirs)))
    rows = theirs(TEXTS)
    for flags in [(False, False), (False, True), (True, False), (True, True)]:
        assert ours.batch_decode(rows, *flags) == theirs.batch_decode(rows, *flags)


def test_open_clip_functions(real):
    for arguments in [(TEXTS,), (TEXTS[1],), ([],), (TEXTS, 5), (TEXTS, 1, False)]:
        assert_equal(open_clip.tokenize(*arguments), real.tokenize(*arguments))
    rows = real.tokenize(TEXTS)
    assert open_clip.batch_decode(rows.numpy()) == real.batch_decode(rows)
    assert open_clip.decode(rows[1].tolist(), True, False) == real.decode(rows[1], True, False)


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"reduction_mask": "random"}, NotImplementedError, "reduction_mask"),
        ({"clean": "upper"}, ValueError, "clean must be"),
        ({"strip_sep_token": True}, TypeError, "strip_sep_token"),
        ({"additional_special_tokens": "<x>"}, TypeError, "list"),
        ({"additional_special_tokens": ["<é>"]}, ValueError, "ASCII"),
        ({"additional_special_tokens": ["<a b>"]}, ValueError, "ASCII"),
        ({"additional_special_tokens": ["ing"]}, ValueError, "already"),
        ({"additional_special_tokens": ["<x>", "<x>"]}, ValueError, "already"),
    ],
)
def test_open_clip_refuses_what_it_does_not_support(arguments, error, words):
    with pytest.raises(error, match=words):
        open_clip.SimpleTokenizer(**arguments)


def test_open_clip_needs_a_length_and_padding():
    tokenizer = open_clip.SimpleTokenizer(context_length=None)
    with pytest.raises(ValueError, match="context_length"):
        tokenizer("owl")
    with pytest.raises(ValueError, match="pad=False"):
        tokenizer("owl", 77, pad=False)
