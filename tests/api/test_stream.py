"""Decoding id by id, from arrays and from tokens, and new markers."""

import codecs
import pickle
import random

import numpy as np
import pytest

import isotok
from helpers.comparing import assert_same_ids
from helpers.conformance import reported_cases
from helpers.corpora import corpus
from helpers.costs import fuel_used
from helpers.hub import hub_file
from helpers.outside import shared
from helpers.texts import SPLIT_PARTS, random_texts, sample
from helpers.zoo import zoo
from isotok import InputError
from reference.bpe import unspell
from reference.clip import Clip

HELLO = [15496, 995]
# Whole and broken characters, and the letters of "</w>".
BYTES = b"a </w></w>\xc3\xa9\xe6\x97\xa5\xf0\x9f\x98\x80\xed\xa0\xe0\x80\xf4\x90\xc0\xff"


def plain_text(plain, ids):
    text = unspell("".join(plain.tokens[id_] for id_ in ids)).decode(errors="replace")
    return text.replace("</w>", " ") if isinstance(plain, Clip) else text


def pieces(tok, ids, **options):
    stream = tok.decode_stream(**options)
    return [*map(stream.step, ids), stream.flush()]


@pytest.fixture(scope="module")
def id_lists(plain):
    ids = {unspell(token): id_ for id_, token in enumerate(plain.tokens[:256])}
    pool = [ids[bytes([byte])] for byte in BYTES]
    rng = random.Random(0)
    pool += [*rng.sample(range(256, 512), 5), *rng.sample(range(len(plain.tokens)), 5)]
    return [rng.choices([*pool, len(plain.tokens) - 1], k=rng.randrange(12)) for _ in range(500)]


@pytest.mark.parametrize("skip_special", [False, True])
@pytest.mark.parametrize("errors", ["replace", "ignore"])
def test_pieces_add_up_to_decode(tok, id_lists, errors, skip_special):
    options = {"errors": errors, "skip_special": skip_special}
    for ids in id_lists:
        assert "".join(pieces(tok, ids, **options)) == tok.decode(ids, **options), ids


def test_each_piece_comes_as_soon_as_in_pythons_decoder(gpt2, tiktoken):
    for text in random_texts([*SPLIT_PARTS, "👍🏽", "\ufffd", "𠮷", "</w>"], 300):
        ids, decoder = tiktoken.encode_ordinary(text), codecs.getincrementaldecoder("utf-8")()
        expected = [*map(decoder.decode, tiktoken.decode_tokens_bytes(ids)), ""]
        assert pieces(gpt2, ids, errors="strict") == expected


def test_clip_streams_real_text(clip, plain_clip):
    for text in sample(corpus("multilingual"), 20, 300):
        ids = clip.encode(text)
        assert "".join(pieces(clip, ids, errors="strict")) == plain_text(plain_clip, ids)


def test_a_word_end_that_is_spelled_out_is_held_back(clip):
    def spelled(*tokens):
        return pieces(clip, map(clip.token_to_id, tokens))

    assert spelled("a", "<", "/", "w", ">", "b") == ["a", "", "", "", " ", "b", ""]
    assert spelled("<", "/", "x", "<", "<") == ["", "", "</x", "", "<", "<"]
    assert spelled("<", "cat</w>") == ["", "<cat ", ""]


def test_flush_starts_anew_and_streams_are_independent(gpt2):
    first, second = gpt2.decode_stream(), gpt2.decode_stream()
    start, end = gpt2.encode("🙂")
    assert [first.step(start), second.step(start), first.flush()] == ["", "", "\ufffd"]
    assert [first.step(HELLO[0]), second.step(end), first.flush()] == ["Hello", "🙂", ""]


def test_a_refused_id_loses_nothing(gpt2):
    stream = gpt2.decode_stream(errors="strict")
    start, end = gpt2.encode("🙂")
    stream.step(start)
    for id_, error in [(50257, InputError), (-1, InputError), (1.0, TypeError), (64, InputError)]:
        with pytest.raises(error):
            stream.step(id_)
    assert stream.step(end) == "🙂"


