"""A stream that serves a reply: after a prompt, up to a stop string, and copied for each beam."""

import copy
import functools
import random

import numpy as np
import pytest

import isotok
from helpers.costs import fuel_used
from helpers.gguf_files import published
from helpers.marks import FULL
from helpers.texts import random_texts
from helpers.zoo import zoo
from isotok import InputError

SOURCES = {
    "gpt2": lambda: isotok.load("gpt2"),
    "clip": lambda: isotok.load("clip"),
    "llama2": lambda: isotok.load(zoo("llama2")),
    "llama2 gguf": lambda: isotok.load(published("llama-spm")),
    "llama2 model": lambda: isotok.load(zoo("llama2-meta") / "tokenizer.model"),
    "llama2 family": lambda: isotok.load(zoo("llama2-meta") / "tokenizer.model", family="llama"),
    "albert": lambda: isotok.load(zoo("albert-base-v2")),
    "albert json": lambda: isotok.load(zoo("albert-base-v2") / "tokenizer.json"),
    "bert": lambda: isotok.load(zoo("bert-base-uncased")),
}
PARTS = [*"ab  \n.'é🦊", "ሰ", " the", " n't", "world", " " * 70]


@functools.cache
def model(name):
    return SOURCES[name]()


def in_steps(rng, ids):
    """Single ids and lists of them."""
    while ids:
        size = rng.choice([None, None, 0, 1, 2, 5])
        yield ids[0] if size is None else ids[:size]
        ids = ids[1 if size is None else size :]


@pytest.mark.parametrize("name", SOURCES)
def test_the_pieces_are_what_follows_the_prompts_text(name):
    tok, rng = model(name), random.Random(0)
    for text in random_texts(PARTS, 3000 if FULL else 300, longest=12):
        # A marker makes ALBERT's class put a space into the text before it, which is given out.
        options = {"skip_special": rng.random() < 0.5 or name == "albert"}
        ids = tok.encode(rng.choice(["", "word " * 80]) + text, add_special=options["skip_special"])
        cut = rng.randint(max(len(ids) - 20, 0), len(ids))
        whole, before = tok.decode(ids, **options), tok.decode(ids[:cut], **options)
        stream = tok.decode_stream(prompt=ids[:cut], **options)
        reply = "".join(map(stream.step, in_steps(rng, ids[cut:]))) + stream.flush()
        # A clean-up or a begun character may change the prompt's end, which is then the reply's.
        shared = max(at for at in range(len(before) + 1) if whole.startswith(before[:at]))
        assert reply == whole[shared:], (ids, cut)


@pytest.mark.parametrize("name", ["llama2", "llama2 gguf", "llama2 model", "llama2 family"])
def test_a_reply_has_its_space_and_none_of_the_prompts_newline(name):
    tok = model(name)
    for prompt, reply in [("Hello", [" world", "!"]), ("Hello\n", ["world", "!"])]:
        before = [tok.bos_id, *tok.encode(prompt)]
        ids = tok.encode(prompt + "".join(reply))[len(before) - 1 :]
        stream = tok.decode_stream(prompt=np.array(before))
        assert [*map(stream.step, ids), stream.flush()] == [*reply, ""]


@pytest.mark.parametrize(("name", "start"), [("albert", "[CLS]"), ("llama2 family", "<s>")])
def test_a_reply_after_a_marker_streams(name, start):
    tok = model(name)
    stream = tok.decode_stream(prompt=[tok.token_to_id(start)])
    assert [stream.step(id_).strip() for id_ in tok.encode("the red fox")][:2] == ["the", "red"]


def test_a_long_prompt_costs_no_more():
    tok = model("llama2")
    short, long = (tok.encode("word " * count) for count in (100, 100_000))
    costs = [
        fuel_used(lambda ids=ids: tok.decode_stream(prompt=ids)) for ids in (short, short, long)
    ]
    assert costs[2] < 1.2 * costs[1]


def test_a_prompt_that_ends_in_many_skipped_markers():
    tok = model("llama2")
    hello, world = tok.encode("Hello world")
    stream = tok.decode_stream(prompt=iter([hello, *[tok.eos_id] * 5000]), skip_special=True)
    assert stream.step(world) == " world"


