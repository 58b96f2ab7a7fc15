"""`chunks`: each promise is checked by encoding the stretches alone."""

import json
import pickle
import shutil
from functools import cache
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import isotok
from helpers.conformance import reported_cases
from helpers.corpora import corpus
from helpers.hub import hub_file
from helpers.marks import FULL
from helpers.zoo import zoo

MODELS = ["roberta-base", "xlm-roberta-base", "flan-t5-small", "qwen2.5"]
PARTS = ["cat", "unbelievably", " ", " ", "\n\n", "雨の日", "🙂", "e\u0301", "&amp;", ",", "x" * 40]


@cache
def model(name):
    return isotok.load(name if name in ("gpt2", "clip") else zoo(name))


def checked_chunks(tok, text, max_length, overlap=0):
    spans = tok.chunks(text, max_length=max_length, overlap=overlap)
    for start, end in spans:
        assert text[start:end] == text[start:end].strip() != ""
        assert tok.count(text[start:end], add_special=True) <= max_length
    for (start, end), (next_start, next_end) in pairwise([(-1, 0), *spans, (len(text), 2**40)]):
        assert start < next_start and end < next_end
        assert not text[end:next_start].strip()
        assert tok.count(text[next_start:end]) <= overlap
    return spans


@pytest.mark.parametrize("name", ["gpt2", "clip", *MODELS])
@pytest.mark.parametrize(("max_length", "overlap"), [(64, 0), (256, 32)])
def test_chunks_of_documents_fit_and_are_nearly_full(name, max_length, overlap):
    tok, lengths = model(name), []
    for text in corpus("multilingual")[:: 1 if FULL else 40]:
        spans = checked_chunks(tok, text, max_length, overlap)
        lengths += [tok.count(text[start:end], add_special=True) for start, end in spans[:-1]]
    assert sum(lengths) / len(lengths) > 0.93 * max_length


@pytest.mark.parametrize("name", ["gpt2", "clip", "flan-t5-small"])
@given(st.lists(st.sampled_from(PARTS), max_size=30), st.integers(6, 20), st.integers(0, 3))
def test_any_text(name, parts, max_length, overlap):
    checked_chunks(model(name), "".join(parts), max_length, overlap)


@pytest.mark.parametrize("name", ["gpt2", "clip", "flan-t5-small"])
def test_chunks_take_whole_words_until_the_next_does_not_fit(name):
    tok, text = model(name), "The antidisestablishmentarian co-op isn't 42nd, they say. " * 20
    spans = checked_chunks(tok, text, 16)
    assert " ".join(text[start:end] for start, end in spans) == text.strip()
    for start, end in spans[:-1]:
        chunk, longer = text[start:end], text[start : text.index(" ", end + 1)]
        assert tok.count(chunk, add_special=True) == 16 or tok.count(longer, add_special=True) > 16


def test_neighbours_share_the_overlap(gpt2):
    # Each of these words is one id, with a space before it or without.
    text = "a b c d e f g"
    spans = gpt2.chunks(text, max_length=4, overlap=2)
    assert [text[start:end] for start, end in spans] == ["a b c d", "c d e f", "e f g"]


@pytest.mark.download
def test_reported_case():
    (case,) = reported_cases("chunks-")
    tok, text = isotok.load(hub_file(case["model"], "tokenizer.json")), case["input"]["text"]
    spans = checked_chunks(tok, text, case["input"]["max_length"])
    assert "".join(text[start:end] for start, end in spans) == text
    assert len(spans) <= len(case["want"])


def test_the_models_own_limit_is_the_default(clip):
    assert clip.chunks("cat " * 100) == [(0, 299), (300, 399)]
    assert clip.chunks("") == clip.chunks(" \n") == []


def test_a_pair_of_surrogates_is_one_character(gpt2):
    assert gpt2.chunks("a\ud83d\ude42\ud83d\ude42", max_length=2) == [(0, 1), (1, 3), (3, 5)]


@pytest.mark.parametrize("unit", ["x", "a ", "雨", "a" + " " * 100_000])
def test_huge_uniform_texts_stay_within_a_few_passes(unit):
    tok = isotok.load("gpt2", limits=isotok.Limits(work=24))
    text = unit * (300_000 // len(unit))
    assert checked_chunks(tok, text, 50, 5)[-1][1] == len(text.rstrip())


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({}, isotok.InputError, "give max_length"),
        ({"max_length": 1}, isotok.InputError, 'too few for the character "🙂"'),
        ({"max_length": 0}, isotok.InputError, "max_length is 0"),
        ({"max_length": -1}, isotok.InputError, "max_length must be a whole number"),
        ({"max_length": 4, "overlap": 4}, isotok.InputError, "more than the overlap of 4"),
        ({"max_length": "4"}, TypeError, "max_length must be an integer"),
    ],
)
def test_refusals(gpt2, options, error, message):
    with pytest.raises(error, match=message):
        gpt2.chunks("a 🙂", **options)


def embedder_files(settings, name="sentence_bert_config.json"):
    return {
        "vocab.txt": b"[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nword\n",
        "tokenizer_config.json": b'{"model_max_length": 12}',
        name: json.dumps(settings).encode(),
    }


def words_in_a_chunk(tok):
    text = "word " * 100
    start, end = tok.chunks(text)[0]
    return text[start:end].count("word")


def test_chunks_fit_what_a_published_embedder_reads(tmp_path):
    (case,) = reported_cases("embedder-limit-")
    shutil.copytree(zoo(case["model"]), tmp_path, dirs_exist_ok=True)
    for name, settings in case["input"]["files"].items():
        (tmp_path / name).write_text(json.dumps(settings))
    tok, text = isotok.load(tmp_path), case["input"]["text"] * case["input"]["repeat"]
    lengths = [tok.count(text[start:end], add_special=True) for start, end in tok.chunks(text)]
    assert 240 < max(lengths) <= 256
    assert tok.max_length == 512


@pytest.mark.parametrize(("length", "words"), [(7, 5), (7.0, 5), (99, 10), (None, 10), (1e30, 10)])
@pytest.mark.parametrize("name", ["sentence_bert_config.json", "sentence_roberta_config.json"])
def test_the_default_is_the_lower_of_the_embedders_and_the_tokenizers_limit(name, length, words):
    tok = isotok.load(embedder_files({"max_seq_length": length}, name))
    assert words_in_a_chunk(tok) == words
    assert words_in_a_chunk(pickle.loads(pickle.dumps(tok))) == words


def test_an_embedders_length_that_is_no_number():
    with pytest.raises(isotok.VocabularyError, match=r"sentence_bert_config.json.*max_seq_length"):
        isotok.load(embedder_files({"max_seq_length": "long"}))


def test_save_keeps_the_embedders_length_and_leaves_a_models_own_alone(tmp_path):
    tok = isotok.load(embedder_files({"max_seq_length": 7}))
    tok.save(tmp_path)
    assert words_in_a_chunk(isotok.load(tmp_path)) == 5
    own = tmp_path / "sentence_bert_config.json"
    own.write_text('{"max_seq_length": 5}')
    tok.save(tmp_path)
    assert own.read_text() == '{"max_seq_length": 5}'
    assert words_in_a_chunk(isotok.load(tmp_path)) == 3


@pytest.mark.download
def test_the_hubs_embedder():
    hub_file("sentence-transformers/all-MiniLM-L6-v2", "sentence_bert_config.json")
    tok = isotok.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    text = "word " * 1000
    assert tok.chunks(text)[0] == (0, len("word " * 254) - 1)
