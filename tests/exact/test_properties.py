"""Generated text. For a longer search: pytest --hypothesis-profile=thorough"""

import random

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import isotok
from helpers import strategies
from helpers.texts import within_promise
from reference.clip import normalize


@pytest.mark.parametrize("kind", ["mixed", "straddling"])
@given(data=st.data())
def test_gpt2(gpt2, plain_gpt2, tiktoken, kind, data):
    text = data.draw(strategies.TEXTS[kind])
    assert gpt2.encode(text) == tiktoken.encode_ordinary(text)
    assert gpt2.encode(text, parse_special=True) == tiktoken.encode(text, allowed_special="all")
    assert gpt2.tokenize(text) == plain_gpt2.tokenize(text)


@pytest.mark.slow
@pytest.mark.parametrize("kind", strategies.TEXTS)
@given(data=st.data())
def test_clip(clip, plain_clip, kind, data):
    text = data.draw(strategies.TEXTS[kind])
    cleaned = normalize(text)
    # Damaged mojibake can be repaired into any character at all.
    assume(within_promise(cleaned))
    assert clip.normalize(text) == cleaned
    assert clip.tokenize(text) == plain_clip.tokenize(text)
    assert clip.encode(text, parse_special=True) == plain_clip.encode(text, parse_special=True)


@given(texts=st.lists(strategies.mixed | st.just(""), max_size=5), parse_special=st.booleans())
def test_batch_and_count(tok, plain, texts, parse_special):
    expected = [plain.encode(text, parse_special) for text in texts]
    assert tok.encode_batch(texts, parse_special=parse_special).tolist() == expected
    assert [tok.count(text, parse_special=parse_special) for text in texts] == [*map(len, expected)]


@given(data=st.data(), errors=st.sampled_from(["replace", "ignore"]))
def test_decode_any_ids(tok, plain, data, errors):
    ids = data.draw(st.lists(st.integers(0, 511) | st.integers(0, len(plain.tokens) - 1)))
    assert tok.decode_bytes(ids) == plain.decode_bytes(ids)
    assert tok.decode(ids, errors=errors) == plain.decode_bytes(ids).decode(errors=errors)


@given(ids=st.lists(st.integers(0, 255) | st.integers(0, 50256)))
def test_gpt2_decodes_as_tiktoken(gpt2, tiktoken, ids):
    assert gpt2.decode(ids) == tiktoken.decode(ids)


def test_gpt2_decodes_every_id_among_others(gpt2, tiktoken):
    ids = random.Random(0).sample(range(50257), 50257)
    assert gpt2.decode_bytes(ids) == tiktoken.decode_bytes(ids)
    without_marker = tiktoken.decode_bytes([id_ for id_ in ids if id_ != 50256])
    assert gpt2.decode_bytes(ids, skip_special=True) == without_marker
    with pytest.raises(isotok.InputError, match="the id 50257"):
        gpt2.decode([*ids[:40], 50257, *ids[:40]])
