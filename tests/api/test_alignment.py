"""Offsets, words and sequences in batches, against the fast classes of transformers."""

from functools import cache

import numpy as np
import pytest

import isotok
from helpers.conformance import reported_cases
from helpers.corpora import corpus
from helpers.hub import hub_file
from helpers.zoo import zoo

transformers = pytest.importorskip("transformers")

MODELS = {
    "wordpiece": ("bert-base-cased", {}),
    "byte-level": ("roberta-base", {}),
    "prefix space": ("roberta-base", {"add_prefix_space": True}),
    "unigram": ("flan-t5-small", {"prefer": "tokenizer.json"}),
    "byte fallback": ("llama2", {}),
}
LEFT = {"padding_side": "left", "truncation_side": "left"}


@pytest.fixture(scope="module")
def texts():
    return ["Où est  l'café 🦊?", "", *corpus("captions")[:40]]


@pytest.fixture(scope="module")
def words(texts):
    return [["The", "42nd", "", "co-op", "🦊", "New York"], *(text.split() for text in texts[2:])]


@cache
def both(kind):
    name, options = MODELS[kind]
    shared = {key: value for key, value in options.items() if key != "prefer"}
    fast = transformers.AutoTokenizer.from_pretrained(zoo(name), **shared)
    fast.pad_token = fast.pad_token or fast.eos_token
    return isotok.load(zoo(name), **options), fast


def numbered(places):
    return [-1 if place is None else place for place in places]


def expected(
    fast, sides, *, windows=False, overlap=0, pre_split=False, add_special=True, **options
):
    fast.truncation_side = options.pop("truncation_side", "right")
    if windows:
        options["truncation"] = "only_second" if len(sides) == 2 else True
    batch = fast(
        *sides,
        **{"padding": True, **options},
        return_offsets_mapping=True,
        return_overflowing_tokens=windows,
        stride=overlap,
        is_split_into_words=pre_split,
        add_special_tokens=add_special,
    )
    columns = dict(batch)
    columns["offsets"] = [list(map(list, row)) for row in columns.pop("offset_mapping")]
    columns["word_ids"] = [numbered(row.word_ids) for row in batch.encodings]
    # Without markers, `tokenizers` counts its own padding into a lone text.
    columns["sequence_ids"] = [
        numbered(
            one if seen else None
            for one, seen in zip(row.sequence_ids, row.attention_mask, strict=True)
        )
        for row in batch.encodings
    ]
    if windows:
        columns["rows"] = columns.pop("overflow_to_sample_mapping")
    return columns


def check(kind, sides, **options):
    tok, fast = both(kind)
    ours = tok(*sides, offsets=True, pad_id=fast.pad_token_id, **options)
    for name, rows in expected(fast, sides, **options).items():
        assert [np.asarray(row).tolist() for row in ours.pop(name)] == rows, name
    assert not ours


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("has_pairs", [False, True], ids=["texts", "pairs"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"padding": False},
        {"truncation": True, "max_length": 13},
        {"truncation": True, "max_length": 13, **LEFT},
        {"windows": True, "max_length": 20, "overlap": 3},
        {"pad_to_multiple_of": 8},
        {"padding": "max_length", "max_length": 300, "pad_to_multiple_of": 16},
        {"add_special": False, "truncation": True, "max_length": 13},
    ],
    ids=str,
)
def test_rows(kind, texts, has_pairs, options):
    questions = [f"Who is {number}?" for number in range(len(texts))]
    check(kind, [questions, texts] if has_pairs else [texts], **options)


@pytest.mark.parametrize("kind", [kind for kind in MODELS if kind != "byte-level"])
def test_words_of_the_caller(kind, words):
    check(kind, [words], pre_split=True)
    check(kind, [words, words[::-1]], pre_split=True, truncation=True, max_length=15)
    check(kind, [words], pre_split=True, windows=True, max_length=10, overlap=2)


def test_a_sentencepiece_model_has_the_words_of_its_fast_class(texts, words):
    tok, (_, fast) = isotok.load(zoo("flan-t5-small")), both("unigram")
    texts = [" ".join(text.split()) for text in texts if text.isascii()]
    for sides, options in [([texts], {}), ([words[1:9]], {"pre_split": True})]:
        ours, theirs = tok(*sides, offsets=True, **options), expected(fast, sides, **options)
        for name in ["input_ids", "word_ids", "sequence_ids"]:
            assert ours[name].tolist() == theirs[name]


@pytest.mark.download
def test_reported_cases():
    for case in reported_cases("word-ids-"):
        hub_file(case["model"], "config.json")
        options = {"add_prefix_space": True} if "add_prefix_space" in case["reference"] else {}
        tok = isotok.from_pretrained(case["model"], **options)
        batch = tok(case["input"], pre_split=True, offsets=True)
        assert batch["input_ids"].tolist() == [case["want"]["input_ids"]]
        assert batch["word_ids"].tolist() == [numbered(case["want"]["word_ids"])]


def test_slices_are_padded_to_one_multiple(clip):
    batch = clip(["a"] * 9000 + ["a b c"], padding=True, pad_to_multiple_of=4, offsets=True)
    assert batch["word_ids"][[0, -1]].tolist() == [[-1, 0, *[-1] * 6], [-1, 0, 1, 2, *[-1] * 4]]
    assert batch["offsets"].shape == (9001, 8, 2)


def test_words_that_would_be_glued_together_are_refused(gpt2):
    for tok in [gpt2, both("byte-level")[0]]:
        with pytest.raises(isotok.InputError, match="add_prefix_space"):
            tok([["Hello", "world"]], pre_split=True)


@pytest.mark.parametrize(
    ("texts", "options", "error", "message"),
    [
        ("a b", {"pre_split": True}, TypeError, "texts must be a sequence of strings"),
        ([["a"], "b"], {"pre_split": True}, TypeError, "row 1 must be a sequence of strings"),
        ([["a"], [None]], {"pre_split": True}, TypeError, "a word of row 1 must be a string"),
        ([["a"], ["a"] * 76], {"pre_split": True}, isotok.InputError, "row 1: 78 ids"),
        ("a", {"offsets": "yes"}, TypeError, "offsets must be true or false"),
        ("a", {"pad_to_multiple_of": 0}, isotok.InputError, "from 1 to"),
        ("a", {"pad_to_multiple_of": 8, "padding": False}, isotok.InputError, "needs padding"),
        ("a", {"pad_to_multiple_of": 8, "truncation": True}, isotok.InputError, "multiple of 8"),
    ],
)
def test_refusals(clip, texts, options, error, message):
    with pytest.raises(error, match=message):
        clip(texts, **options)
