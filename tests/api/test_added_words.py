"""A text with an added word decodes as it does without one, and no id comes to mean two texts."""

import json
import pickle

import pytest

import isotok
from helpers.conformance import reported_cases
from helpers.costs import fuel_used
from helpers.marks import FULL
from helpers.tiny import added, load_json, tokenizer_json
from helpers.zoo import zoo, zoo_names

WORD = "tovik"
BETWEEN_SPACES = ["mira met tovik today.", "tovik today", "met tovik", "tovik tovik x", "tovik"]
ANYWHERE = ["met tovik.", "atovikb", "a  tovik  b", "a\ntovik\nb", "(tovik) 🦊tovik🦊"]
SOME = [
    "llama2",
    "mistral-v0.1",
    "mistral-v3-spm",
    "phi-3-mini",
    "qwen3",
    "albert-base-v2",
    "bert-base-cased",
    "clip",
]


def file(model, name, **options):
    return lambda: isotok.load(zoo(model) / name, **options)


KEEP_SPACES = {
    "prepended": file("llama2", "tokenizer.json"),
    "metaspace": file("mistral-v0.1", "tokenizer.json"),
    ".model": file("llama2-meta", "tokenizer.model"),
    "llama": file("llama2-meta", "tokenizer.model", family="llama"),
    "llama, not legacy": file("llama2-meta", "tokenizer.model", family="llama", legacy=False),
    "gemma": file("llama2-meta", "tokenizer.model", family="gemma"),
    "gpt2": lambda: isotok.load("gpt2"),
}
DROP_SPACES = {
    "albert": file("albert-base-v2", "tokenizer.json"),
    "t5": file("flan-t5-small", "spiece.model", family="t5"),
    "xlnet": file("albert-base-v2", "spiece.model", family="xlnet"),
    "clip": lambda: isotok.load("clip"),
}


def round_trip(tok, text, **options):
    ids, stream = tok.encode(text, **options), tok.decode_stream()
    decoded = tok.decode(ids)
    assert "".join(map(stream.step, ids)) + stream.flush() == decoded
    return decoded


@pytest.mark.parametrize("kind", KEEP_SPACES)
def test_any_text_comes_back_where_the_ids_keep_its_spaces(kind):
    tok = KEEP_SPACES[kind]().with_tokens([WORD])
    assert tok.vocab_size - 1 in tok.encode(BETWEEN_SPACES[0])
    for text in BETWEEN_SPACES + ANYWHERE:
        assert round_trip(tok, text) == text


@pytest.mark.parametrize("kind", DROP_SPACES)
def test_a_word_comes_back_between_spaces_where_the_ids_drop_them(kind):
    tok = DROP_SPACES[kind]()
    larger = tok.with_tokens([WORD])
    for text in BETWEEN_SPACES:
        assert tok.vocab_size in larger.encode(text)
        assert round_trip(larger, text) == round_trip(tok, text)


@pytest.mark.slow
@pytest.mark.parametrize("name", zoo_names() if FULL else SOME)
def test_published_folders_and_their_saved_copies(name, tmp_path):
    tok = isotok.load(zoo(name))
    tok.with_tokens([WORD]).save(tmp_path)
    # Without it, the word is one of the file's own added tokens, as after `save_pretrained`.
    (tmp_path / "isotok.json").unlink()
    for larger in [tok.with_tokens([WORD]), isotok.load(tmp_path)]:
        for text in BETWEEN_SPACES:
            assert round_trip(larger, text) == round_trip(tok, text)


def test_a_word_that_is_found_before_the_normalizer():
    document = json.loads((zoo("llama2") / "tokenizer.json").read_bytes())
    document["added_tokens"].append(added(WORD, normalized=False))
    tok = load_json(document)
    for text in BETWEEN_SPACES + ANYWHERE:
        assert 32000 in tok.encode(text)
        assert round_trip(tok, text) == text


def test_reported_cases():
    for case in reported_cases("added-word-space-"):
        tok = isotok.load(zoo(case["model"])).with_tokens(case["input"]["tokens"])
        assert round_trip(tok, case["input"]["text"]) == case["want"]