def test_a_strict_flush_refuses_half_a_character_and_starts_anew(gpt2):
    stream = gpt2.decode_stream(errors="strict")
    stream.step(gpt2.encode("🙂")[0])
    with pytest.raises(InputError, match="UTF-8"):
        stream.flush()
    assert stream.step(HELLO[0]) == "Hello"


def test_a_bad_option_is_refused_at_once(gpt2):
    with pytest.raises(InputError, match="errors must be"):
        gpt2.decode_stream(errors="skip")


@pytest.mark.parametrize("dtype", ["u2", "i4", "u4", "i8", "u8", ">i4"])
def test_arrays_decode(gpt2, dtype):
    array = np.array([HELLO, HELLO[::-1]], dtype)
    assert gpt2.decode(array[0]) == gpt2.decode(array[:, 0]) == "Hello world"
    assert gpt2.decode(list(array[0])) == "".join(pieces(gpt2, array[0])) == "Hello world"
    assert gpt2.decode(array[0, :0]) == ""


def test_tensors_decode(gpt2):
    torch = pytest.importorskip("torch")
    for dtype in [torch.int16, torch.int32, torch.int64]:
        tensor = torch.tensor([HELLO, HELLO[::-1]], dtype=dtype)
        assert gpt2.decode(tensor[0]) == gpt2.decode(tensor[:, 0]) == "Hello world"
        assert gpt2.decode(list(tensor[0])) == "".join(pieces(gpt2, tensor[0])) == "Hello world"
        assert gpt2.decode_bytes(tensor[1]) == b" worldHello"
    for wrong in [tensor, tensor[0, 0], tensor[0].float(), tensor[0] > 0]:
        with pytest.raises(TypeError, match="flat sequence of integers"):
            gpt2.decode(wrong)
    for id_ in [-100, 2**32 + 64]:
        with pytest.raises(InputError, match="no token has"):
            gpt2.decode(torch.tensor([id_]))


def test_tokens_join_as_their_ids_decode(tok, plain, id_lists):
    for ids in id_lists:
        assert tok.convert_tokens_to_string(plain.tokens[id_] for id_ in ids) == plain_text(
            plain, ids
        )


def test_tokens_outside_the_vocabulary_join_as_in_tokenizers(gpt2):
    decoder = pytest.importorskip("tokenizers").decoders.ByteLevel()
    for tokens in [[], [""], ["ĠHelloĠthere", "Ċ"], ["cafÃ", "©xq"], ["日本 Ġ", "Ġa"], ["qqÃ"]]:
        assert gpt2.convert_tokens_to_string(tokens) == decoder.decode(tokens)


@pytest.mark.parametrize("method", ["convert_tokens_to_string", "with_special_tokens"])
@pytest.mark.parametrize("tokens", ["abc", None, [1], [None], [b"a"], [["a"]]], ids=repr)
def test_tokens_are_a_list_of_strings(gpt2, method, tokens):
    with pytest.raises(TypeError, match="string"):
        getattr(gpt2, method)(tokens)


def test_new_markers_belong_to_the_new_tokenizer_only(tok, plain):
    size, text = len(plain.tokens), "a<cat-toy>b"
    new = tok.with_special_tokens(["<cat-toy>", "<|endoftext|>", "<é>", "<cat-toy>"])
    newer = new.with_special_tokens(iter(["<z>"]))
    assert [each.vocab_size for each in (tok, new, newer)] == [size, size + 2, size + 3]
    assert [each.token_to_id("<z>") for each in (tok, new, newer)] == [None, None, size + 2]

    ids = [*plain.encode("a"), size, *plain.encode("b")]
    for each in [new, newer, pickle.loads(pickle.dumps(newer))]:
        assert each.encode(text, parse_special=True) == ids
    assert new.encode(text) == tok.encode(text, parse_special=True) == plain.encode(text)
    assert new.encode("<|endoftext|>", parse_special=True) == [size - 1]
    assert new.encode_with_offsets(text, parse_special=True)[1] == [(0, 1), (1, 10), (10, 11)]
    assert new.decode([size + 1]) == new.convert_tokens_to_string(["<é>"]) == "<é>"
    assert new.decode(ids, skip_special=True) == plain_text(plain, ids[::2])


