"""Each limit on both sides of its edge, and what is left after a trap."""

import dataclasses
import gzip
import json
import os
from contextlib import closing

import pytest

import isotok
from helpers.crafted import LETTERS, merges_file, ranks_file, tokenizer_json
from helpers.paths import ROOT
from isotok import LimitError, Limits
from isotok._files.shipped import MODULE_PATH
from isotok._runtime.instance import Instance
from isotok._runtime.protocol import ENCODE

HELLO = [15496, 995]
FORMATS = ["merges", "merges with JSON", "tokenizer.json", "tiktoken"]


def load_powers_of_a(kind, **limits):
    """Tokens of 2, 4, ... 64 letters, and so 262 entries."""
    merges = [("a" * 2**n, "a" * 2**n) for n in range(6)]
    vocab = {left + right: 256 + rank for rank, (left, right) in enumerate(merges)}
    whole = json.dumps({letter: id_ for id_, letter in enumerate(LETTERS)} | vocab).encode()
    file, options = {
        "merges": (merges_file(merges), {}),
        "merges with JSON": (merges_file(merges), {"vocab": whole}),
        "tokenizer.json": (tokenizer_json(vocab, merges), {}),
        "tiktoken": (ranks_file(map(str.encode, vocab)), {"pattern": "gpt2"}),
    }[kind]
    return isotok.load(file, limits=Limits(**limits), **options)


def test_the_defaults_are_the_cores():
    with closing(Instance(MODULE_PATH, Limits().memory)) as instance:
        assert instance.prepare({"limits": {}})["limits"] == dataclasses.asdict(Limits())


def test_the_defaults_are_documented():
    page = (ROOT / "docs/security.md").read_text()
    for name, value in dataclasses.asdict(Limits()).items():
        assert f"| `{name}` | {value:,}" in page


@pytest.mark.parametrize("name", dataclasses.asdict(Limits()))
@pytest.mark.parametrize("value", [0, -1, 2**32 + 1, 2**64])
def test_a_senseless_limit_is_refused(name, value):
    with pytest.raises(isotok.InputError):
        isotok.load("gpt2", limits=Limits(**{name: value}))


@pytest.mark.parametrize(
    "pack",
    [bytes, gzip.compress, lambda data: gzip.compress(data[:500]) + gzip.compress(data[500:])],
    ids=["plain", "gzip", "two members"],
)
def test_file_size(pack):
    file = pack(b"a a".ljust(1000, b"\n"))
    assert isotok.load(file, limits=Limits(file_size=1000)).encode("aa") == [256]
    with pytest.raises(LimitError, match="file_size"):
        isotok.load(file, limits=Limits(file_size=999))


@pytest.mark.parametrize("in_folder", [False, True])
def test_a_huge_file_is_refused_unread(tmp_path, in_folder):
    path = tmp_path / "tokenizer.json"
    path.touch()
    os.truncate(path, Limits().file_size + 1)
    isotok.load("gpt2")
    counters = pytest.importorskip("psutil").Process().io_counters
    before = counters().read_chars
    with pytest.raises(LimitError, match=r"tokenizer\.json.*file_size"):
        isotok.load(tmp_path if in_folder else path)
    # Only a file's first bytes tell whether it is GGUF, which may have any size.
    assert counters().read_chars - before < 1 << 20


def test_a_file_without_an_end_is_refused():
    with pytest.raises(LimitError, match="file_size"):
        isotok.load("/dev/zero", limits=Limits(file_size=1000))


@pytest.mark.parametrize("kind", FORMATS)
def test_entries(kind):
    # Bare merges gain an end marker.
    entries = 262 + (kind == "merges")
    assert load_powers_of_a(kind, entries=entries).vocab_size == entries
    with pytest.raises(LimitError, match="entries"):
        load_powers_of_a(kind, entries=entries - 1)


@pytest.mark.parametrize("kind", FORMATS)
def test_token_length(kind):
    assert load_powers_of_a(kind, token_length=64).encode("a" * 64) == [261]
    with pytest.raises(LimitError, match="token_length"):
        load_powers_of_a(kind, token_length=63)


