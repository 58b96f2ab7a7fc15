"""As much of a text as fits a model."""

import random

import pytest

import isotok
from helpers.corpora import corpus
from helpers.costs import fuel_used
from helpers.marks import FULL, marked
from helpers.texts import random_texts, sample
from helpers.zoo import zoo
from isotok import InputError

MODELS = ["albert-base-v2", "bert-base-uncased", "llama2", "smollm2"]
PARTS = [*"ab  \n.é🦊日", "e\u0301", " the", "world", " " * 70, "x" * 150, "-" * 90, "<s>"]


def check(tok, text, most, side):
    def part(length):
        return text[:length] if side == "right" else text[len(text) - length :]

    kept = tok.truncate(text, max_length=most, side=side)
    assert kept == part(len(kept))
    assert tok.count(kept, add_special=True) <= most
    for length in range(len(kept) + 1, min(len(kept) + 20, len(text) + 1)):
        assert tok.count(part(length), add_special=True) > most, (text, most, side)
    if tok.count(text, add_special=True) <= most:
        assert kept == text


def check_many(tok):
    rng = random.Random(0)
    texts = random_texts(PARTS, 1500 if FULL else 100, longest=40)
    texts += sample(corpus("multilingual"), 200 if FULL else 15, 20_000)
    for text in texts:
        most = rng.randint(2, 4 + tok.count(text))
        check(tok, text, most, rng.choice(["right", "left"]))


def test_it_fits_and_no_more_does(tok):
    check_many(tok)


@pytest.mark.parametrize("name", marked("slow", MODELS))
def test_other_kinds_of_vocabulary(name):
    check_many(isotok.load(zoo(name)))


def test_whole_characters(gpt2):
    # Each face has two ids.
    assert gpt2.truncate("🙂🙂🙂", max_length=3) == "🙂"
    assert gpt2.truncate("a🙂", max_length=1, side="left") == ""
    assert gpt2.truncate("\ud83d\ude42" * 2, max_length=3) == "\ud83d\ude42"
    assert gpt2.truncate("", max_length=0, side="left") == ""


@pytest.mark.parametrize("side", ["right", "left"])
def test_text_without_ids_is_kept_however_long(clip, side):
    text = "cat" + " " * 100_000 + "dog cow" + " " * 100_000 + "owl"
    wanted = text.partition("cow")[0] if side == "right" else text.partition("dog")[2]
    assert clip.truncate(text, max_length=4, side=side) == wanted


@pytest.mark.parametrize("side", ["right", "left"])
def test_the_cost_follows_what_is_kept(gpt2, side):
    def cost(words, most):
        return fuel_used(lambda: gpt2.truncate(" word" * words, max_length=most, side=side))

    cost(10_000, 5000)
    assert cost(2_000_000, 500) < 1.2 * cost(10_000, 500)
    assert cost(2_000_000, 50_000) < 15 * cost(2_000_000, 5000)


def test_the_length_is_the_models_by_default(clip):
    assert clip.truncate("cat " * 100) == "cat " * 75


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"max_length": 1}, InputError, "markers alone"),
        ({"max_length": -1}, InputError, "max_length"),
        ({"max_length": 5.5}, TypeError, "max_length"),
        ({"side": "middle"}, InputError, "side"),
    ],
)
def test_mistakes(clip, options, error, words):
    with pytest.raises(error, match=words):
        clip.truncate("cat", **options)
