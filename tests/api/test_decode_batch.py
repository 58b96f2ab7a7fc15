"""Decoding what models emit: batches, and ids that have no token."""

import numpy as np
import pytest

import isotok
from helpers.conformance import reported_cases
from helpers.corpora import corpus
from helpers.hub import hub_file


@pytest.mark.download
def test_reported_cases():
    for case in reported_cases("ignore-index-", "padded-id-"):
        hub_file(case["model"], "config.json")
        tok, ids, want = isotok.from_pretrained(case["model"]), case["input"], case["want"]
        options = {"skip_special": True, "skip_unknown": True}
        stream = tok.decode_stream(**options)
        assert "".join(map(stream.step, ids)) + stream.flush() == want
        assert tok.decode(ids, **options) == want
        assert tok.decode_bytes(ids, **options) == want.encode()
        assert tok.decode_batch(np.array([ids, ids]), **options) == [want, want]


def test_a_character_may_straddle_a_skipped_id(gpt2):
    assert gpt2.decode([8582, -100, 2**40, 25081], skip_unknown=True) == "🙂"


@pytest.mark.parametrize("method", ["decode", "decode_bytes"])
def test_the_error_names_the_option(gpt2, method):
    with pytest.raises(isotok.InputError, match=r"^no token has the id -100; .*skip_unknown"):
        getattr(gpt2, method)([1, -100])


def test_a_batch_of_many_slices_gives_the_texts_back(gpt2):
    texts = ["", *corpus("captions"), ""]
    assert gpt2.decode_batch(gpt2.encode_batch(texts)) == texts
    assert gpt2.decode_batch([]) == []


def test_an_error_names_its_row(gpt2):
    rows = [[1]] * 9000
    with pytest.raises(isotok.InputError, match=r"^row 9000: no token has .*skip_unknown"):
        gpt2.decode_batch([*rows, [50257]])
    with pytest.raises(isotok.InputError, match=r"^row 1: "):
        gpt2.decode_batch([[1], [8582]], errors="strict")
    with pytest.raises(TypeError, match="row 0 must be a flat sequence of integers"):
        gpt2.decode_batch([1, 2])
    with pytest.raises(TypeError, match="rows must be a sequence of sequences"):
        gpt2.decode_batch(gpt2("a"))
