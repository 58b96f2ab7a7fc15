"""Wrong arguments, odd texts and the limits of `train`."""

import random
import string

import pyarrow
import pytest

import isotok
from isotok import InputError, LimitError, Limits


def unread():
    pytest.fail("the work began")
    yield ""


def words(count):
    letters = random.Random(0)
    for _ in range(count // 1000):
        yield " ".join("".join(letters.choices(string.ascii_lowercase, k=9)) for _ in range(1000))


@pytest.mark.parametrize(
    ("options", "error", "says"),
    [
        ({"vocab_size": 255}, InputError, "at least 256"),
        ({"vocab_size": 257, "special_tokens": ["<a>", "<b>"]}, InputError, "at least 258"),
        ({"vocab_size": -1}, InputError, "at least 256"),
        ({"vocab_size": 10**30}, LimitError, "the limit entries"),
        ({"vocab_size": 3e4}, TypeError, "vocab_size must be an integer"),
        ({"special_tokens": ["<a>", "<a>"]}, InputError, '"<a>" is given twice'),
        ({"special_tokens": [""]}, InputError, "must not be empty"),
        ({"special_tokens": "<a>"}, TypeError, "special_tokens must be a sequence"),
        ({"min_frequency": -1}, InputError, "must not be negative"),
        ({"pattern": "cl100K"}, InputError, '"cl100k"'),
        ({"pattern": ""}, InputError, '"gpt2"'),
        ({"pattern": "(a"}, InputError, "a group is not closed"),
        ({"pattern": r"(a)\1"}, InputError, "back-reference"),
        ({"pattern": "a(?i)b|c"}, InputError, "tokenizers would read it in another way"),
        ({"limits": {"memory": 1}}, TypeError, "isotok.Limits"),
    ],
)
def test_options_are_judged_before_any_text_is_read(options, error, says):
    with pytest.raises(error) as caught:
        isotok.train(unread(), **{"vocab_size": 300, **options})
    assert says in str(caught.value)


@pytest.mark.parametrize(
    ("texts", "error", "says"),
    [
        ([], InputError, "no text"),
        (["", ""], InputError, "no text"),
        ("one text", TypeError, "texts must be a sequence of strings"),
        (["a", b"b"], TypeError, "row 1 must be a string"),
    ],
)
def test_wrong_texts(texts, error, says):
    with pytest.raises(error, match=says):
        isotok.train(texts, vocab_size=300)


def test_too_few_pairs_give_a_smaller_vocabulary():
    with pytest.warns(UserWarning, match="has 258 tokens, not 300.*more text$") as caught:
        assert isotok.train(["abc"], vocab_size=300).vocab_size == 258
    assert caught[0].filename == __file__
    with pytest.warns(UserWarning, match="has 257 tokens.*lower min_frequency"):
        isotok.train(["abc", "ab"], vocab_size=300, min_frequency=2)


def test_a_marker_that_text_can_give_is_reported():
    with pytest.warns(UserWarning, match='marker "ab" is spelled like an ordinary token'):
        isotok.train(["abc"], vocab_size=258, special_tokens=["ab"])


def test_a_marker_in_the_texts_stays_text():
    tok = isotok.train(["<|end|>"], vocab_size=258, special_tokens=["<|end|>"])
    assert tok.encode("<|end|>", parse_special=True) == [0]
    assert tok.tokenize("<|end|>") == ["<|", "e", "n", "d", "|", ">"]


def test_one_huge_piece():
    """Going over the piece for each merge would run out of fuel."""
    piece = "".join(random.Random(0).choices("acgt", k=2_000_000))
    assert isotok.train([piece], vocab_size=20_000).vocab_size == 20_000


@pytest.mark.filterwarnings("ignore:the vocabulary has")
def test_no_token_is_too_long_to_load():
    with pytest.warns(UserWarning, match="more than 4096 bytes were passed over.*token_length"):
        tok = isotok.train(["a" * 2**14], vocab_size=300)
    assert tok.tokenize("a" * 2**13) == ["a" * 4096] * 2
    tok = isotok.train(["a" * 2**14], vocab_size=300, limits=Limits(token_length=2**14))
    assert tok.count("a" * 2**14) == 1


def test_memory_follows_the_distinct_pieces():
    texts = list(words(10_000)) * 600
    limits = Limits(memory=24 << 20)
    assert sum(map(len, texts)) > 2 * limits.memory
    assert isotok.train(texts, vocab_size=1000, limits=limits).vocab_size == 1000


def test_min_frequency_is_the_cure_for_too_many_pairs():
    texts, options = list(words(200_000)), {"vocab_size": 5000, "limits": Limits(memory=56 << 20)}
    with pytest.raises(LimitError, match="raise min_frequency"):
        isotok.train(texts, **options)
    assert isotok.train(texts, min_frequency=5, **options).vocab_size == 5000


def test_too_many_pieces_end_the_run_before_its_last_text():
    with pytest.raises(LimitError, match=r"distinct pieces.*train on a sample"):
        isotok.train(words(10**12), vocab_size=1000, limits=Limits(memory=24 << 20))


def test_a_table_is_no_texts_and_a_set_of_markers_is_sorted():
    with pytest.raises(TypeError, match="column"):
        isotok.train(pyarrow.table({"text": ["ab"]}), vocab_size=257)
    markers = [f"<{letter}>" for letter in "abcdefgh"]
    tok = isotok.train(["ab"], vocab_size=265, special_tokens=set(markers))
    assert list(map(tok.id_to_token, range(8))) == markers
