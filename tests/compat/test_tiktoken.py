"""isotok.compat.tiktoken beside tiktoken. Both find their files in one filled cache."""

import copy
import inspect
import json
import pickle

import pytest

import isotok
from helpers.conformance import hard_cases
from helpers.corpora import corpus
from helpers.marks import FULL
from helpers.openai_files import ranks_file, tiktoken_gpt2
from helpers.paths import ROOT
from helpers.processes import run_python
from isotok.compat import tiktoken as ours

theirs = pytest.importorskip("tiktoken")
pytestmark = pytest.mark.usefixtures("tiktoken_cache")

END = "<|endoftext|>"
BYTES = {bytes([byte]): byte for byte in range(256)}
TINY = {
    "pat_str": r"[a-z]+|\d{1,2}|\s+(?!\S)|\s+|.",
    "mergeable_ranks": {**BYTES, b"ab": 256, b"abc": 257, b"12": 258, b"123": 259},
    "special_tokens": {"<a>": 260, "<b>": 262},
}


def both(name):
    reference = tiktoken_gpt2() if name == "gpt2" else theirs.get_encoding(name)
    return ours.get_encoding(name), reference


def outcome(call, *arguments, **options):
    try:
        result = call(*arguments, **options)
    except (ValueError, KeyError) as error:
        return type(error), str(error).splitlines()[0]
    return (result.dtype, result.tolist()) if hasattr(result, "dtype") else result


def test_the_names_are_tiktokens():
    assert ours.list_encoding_names() == theirs.list_encoding_names()
    assert ours.model.MODEL_TO_ENCODING == theirs.model.MODEL_TO_ENCODING
    assert ours.model.MODEL_PREFIX_TO_ENCODING == theirs.model.MODEL_PREFIX_TO_ENCODING
    for prefix in theirs.model.MODEL_PREFIX_TO_ENCODING:
        model = f"{prefix}-2024"
        assert ours.encoding_name_for_model(model) == theirs.encoding_name_for_model(model)
    assert ours.encoding_for_model("gpt-4") is ours.get_encoding("cl100k_base")
    with pytest.raises(KeyError, match="Could not automatically map llama"):
        ours.encoding_for_model("llama")
    with pytest.raises(ValueError, match="Unknown encoding cl100k"):
        ours.get_encoding("cl100k")


def test_every_public_method_has_tiktokens_parameters():
    for name, member in vars(theirs.Encoding).items():
        if name == "__init__" or not name.startswith("_"):
            twin = getattr(ours.Encoding, name)
            if inspect.isfunction(member):
                assert [*inspect.signature(twin).parameters] == [
                    *inspect.signature(member).parameters
                ]


@pytest.mark.parametrize("name", ours.list_encoding_names())
def test_each_encoding(name):
    enc, reference = both(name)
    for fact in ["name", "n_vocab", "max_token_value", "eot_token", "special_tokens_set"]:
        assert getattr(enc, fact) == getattr(reference, fact)
    assert enc._special_tokens == reference._special_tokens
    assert repr(enc) == repr(reference)

    texts = [row["text"] for row in hard_cases("gpt2")] + ["a\ud800b", "\ud83d\ude00"]
    texts += corpus("multilingual")[:: 1 if FULL else 100]
    rows = reference.encode_ordinary_batch(texts)
    assert enc.encode_ordinary_batch(texts) == rows
    assert enc.decode_batch(rows) == reference.decode_batch(rows)

    marked = " x".join(sorted(reference.special_tokens_set))
    ids = reference.encode(marked, allowed_special="all")
    assert enc.encode(marked, allowed_special="all") == ids
    assert enc.encode_batch([marked], allowed_special="all") == [ids]
    assert enc.encode_to_numpy(marked, allowed_special="all").tolist() == ids
    assert all(map(enc.is_special_token, reference._special_tokens.values()))


@pytest.mark.parametrize("method", ["encode", "encode_to_numpy", "encode_batch"])
def test_allowed_and_disallowed_tokens(method):
    enc, reference = both("cl100k_base")
    prefix = "<|fim_prefix|>"
    for text in ["a < b", f"a{END}", f" {prefix} {END} hello"]:
        for allowed in [set(), "all", {END}, {END, prefix}, {"<|unknown|>"}]:
            for disallowed in ["all", (), {END}, [prefix], {"hello"}]:
                options = {"allowed_special": allowed, "disallowed_special": disallowed}
                given = ["", text] if method == "encode_batch" else text
                assert outcome(getattr(enc, method), given, **options) == outcome(
                    getattr(reference, method), given, **options
                )