@pytest.mark.parametrize("method", ["encode", "count", "tokenize", "normalize", "encode_batch"])
def test_text_size_counts_bytes(tok, tokenizer_name, method):
    limited = getattr(isotok.load(tokenizer_name, limits=Limits(text_size=100)), method)
    if method == "encode_batch":
        assert list(limited(["é" * 50] * 2)[1]) == tok.encode("é" * 50)
    else:
        assert limited("é" * 50) == getattr(tok, method)("é" * 50)
    past = "é" * 50 + "!"
    with pytest.raises(LimitError, match="text_size"):
        limited([past] if method == "encode_batch" else past)


def test_text_size_bounds_decoding():
    tok = load_powers_of_a("merges", text_size=128)
    assert tok.decode([261, 261]) == "a" * 128
    with pytest.raises(LimitError, match="text_size"):
        tok.decode([261, 261, 0])


def test_work():
    # Merging 2**12 bytes counts 12 steps for each.
    text = "a" * 2**12
    assert load_powers_of_a("merges", work=12).encode(text) == [261] * 64
    with pytest.raises(LimitError, match="too much work"):
        load_powers_of_a("merges", work=11).encode(text)


def test_memory_while_loading(gpt2):
    assert isotok.load("gpt2", limits=Limits(memory=16 << 20)).encode("Hello world") == HELLO
    for memory in (1, 2 << 20):
        with pytest.raises(LimitError, match="limit memory"):
            isotok.load("gpt2", limits=Limits(memory=memory))
    assert gpt2.encode("Hello world") == HELLO


def assert_survives(tok, neighbour, trapping, error, message):
    for _ in range(2):
        [instance] = tok._pool.idle
        with pytest.raises(error, match=message):
            trapping()
        assert not instance.is_sound
        assert tok.encode("Hello world") == neighbour.encode("Hello world") == HELLO


def test_the_memory_cap_traps(gpt2):
    tok = isotok.load("gpt2", limits=Limits(memory=32 << 20))
    assert_survives(tok, gpt2, lambda: tok.encode("a" * 5_000_000), LimitError, "limit memory")


def test_a_text_larger_than_the_memory_is_refused():
    tok = isotok.load("gpt2", limits=Limits(memory=32 << 20))
    with pytest.raises(LimitError, match="limit memory"):
        tok.encode("a " * (20 << 20))
    assert tok.encode("Hello world") == HELLO


def test_the_fuel_cap_traps(gpt2):
    tok = isotok.load("gpt2", special_tokens={"é" * 2000: 50257}, limits=Limits(work=1))
    # Each id earns the fuel for 4 bytes, and stands for 4,000.
    assert_survives(tok, gpt2, lambda: tok.decode([50257] * 20_000), LimitError, "fuel")


def eight_empty_blocks():
    """Deflate blocks with codes of their own, so that each costs a set of tables."""
    # Values and widths in bits: not last, dynamic, and 257, 1 and 18 code lengths.
    header = [(0, 1), (2, 2), (0, 5), (0, 5), (14, 4)]
    # Two symbols spell the lengths: the third, a run of zeros, and the last, a length of 1.
    alphabet = [(place in (2, 17), 3) for place in range(18)]
    # 138 and 118 zeros, a length for the end and one for a distance, and then the end.
    body = [(1, 1), (127, 7), (1, 1), (107, 7), (0, 1), (0, 1), (0, 1)]
    block = "".join(f"{value:0{width}b}" for value, width in reversed(header + alphabet + body))
    return int(block * 8, 2).to_bytes(len(block), "little")


def test_fuel_stops_a_gzip_stream_of_empty_blocks():
    blocks = eight_empty_blocks()
    packed = gzip.compress(b"a a\n", mtime=0)
    assert isotok.load(packed[:10] + blocks + packed[10:]).encode("aa") == [256]
    slow = packed[:10] + blocks * 20_000 + packed[10:]
    with pytest.raises(LimitError, match="fuel"):
        isotok.load(slow, limits=Limits(work=1, file_size=len(slow)))


def test_a_small_gzip_file_has_the_fuel_for_what_it_unpacks_to():
    packed = gzip.compress(b"a a" + b"\n" * 4_000_000)
    assert isotok.load(packed, limits=Limits(work=1)).encode("aa") == [256]


def test_a_panic_traps(gpt2):
    tok = isotok.load("gpt2")

    def ask_past_the_buffer():
        tok._pool.run(lambda instance: instance._run(ENCODE, 0, 0, 1, 1 << 30))

    assert_survives(tok, gpt2, ask_past_the_buffer, isotok.SandboxError, "bug in isotok")
