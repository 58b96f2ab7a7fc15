"""Real text, and the recorded answers of the references."""

import pytest

from helpers.comparing import assert_same
from helpers.conformance import hard_cases
from helpers.corpora import CORPORA, corpus
from helpers.marks import FULL
from helpers.outside import shared_rows
from reference.clip import normalize


@pytest.mark.parametrize("name", CORPORA)
def test_gpt2_corpus(gpt2, tiktoken, name):
    texts = corpus(name)
    batch = gpt2.encode_batch(texts)
    assert len(batch) == len(texts)
    for index, text in enumerate(texts):
        expected = tiktoken.encode_ordinary(text)
        if batch[index] != expected:
            assert_same(gpt2.encode, tiktoken.encode_ordinary, [text])
            pytest.fail(f"text {index} is wrong only in a batch")
        assert gpt2.decode(expected) == text


@pytest.mark.parametrize("name", CORPORA)
def test_clip_corpus(clip, plain_clip, name):
    assert_same(clip.encode, plain_clip.encode, corpus(name)[:: 1 if FULL else 20])


def test_short_texts_have_the_same_ids_in_a_batch(tok):
    lines = [line for text in corpus("multilingual")[::8] for line in text.splitlines(True)]
    texts = [*corpus("captions"), *lines]
    assert tok.encode_batch(texts).tolist() == [*map(tok.encode, texts)]


@pytest.mark.parametrize("name", ["corpora/captions.jsonl.xz", "conformance/ftfy-cases.jsonl"])
@pytest.mark.parametrize("encoder", ["clip", "plain_clip"])
def test_ids_recorded_from_openai(request, encoder, name):
    encode = request.getfixturevalue(encoder).encode
    rows = shared_rows(name)
    assert rows
    assert [row for row in rows if encode(row["text"], parse_special=True) != row["clip_ids"]] == []


def test_ftfy_cases_are_cleaned_alike(clip):
    texts = [row["text"] for row in shared_rows("conformance/ftfy-cases.jsonl")]
    assert_same(clip.normalize, normalize, texts)


def test_hard_cases(tok, plain, tokenizer_name):
    rows = hard_cases(tokenizer_name)
    assert rows
    for row in rows:
        for encoder in (plain, tok):
            ids = encoder.encode(row["text"], parse_special=tokenizer_name == "clip")
            assert ids == row["ids"], row
