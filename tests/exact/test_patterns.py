"""Regular expressions in Split and Replace, against Oniguruma in `tokenizers`."""

import random

import pytest

import isotok
from helpers.comparing import assert_same
from helpers.marks import FULL, needs_unicode_14
from helpers.texts import SPLIT_PARTS, assigned_characters, random_texts
from helpers.tiny import both, load_json, split, tokenizer_json

tokenizers = pytest.importorskip("tokenizers")

CONTRACTIONS = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
NOT_HAN = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}&&[^\p{Han}]]"
# The kinds of pattern that published files have, besides those with a vector splitter.
PUBLISHED = [
    r" ?[^(\s|[.,!?…。，、।۔،])]+",
    r"[0-9][0-9][0-9]",
    r"[\r\n]",
    r"\s?[A-Za-zµÀ-ÖØ-öø-ƺ𐐀-𐑏]+",
    r"\s?[!-/:-~！-／：-～‘-‟　-。]+",
    r"\s+$",
    r"[一-龥぀-ゟ゠-ヿ]+",
    r"""[!"#$%&'()*+,\-./:;<=>?@\[\\\]^_`{|}~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+""",
    rf"[\p{{Han}}]+|[^\r\n\p{{L}}\p{{N}}]?{NOT_HAN}*[\p{{Ll}}&&[^\p{{Han}}]]+{CONTRACTIONS}?",
    rf"{CONTRACTIONS}|[^\r\n\p{{L}}\p{{N}}]?(?:\p{{L}}\p{{M}}*(?: \p{{L}}\p{{M}}*)*)+|\s+(?!\S)",
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}+|\p{N}{1,2}| ?[^\s\p{L}\p{N}]++[\r\n]*",
    r"(?:'[sS]|'[tT])|[^\r\n\p{L}\p{N}]?\p{L}+|\s*[\r\n]+|\s+(?!\S)|\s+",
    r"(?=(\d{3})+(?!\d))",
    r"\d{1,3}(?=(?:\d{3})*\b)",
    r"\p{Nd}{1,510}(?=(?>\p{Nd}{3})*(?:\P{Nd}|$))",
    r"(?<!\n)^",
    r"(IMGIMG)((A|B|C|D|E|F|G|H|I){1,4})Z",
    r"([\t\n]|    |  )",
    r"<sentinel:[0-9]+>",
    r"\s*\n\s*|\s{2,}|[\n\r\t]| {2,}",
    r"[\x00-\x08\x0b\x7f]|[\u3040-\u309f]+|[\x{1F300}-\x{1FAFF}]",
    r"\A\s+|\s+\z",
    r"(?i)e[a-z]*?s|t",
    r"[^\p{Latin}\p{Cyrillic}\s]|\p{Hiragana}+",
]
PARTS = [*SPLIT_PARTS, *"…。(|の한", "IMGIMGABZ", "<sentinel:12>", "123456"]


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
    check(regex, random_texts(PARTS, 3000 if FULL else 300, longest=12))


def random_regex(rng, depth=2):
    def atom():
        if depth and rng.random() < 0.3:
            opening = rng.choice(["(", "(?:", "(?i:", "(?=", "(?!"])
            group = f"{opening}{random_regex(rng, depth - 1)})"
            return group if opening[-1] in "=!" else group + repeat()
        if rng.random() < 0.15:
            return rng.choice(["^", "$", r"\b", r"\B", r"\A", r"\z", "(?<=a)", r"(?<!\s)"])
        return (
            rng.choice([*"aab .", "[ab]", "[^a]", r"\s", r"\S", r"\d", r"\w", r"\p{Lu}"]) + repeat()
        )

    def repeat():
        return rng.choice(
            ["", "", "", *"*+?", "*?", "+?", "??", "++", "?+", "{2}", "{1,2}", "{2,}"]
        )

    branches = range(rng.randint(1, 2))
    return "|".join("".join(atom() for _ in range(rng.randint(1, 3))) for _ in branches)


def oniguruma_takes(regex):
    """It refuses to repeat a group of which one branch is only an assertion."""
    try:
        tokenizers.Regex(regex)
    except Exception as error:
        assert "target of repeat operator is invalid" in str(error)
        return False
    return True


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