@pytest.mark.parametrize(
    ("kind", "token", "meaning"),
    [
        ("gpt2", "é", "a part of another character"),
        ("gpt2", "Ġthe", 'the text " the"'),
        ("prepended", "ing", "a part of a word"),
        ("albert", "ing", "a part of a word"),
        ("clip", "the", "a part of a word"),
    ],
)
def test_a_token_whose_id_means_another_text_is_refused(kind, token, meaning):
    tok = (KEEP_SPACES | DROP_SPACES)[kind]()
    with pytest.raises(isotok.InputError, match=f'^"{token}" cannot be added.* means {meaning}'):
        tok.with_tokens(["fine", token] if kind == "gpt2" else [token])


@pytest.mark.parametrize("kind", ["gpt2", "metaspace", ".model", "llama"])
def test_a_token_whose_id_means_its_text_keeps_that_id(kind):
    tok = KEEP_SPACES[kind]()
    larger = tok.with_tokens(["ing", "the"])
    assert larger.vocab_size == tok.vocab_size
    assert round_trip(larger, "so the other singing") == "so the other singing"


def test_a_piece_with_its_space_may_be_added():
    tok = DROP_SPACES["t5"]().with_tokens(["▁the"])
    assert round_trip(tok, "so the end") == "so the end"


def test_a_marker_named_like_a_byte_gets_an_id_of_its_own(gpt2, tmp_path):
    # In GPT-2's alphabet "é" is the byte 0xE9, which starts 鏡.
    marked = gpt2.with_special_tokens(["é", "<x>"])
    marked.save(tmp_path)
    for tok in [marked, pickle.loads(pickle.dumps(marked)), isotok.load(tmp_path)]:
        assert tok.special_tokens == {"<|endoftext|>": 50256, "é": 50257, "<x>": 50258}
        assert tok.encode("café 鏡") == gpt2.encode("café 鏡")
        assert tok.decode(tok.encode("café 鏡"), skip_special=True) == "café 鏡"
        assert round_trip(tok, "café 鏡<x>", parse_special=True) == "café 鏡<x>"
    assert marked.with_special_tokens(["é"]).vocab_size == marked.vocab_size
    theirs = pytest.importorskip("transformers").AutoTokenizer.from_pretrained(tmp_path)
    assert theirs.encode("鏡<x>") == [*gpt2.encode("鏡"), 50258]


def test_a_stored_tokenizer_keeps_the_ids_that_it_was_stored_with():
    state = load_json(tokenizer_json()).__getstate__()
    stored = isotok.Tokenizer.__new__(isotok.Tokenizer)
    stored.__setstate__({**state, "options": {"new_tokens": [{"content": "é"}, "è"]}})
    assert stored.vocab_size == 256
    assert stored.encode("éè", parse_special=True) == [*map(stored.token_to_id, "éè")]


def test_adding_tokens_parses_no_file_again():
    tok = isotok.load(zoo("qwen3"))
    loading = fuel_used(lambda: isotok.load(zoo("qwen3")))
    assert 0 < fuel_used(lambda: tok.with_tokens([WORD])) < loading / 2


@pytest.mark.parametrize("kind", [*KEEP_SPACES, *DROP_SPACES])
def test_tokens_that_are_added_in_steps_are_those_of_a_new_load(kind):
    """A pickle is loaded from the files, with all the tokens at once."""
    tok = (KEEP_SPACES | DROP_SPACES)[kind]()
    before = tok.encode(ANYWHERE[0]), tok.vocab_size
    larger = tok.with_tokens([WORD]).with_special_tokens(["<pad>", "<s>"]).with_tokens(["🦊x"])
    loaded = pickle.loads(pickle.dumps(larger))
    for name in ["vocab_size", "special_tokens", "bos_id", "eos_id", "pad_id"]:
        assert getattr(larger, name) == getattr(loaded, name)
    for text in [*ANYWHERE, "<s>🦊x <pad>"]:
        ids = loaded.encode(text, parse_special=True)
        assert larger.encode(text, parse_special=True) == ids
        assert larger.decode(ids) == loaded.decode(ids)
    assert larger.pad_id is not None
    assert (tok.encode(ANYWHERE[0]), tok.vocab_size) == before
