"""The public calls: their shapes, options and errors."""

import numpy as np
import pytest

import isotok

TEXTS = ["a photo of a cat", "", "naïve 😀 <|endoftext|>", "x"]


def test_known_ids(gpt2, clip):
    assert gpt2.encode("Hello world") == [15496, 995]
    assert gpt2.tokenize("Hello world") == ["Hello", "Ġworld"]
    assert clip.encode("a photo of a cat") == [320, 1125, 539, 320, 2368]
    assert (gpt2.vocab_size, clip.vocab_size) == (50257, 49408)


def test_add_special(gpt2, clip):
    assert gpt2.encode("Hello", add_special=True) == [15496]
    assert clip.encode("a", add_special=True) == [49406, 320, 49407]
    batch = clip.encode_batch(["", "a"], add_special=True)
    assert batch.tolist() == [[49406, 49407], [49406, 320, 49407]]


def test_markers_are_text_by_default(tok):
    end = tok.vocab_size - 1
    assert end not in tok.encode("<|endoftext|>")
    assert tok.encode("<|endoftext|>", parse_special=True) == [end]


def test_empty_input(tok):
    assert (tok.encode(""), tok.tokenize(""), tok.count("")) == ([], [], 0)
    assert (tok.decode([]), tok.decode_bytes([])) == ("", b"")
    assert tok.encode_batch([]).tolist() == []


def test_batch(tok, plain):
    expected = [plain.encode(text) for text in TEXTS]
    batch = tok.encode_batch(TEXTS)
    # A later call must not change an earlier result.
    tok.encode_batch(["something else entirely"] * 100)
    assert len(batch) == len(TEXTS)
    assert batch.tolist() == list(batch) == expected
    assert (batch[0], batch[-1]) == (expected[0], expected[-1])
    assert batch.ids.dtype == np.uint32
    assert batch.ids.tolist() == [id_ for ids in expected for id_ in ids]
    assert batch.offsets.tolist() == [0, *np.cumsum([len(ids) for ids in expected])]
    with pytest.raises(IndexError):
        batch[len(TEXTS)]


def test_surrogates_do_not_pair_across_texts(tok, plain):
    texts = ["a\ud83d", "\ude00b"]
    assert tok.encode_batch(texts).tolist() == [plain.encode(text) for text in texts]


def test_vocabulary(tok, plain):
    assert tok.get_vocab() == plain.vocab
    for id_ in [*range(0, tok.vocab_size, 97), tok.vocab_size - 1]:
        assert tok.id_to_token(id_) == plain.tokens[id_]
        assert tok.token_to_id(plain.tokens[id_]) == id_


def test_absent_from_the_vocabulary(tok):
    for token in ["", "no such token", "語", "\ud800"]:
        assert tok.token_to_id(token) is None
    for id_ in [-1, tok.vocab_size, 2**32, 2**70]:
        assert tok.id_to_token(id_) is None


def test_changing_the_returned_vocabulary_changes_nothing(tok):
    tok.get_vocab().clear()
    assert len(tok.get_vocab()) == tok.vocab_size


@pytest.mark.parametrize("dtype", ["uint16", "int32", "uint32", "int64", "uint64", ">u4"])
def test_decode_arrays(gpt2, dtype):
    assert gpt2.decode(np.array([15496, 995], dtype)) == "Hello world"
    assert gpt2.decode(np.array([15496, 0, 995], dtype)[::2]) == "Hello world"


def test_skip_special(gpt2, clip):
    assert gpt2.decode([15496, 50256]) == "Hello<|endoftext|>"
    assert gpt2.decode([15496, 50256], skip_special=True) == "Hello"
    assert clip.decode([49406, 320, 49407], skip_special=True) == "a "


def test_decode_half_a_character(gpt2, tiktoken):
    ids = [15496, tiktoken.encode_single_token(b"\xc3")]
    assert gpt2.decode_bytes(ids) == b"Hello\xc3"
    assert gpt2.decode(ids) == "Hello\ufffd"
    assert gpt2.decode(ids, errors="ignore") == "Hello"
    assert gpt2.decode(ids[:1], errors="strict") == "Hello"
    with pytest.raises(ValueError, match=r"(?i)utf-8"):
        gpt2.decode(ids, errors="strict")
    with pytest.raises(ValueError, match="errors"):
        gpt2.decode(ids, errors="loudly")


@pytest.mark.parametrize("container", [list, np.array])
@pytest.mark.parametrize("id_", [50257, -1, -100, 2**32 - 1, 2**32, 2**32 + 5])
def test_unknown_id(tok, container, id_):
    for decode in (tok.decode, tok.decode_bytes):
        with pytest.raises(isotok.InputError, match=str(id_) if id_ < 2**31 else "that large"):
            decode(container([0, id_]))
    assert tok.decode([0]) == "!"


def test_input_error_is_a_value_error():
    assert issubclass(isotok.InputError, isotok.IsotokError)
    assert issubclass(isotok.InputError, ValueError)


@pytest.mark.parametrize("method", ["encode", "tokenize", "count", "normalize", "token_to_id"])
@pytest.mark.parametrize("text", [None, 1, b"a", ["a"]])
def test_text_of_the_wrong_type(tok, method, text):
    with pytest.raises(TypeError, match="str"):
        getattr(tok, method)(text)


@pytest.mark.parametrize("texts", ["one text", b"a", None, ["a", None], [b"a"], [["a"]]])
def test_batch_of_the_wrong_type(tok, texts):
    with pytest.raises(TypeError):
        tok.encode_batch(texts)


@pytest.mark.parametrize(
    "ids", ["12", b"1234", None, 1, [1.5], ["1"], [None], [[1]], np.array([1.0]), np.array([[1]])]
)
def test_ids_of_the_wrong_type(tok, ids):
    with pytest.raises(TypeError):
        tok.decode(ids)


def test_options_are_keyword_only(tok):
    with pytest.raises(TypeError):
        tok.encode("a", True)


def test_a_mapping_is_no_batch(clip):
    for call in (clip, clip.encode_batch):
        with pytest.raises(TypeError, match="sequence of strings"):
            call({"text": ["a cat"]})
