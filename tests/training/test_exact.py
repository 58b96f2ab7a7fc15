"""The vocabulary and the merges are those of `BpeTrainer`."""

import pickle
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import isotok
from helpers.conformance import reported_case
from helpers.corpora import CORPORA, corpus
from helpers.marks import FULL
from helpers.strategies import mixed
from helpers.texts import within_promise
from helpers.trainer import NAMED

pytestmark = pytest.mark.filterwarnings("ignore:the vocabulary has")


def sample(name):
    return corpus(name) if FULL or name == "captions" else corpus(name)[::40]


@pytest.mark.parametrize("name", CORPORA)
@pytest.mark.parametrize("pattern", list(NAMED) if FULL else ["gpt2", "cl100k"])
def test_corpora(assert_exact, name, pattern):
    assert_exact(sample(name), vocab_size=32_000 if FULL else 8000, pattern=pattern)


@pytest.mark.filterwarnings("ignore:the marker")
@settings(max_examples=500 if FULL else 60)
@given(
    # Few letters make ties, and runs that overlap themselves.
    st.lists(st.text("aab é", min_size=1, max_size=40), min_size=1, max_size=8),
    st.integers(260, 300),
    st.integers(0, 4),
    st.lists(st.sampled_from(["<s>", "ab", "aa", "b"]), unique=True),
)
def test_ties_and_runs(assert_exact, texts, vocab_size, min_frequency, markers):
    assert_exact(texts, vocab_size=vocab_size, min_frequency=min_frequency, special_tokens=markers)


@settings(max_examples=500 if FULL else 60)
@given(
    st.lists(mixed.filter(within_promise), max_size=6),
    st.sampled_from(list(NAMED)),
)
def test_any_text_with_any_pattern(assert_exact, texts, pattern):
    texts = ["a", *(text.encode(errors="replace").decode() for text in texts)]
    assert_exact(texts, vocab_size=500, pattern=pattern)


@pytest.mark.parametrize("pattern", ["gpt2", "cl100k"])
def test_a_text_that_is_sent_in_parts(assert_exact, pattern):
    text = "".join(corpus("multilingual")[::20])[:600_000]
    assert len(text) == 600_000
    assert_exact(["one", text, "two"], vocab_size=3000, pattern=pattern)


def test_every_byte_is_present():
    row = reported_case("bpe-training-all-bytes")
    given, want = row["input"], row["want"]
    tok = isotok.train(given["corpus"], vocab_size=given["vocab_size"])
    assert list(map(tok.id_to_token, range(256, 262))) == list(map("".join, want["merges"]))
    assert tok.encode(given["text"]) == want["ids"]
    assert tok.decode(want["ids"]) == want["decoded"]


def test_the_order_of_the_texts_changes_no_byte():
    texts = sample("captions")
    shuffled = random.Random(0).sample(texts, len(texts))
    first, second = (isotok.train(each, vocab_size=5000) for each in (texts, shuffled))
    assert pickle.dumps(first) == pickle.dumps(second)


def test_surrogates_count_as_they_are_encoded():
    ours = isotok.train(["\ud83e\udd8a \ud83e"], vocab_size=300)
    assert ours.get_vocab() == isotok.train(["🦊 \ufffd"], vocab_size=300).get_vocab()
