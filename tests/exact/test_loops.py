"""Each tuned loop beside the general one, which runs the stages as they are written."""

import pytest

import isotok
from helpers.comparing import assert_same, general_loop
from helpers.conformance import hard_cases
from helpers.corpora import CORPORA, corpus
from helpers.hub import BYTE_LEVEL_MODELS
from helpers.marks import FULL
from helpers.splitters import SPLITTERS
from helpers.spm_models import MODELS, TRICKY, model_file
from helpers.texts import SPLIT_PARTS, random_texts, sample
from helpers.tiny import all_pairs, load_json, tokenizer_json


def assert_loops_agree(tok):
    general, markers = general_loop(tok), ["<|endoftext|>", "</s>", "[SEP]", "&amp;", "Ã©"]
    texts = [
        *(text for name in CORPORA for text in sample(corpus(name), 300 if FULL else 20)),
        *(row["text"] for row in hard_cases()[:: 1 if FULL else 5]),
        *random_texts([*SPLIT_PARTS, *TRICKY, *markers], 3000 if FULL else 300, 12),
    ]
    assert_same(tok.encode, general.encode, texts)
    assert tok.encode_batch(texts).tolist() == general.encode_batch(texts).tolist()
    assert_same(
        lambda text: tok.encode_with_offsets(text, add_special=True, parse_special=True),
        lambda text: general.encode_with_offsets(text, add_special=True, parse_special=True),
        texts,
    )


def test_shipped(tok):
    assert_loops_agree(tok)


@pytest.mark.parametrize("clean", ["whitespace", "whitespace_underscore", "canonicalize"])
def test_clean_ups(clean):
    assert_loops_agree(isotok.load("clip", clean=clean))


@pytest.mark.parametrize("pattern", ["gpt2", "cl100k", "o200k", "llama3", "qwen2"])
def test_named_patterns(pattern):
    assert_loops_agree(isotok.load("gpt2", pattern=pattern))


@pytest.mark.slow
@pytest.mark.parametrize("name", SPLITTERS)
def test_splitters(name):
    assert_loops_agree(load_json(tokenizer_json(all_pairs(), pre_tokenizer=SPLITTERS[name])))


@pytest.mark.download
@pytest.mark.parametrize("repo", BYTE_LEVEL_MODELS)
def test_byte_level_models(repo):
    assert_loops_agree(isotok.from_pretrained(repo))


@pytest.mark.slow
@pytest.mark.parametrize("name", MODELS)
def test_sentencepiece(name):
    assert_loops_agree(isotok.load(model_file(name)))


@pytest.mark.download
@pytest.mark.parametrize("family", ["albert", "deberta_v2", "t5", "xlm_roberta", "xlnet"])
def test_families(family):
    assert_loops_agree(isotok.load(model_file("albert"), family=family))