def test_single_tokens_and_decoding():
    enc, reference = both("cl100k_base")
    parrot = reference.encode("a 🦜 我非常")
    gap, special = 100_256, 100_257
    calls = {
        "encode_single_token": ["hello", b" world", END, END.encode(), "not one token", b"\xff"],
        "decode_single_token_bytes": [0, special, parrot[1]],
        "decode": [[], parrot, parrot[:2], [special], [gap], [10**6]],
        "decode_bytes": [parrot[:2], [1, gap]],
        "decode_tokens_bytes": [parrot, [special]],
        "decode_with_offsets": [[], parrot, [special, *parrot], parrot[:2]],
        "decode_bytes_batch": [[parrot, []]],
        "is_special_token": [0, gap, special],
    }
    for method, inputs in calls.items():
        for given in inputs:
            got, wanted = (outcome(getattr(one, method), given) for one in (enc, reference))
            assert got == wanted or got[0] is wanted[0] is KeyError, (method, given)
    for errors in ["strict", "ignore", "backslashreplace"]:
        assert outcome(enc.decode, parrot[:2], errors) == outcome(
            reference.decode, parrot[:2], errors
        )
    assert enc.token_byte_values() == reference.token_byte_values()


@pytest.mark.parametrize(
    "text", ["", "hello fanta", "one\n\n\t", "x  \n  ", f"a{END}", f"{END}\n\t", "我非常", "a 🦜"]
)
def test_unstable_tokens(text):
    enc, reference = both("cl100k_base")
    stable, completions = reference.encode_with_unstable(text, allowed_special="all")
    assert enc.encode_with_unstable(text, allowed_special="all") == (stable, sorted(completions))


def test_the_constructor_takes_any_pattern():
    enc, reference = (library.Encoding("tiny", **TINY) for library in (ours, theirs))
    text = "abcab 1234  <b>é<a>"
    assert enc.encode(text, allowed_special="all") == reference.encode(text, allowed_special="all")
    assert enc.n_vocab == reference.n_vocab == 263
    with pytest.raises(AssertionError, match="explicit_n_vocab is 263, but there are 262"):
        ours.Encoding("tiny", **TINY, explicit_n_vocab=263)


@pytest.mark.parametrize("name", ["gpt2", "cl100k_base"])
def test_extending_an_encoding_as_tiktokens_readme_does(name):
    base, reference = both(name)
    assert base._mergeable_ranks == reference._mergeable_ranks
    parts = {
        "pat_str": base._pat_str,
        "mergeable_ranks": base._mergeable_ranks,
        "special_tokens": {**base._special_tokens, "<|im_start|>": 100_264},
    }
    text = f"<|im_start|>I'LL pay 12345  \n{END}"
    enc, extended = (library.Encoding("chat", **parts) for library in (ours, theirs))
    ids = extended.encode(text, allowed_special="all")
    assert enc.encode(text, allowed_special="all") == ids
    assert ids[1:] == reference.encode(text.removeprefix("<|im_start|>"), allowed_special="all")


def test_ranks_are_read_and_written(tmp_path):
    path = str(ranks_file("p50k_base"))
    ranks = ours.load.load_tiktoken_bpe(path)
    assert ranks == theirs.get_encoding("p50k_base")._mergeable_ranks
    ours.load.dump_tiktoken_bpe(ranks, tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == ranks_file("p50k_base").read_bytes()
    with pytest.raises(isotok.VocabularyError, match="SHA-256"):
        ours.load.load_tiktoken_bpe(path, expected_hash="0" * 64)

    vocab = isotok.load(b"#version: 0.2\na b\n").get_vocab()
    (tmp_path / "vocab.bpe").write_text("#version: 0.2\na b\n")
    (tmp_path / "encoder.json").write_text(json.dumps(vocab))
    pair = str(tmp_path / "vocab.bpe"), str(tmp_path / "encoder.json")
    from tiktoken.load import data_gym_to_mergeable_bpe_ranks

    assert ours.load.data_gym_to_mergeable_bpe_ranks(*pair) == data_gym_to_mergeable_bpe_ranks(
        *pair
    )


def test_pickles_and_copies():
    enc = ours.Encoding("tiny", **TINY)
    stored = pickle.loads((ROOT / "tests/fixtures/tiktoken-1.pickle").read_bytes())
    for twin in [stored, pickle.loads(pickle.dumps(enc)), copy.deepcopy(enc)]:
        assert twin.encode("abc123<b>", allowed_special={"<b>"}) == [257, 258, ord("3"), 262]
        assert (twin.name, twin._pat_str) == ("tiny", TINY["pat_str"])


def test_it_needs_no_other_library():
    script = """
        import sys
        sys.modules.update(dict.fromkeys(["torch", "transformers", "tiktoken", "huggingface_hub"]))
        from isotok.compat import tiktoken
        print(tiktoken.encoding_for_model("gpt-4").encode("hello world"))
    """
    assert run_python(script) == f"{theirs.get_encoding('cl100k_base').encode('hello world')}\n"


def test_the_version_is_that_of_the_reference():
    assert ours.__version__ == theirs.__version__