def test_a_textual_inversion_prompt(clip):
    tok = clip.with_special_tokens(["<Cat-Toy>", "<Cat-Toy>_1"])
    rows = tok("A <Cat-Toy> <Cat-Toy>_1, <Cat-Toy>", parse_special=True, pad_id=49407)["input_ids"]
    assert rows.tolist() == [[49406, 320, 49408, 49409, 267, 49408] + [49407] * 71]


@pytest.mark.download
@pytest.mark.parametrize("name", ["roberta", "clip"])
def test_new_markers_equal_those_of_tokenizers(name):
    if name == "clip":
        path = shared("vocabularies/transformers-clip/tokenizer.json")
    else:
        path = hub_file("FacebookAI/roberta-base", "tokenizer.json")
    reference = pytest.importorskip("tokenizers").Tokenizer.from_file(str(path))
    markers = ["<Toy>", "<Toy>_1", "cat", "two words", "<mask>", "<|endoftext|>", "日本"]
    reference.add_special_tokens(markers)
    tok = isotok.load(path).with_special_tokens(markers)
    assert tok.get_vocab() == reference.get_vocab()
    assert_same_ids(tok, reference, random_texts([*markers, "<toy>", *"  a_"], 200))


@pytest.mark.parametrize(
    ("token", "error", "message"),
    [
        ("", InputError, "empty"),
        ("\ud800", InputError, "surrogate"),
        ("x" * 5000, isotok.LimitError, "token_length"),
    ],
    ids=["empty", "surrogate", "long"],
)
def test_a_marker_that_cannot_be(gpt2, token, error, message):
    with pytest.raises(error, match=message):
        gpt2.with_special_tokens([token])


@pytest.fixture(scope="module")
def tidy_t5():
    """Its configuration has `clean_up_tokenization_spaces`."""
    return isotok.from_pretrained("google-t5/t5-small")


@pytest.mark.download
def test_a_stream_that_cleans_up_gives_each_word_at_once(tidy_t5):
    stream = tidy_t5.decode_stream()
    pieces = list(map(stream.step, tidy_t5.encode("The house is small , it is")))
    assert pieces == ["The", " house", " is", " small", "", ",", " it", " is"]


@pytest.mark.download
@pytest.mark.parametrize(
    ("model", "unit"),
    [
        ("t5", ["<pad>"]),
        ("t5", ["<unk>"]),
        ("t5", ["▁"]),
        ("t5", ["▁the"]),
        ("llama2", ["<0xE2>", "<0x98>", "<0x83>"]),
    ],
)
def test_a_stream_takes_linear_time(model, unit, tidy_t5):
    tok = tidy_t5 if model == "t5" else isotok.load(zoo(model))

    def cost(count):
        tokens = ["▁the", "</s>", *unit * count, "</s>", "▁the"]
        ids, stream, pieces = list(map(tok.token_to_id, tokens)), tok.decode_stream(), []
        # The step of an id in a list is never one that was remembered.
        fuel = fuel_used(lambda: pieces.extend(stream.step([id_]) for id_ in ids[:-1]))
        assert "".join(pieces) == tok.decode(ids[:-1])
        assert "".join(pieces) + stream.step(ids[-1]) + stream.flush() == tok.decode(ids)
        return fuel

    assert cost(12_000) < 5 * cost(3000)


@pytest.mark.parametrize("token", ["é", "Ġthe"])
def test_an_added_token_changes_no_other_text(gpt2, token):
    (case,) = reported_cases("added-non-ascii-")
    tok = gpt2.with_special_tokens([token])
    assert tok.decode(tok.encode(case["input"]["text"] + " the")) == case["want"] + " the"
