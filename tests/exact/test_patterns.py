"""Regular expressions in Split and Replace, against Oniguruma in `tokenizers`."""

import random

import pytest

import isotok
from helpers.comparing import assert_same
from helpers.marks import FULL, needs_unicode_14
from helpers.random_patterns import PUBLISHED, PUBLISHED_PARTS, random_regex
from helpers.texts import assigned_characters, random_texts
from helpers.tiny import both, load_json, split, tokenizer_json

tokenizers = pytest.importorskip("tokenizers")


def with_pattern(regex):
    """Each piece is one token, and the normalizer shows each match."""
    model = {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}
    replace = {"type": "Replace", "pattern": {"Regex": regex}, "content": "<>"}
    splitting = tokenizer_json(model=model, pre_tokenizer=split(regex))
    return splitting, {**splitting, "normalizer": replace}


def check(regex, texts):
    (ours, reference), (replacing, replacer) = map(both, with_pattern(regex))
    assert_same(
        lambda text: (ours.encode_with_offsets(text)[1], replacing.normalize(text)),
        lambda text: (reference.encode(text).offsets, replacer.normalizer.normalize_str(text)),
        texts,
    )


@pytest.mark.parametrize("regex", PUBLISHED)
def test_published_patterns(regex):
    check(regex, random_texts(PUBLISHED_PARTS, 3000 if FULL else 300, longest=12))


def oniguruma_takes(regex):
    """It refuses to repeat a group of which one branch is only an assertion."""
    try:
        tokenizers.Regex(regex)
    except Exception as error:
        assert "target of repeat operator is invalid" in str(error)
        return False
    return True


@pytest.mark.slow
def test_random_patterns():
    rng, texts, compared = random.Random(0), random_texts([*"aaabbAB1é  \n"], 40), 0
    for _ in range(count := 4000 if FULL else 200):
        regex = random_regex(rng)
        try:
            load_json(with_pattern(regex)[0])
        except (isotok.VocabularyError, isotok.LimitError):
            continue
        if oniguruma_takes(regex):
            print(regex)
            check(regex, texts)
            compared += 1
    assert compared > count / 2


@needs_unicode_14
@pytest.mark.parametrize(
    "name",
    [r"\w", r"\d", r"\s", r"\p{P}", r"\p{S}", r"\p{Han}", r"\p{Latin}", r"\p{Cf}", "(?i:[a-z])"],
)
def test_a_class_on_every_character(name):
    check(f"{name}+", ["".join(char for char in assigned_characters() if char < "\U000f0002")])


@pytest.mark.parametrize(
    ("regex", "construct"),
    [(r"(a)\1", "back-reference"), ("(?>a|ab)c", "atomic group"), (r"\p{Klingon}", "Klingon")],
)
def test_a_refusal_names_the_construct(regex, construct):
    with pytest.raises(isotok.VocabularyError, match=construct):
        load_json(with_pattern(regex)[0])