def test_a_strict_stream_finishes_the_prompts_character(gpt2):
    start, end = gpt2.encode("🙂")
    stream = gpt2.decode_stream(prompt=[end, start], errors="strict")
    assert [stream.step(end), stream.flush(), stream.step(end)] == ["🙂", "", "🙂"]


def first_stop(text, stops):
    return min((text.index(stop) for stop in stops if stop in text), default=None)


def free_part(text, stops):
    """The text before the first place at which a stop string starts, or still may."""
    for at in range(len(text)):
        if any(text.startswith(stop, at) or stop.startswith(text[at:]) for stop in stops):
            return text[:at]
    return text


@pytest.mark.parametrize("name", ["gpt2", "llama2", "llama2 model"])
def test_stop_strings(name):
    tok, rng, letters = model(name), random.Random(0), "aaabb \né🦊🦉"
    for _ in range(5000 if FULL else 500):
        text = "x" + "".join(rng.choices(letters, k=rng.randrange(16)))
        # Parts of the text overlap each other, and near misses are held back for a while.
        starts = [rng.randrange(len(text)) for _ in range(rng.randint(1, 3))]
        stops = [text[at : at + rng.randint(1, 5)] + rng.choice(["", "a", "🦉"]) for at in starts]
        stream, plain, given, seen = tok.decode_stream(stop=stops), tok.decode_stream(), "", ""
        for ids in in_steps(rng, tok.encode(text)):
            given, seen = given + stream.step(ids), seen + plain.step(ids)
            assert given == free_part(seen, stops), (text, stops)
            assert stream.stopped == seen.startswith(tuple(stops), len(given))
        end = first_stop(text, stops)
        assert (given + stream.flush(), stream.stopped) == (text[:end], end is not None)


def test_a_stop_is_sought_only_in_the_reply_and_ends_it_for_good(gpt2):
    stream = gpt2.decode_stream(prompt=gpt2.encode("END E"), stop="END")
    assert [stream.step(gpt2.encode(it)) for it in ["ND", " E", "ND", "x"]] == ["ND", " ", "", ""]
    assert (stream.flush(), stream.step(64), stream.stopped) == ("", "", True)


def test_long_stop_strings_and_many(gpt2):
    stops = ["ab" * 2000, *(f"<{number}>" for number in range(2000))]
    stream = gpt2.decode_stream(stop=stops)
    text = "ab" * 300 + "<2000> <1999> x"
    assert "".join(map(stream.step, gpt2.encode(text))) == text.removesuffix("<1999> x")
    assert stream.stopped


def test_a_stop_after_a_long_wait():
    tok = model("albert")
    stream, ids = tok.decode_stream(stop="fox"), tok.encode("the red fox ran")
    ids[1:1] = [tok.token_to_id("▁")] * 3000
    pieces = list(map(stream.step, ids[:2000]))
    twin_pieces = list(map(stream.copy().step, ids[2000:]))
    assert list(map(stream.step, ids[2000:])) == twin_pieces
    assert "".join(pieces + twin_pieces) == "the" + " " * 3000 + " red "


@pytest.mark.parametrize("clone", [isotok.DecodeStream.copy, copy.copy, copy.deepcopy])
def test_a_copy_goes_its_own_way(gpt2, clone):
    stream = gpt2.decode_stream(stop=["ab"])
    stream.step(gpt2.encode("a"))
    twin = clone(stream)
    assert [stream.step(gpt2.encode("b")), twin.step(gpt2.encode("c"))] == ["", "ac"]
    assert (stream.stopped, twin.stopped, clone(stream).stopped) == (True, False, True)


def test_streams_with_other_options_share_no_answer(gpt2):
    options = [{}, {"skip_special": True}, {"stop": "end"}, {}]
    pieces = [gpt2.decode_stream(**it).step(50256) for it in options]
    assert pieces == ["<|endoftext|>", "", "<|", "<|endoftext|>"]


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"stop": [""]}, InputError),
        ({"stop": [50256]}, TypeError),
        ({"stop": b"a"}, TypeError),
        ({"prompt": "Hello"}, TypeError),
        ({"prompt": [[1, 2]]}, TypeError),
        ({"prompt": np.ones((1, 2), int)}, TypeError),
        ({"prompt": [50257]}, InputError),
    ],
    ids=str,
)
def test_mistakes(gpt2, options, error):
    with pytest.raises(error):
        gpt2.decode_stream(**options)
