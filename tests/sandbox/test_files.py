"""No vocabulary file may crash, hang or swell the process."""

import gzip
import itertools
import json
import string

import pytest

import isotok
from helpers.costs import fuel_used, outcomes_under_1_gib
from helpers.crafted import LETTERS, merges_file, ranks_file, tokenizer_json
from helpers.outside import shared


def test_the_bad_vocabularies():
    manifest = json.loads(shared("bad-vocabularies/manifest.json").read_text())
    cases, loads = manifest["cases"] + manifest["controls"], []
    for case in cases:
        *vocab, source = (
            str(shared(f"bad-vocabularies/{case['name']}/{n}")) for n in case["files"]
        )
        options = {"pattern": "gpt2"} if case["format"] == "tiktoken" else {}
        loads.append((source, options | ({"vocab": vocab[0]} if vocab else {})))
    for case, outcome in zip(cases, outcomes_under_1_gib(loads, manifest["probes"]), strict=True):
        if case.get("must") == "refuse":
            assert outcome.startswith("refused"), case["name"]
        elif "must" not in case:
            assert outcome == "works", case["name"]


def long_names(count, length):
    return [f"{number:08}".ljust(length, "x") for number in range(count)]


def many_settings():
    """Lists of one-key objects make the largest trees for their size."""
    return b"[" + b'{"":0},' * 1_100_000 + b"0]"


def packed(*parts):
    return b"".join(gzip.compress(part, 1) for part in parts)


SWELLING = {
    "short lines": lambda: {"merges.txt": packed(b"a a\n" * (1 << 20)) * 31},
    "long added tokens": lambda: {"tokenizer.json": tokenizer_json(added=long_names(5000, 4000))},
    "a huge id": lambda: {"tokenizer.json": tokenizer_json({"far": 2**32 - 2})},
    "large settings": lambda: {
        "tokenizer.json": tokenizer_json()[:-1] + b',"normalizer":%s' % many_settings() * 14 + b"}"
    },
    "large configurations": lambda: {
        "merges.txt": b"a a\n",
        **dict.fromkeys(
            ["tokenizer_config.json", "special_tokens_map.json", "config.json"],
            b'{"a":%s}' % many_settings(),
        ),
    },
    "a long template": lambda: {
        "tokenizer.json": tokenizer_json(
            post_processor={
                "type": "TemplateProcessing",
                "single": [{"SpecialToken": {"id": "s", "type_id": 0}}] * 50_000,
                "pair": [],
                "special_tokens": {"s": {"ids": [0] * 500_000}},
            }
        )
    },
}


@pytest.mark.slow
@pytest.mark.parametrize("name", SWELLING)
def test_a_file_made_to_swell_memory_is_refused(name, tmp_path):
    for file, content in SWELLING[name]().items():
        (tmp_path / file).write_bytes(content)
    [outcome] = outcomes_under_1_gib([(str(tmp_path), {})])
    assert outcome.startswith("refused")


def test_a_gzip_file_of_endless_empty_members_is_refused():
    with pytest.raises(isotok.LimitError):
        isotok.load(gzip.compress(b"") * 2_000_000 + gzip.compress(b"a a\n"))


def test_empty_gzip_blocks_cost_little():
    def packed(count):
        whole = gzip.compress(b"a a\n")
        # Four empty blocks of the fixed kind.
        return whole[:10] + bytes.fromhex("0208208000") * count + whole[10:]

    assert isotok.load(packed(100_000)).encode("aa") == [256]
    # A decoder that builds its tables anew for each takes thousands of steps per block.
    assert load_cost(packed(100_000)) - load_cost(packed(0)) < 1000 * 400_000


def load_cost(file, **options):
    return fuel_used(lambda: isotok.load(file, **options))


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(lambda word: word + "x" * 60, id="same end"),
        pytest.param(lambda word: "x" * 60 + word, id="same start"),
        pytest.param(lambda word: "x" * 30 + word + "x" * 30, id="same ends"),
        pytest.param(lambda word: word * 16, id="parts that cancel in a xor"),
    ],
)
def test_tokens_made_to_collide_load_in_linear_time(name):
    def cost(count):
        words = itertools.islice(itertools.product(string.ascii_letters, repeat=4), count)
        return load_cost(tokenizer_json({name("".join(w)): 256 + n for n, w in enumerate(words)}))

    assert cost(40_000) < 12 * cost(4000)


def test_pairs_made_to_collide_load_in_linear_time():
    """Every id of a merge's parts has the same low bits."""

    def cost(side):
        names = {f"<{number}>": 256 + (number << 8) for number in range(side)}
        merges = list(itertools.product(names, repeat=2))
        free = (id_ for id_ in itertools.count(256) if id_ % 256)
        return load_cost(tokenizer_json(names | {a + b: next(free) for a, b in merges}, merges))

    assert cost(300) < 12 * cost(100)


def test_each_instance_has_its_own_hash_keys():
    file = merges_file(itertools.product(LETTERS[:60], repeat=2))
    assert len({load_cost(file) for _ in range(4)}) > 1


@pytest.mark.parametrize(
    "merges",
    [
        pytest.param([("a" * n, "a") for n in range(2000, 0, -1)], id="grows right"),
        pytest.param([("a", "a" * n) for n in range(2000, 0, -1)], id="grows left"),
        pytest.param([("a" * a, "a" * b) for a in range(1, 99) for b in range(1, 99)], id="all"),
    ],
)
def test_merges_made_to_be_slow_take_near_linear_time(merges):
    vocab = {"a" * length: 254 + length for length in range(2, 2002)}
    tok = isotok.load(tokenizer_json(vocab, merges))
    small, large = (fuel_used(lambda n=n: tok.count("a" * n)) for n in (20_000, 200_000))
    assert large < 15 * small
    assert tok.decode(tok.encode("a" * 5000)) == "a" * 5000


def test_ranks_made_to_be_slow_are_refused():
    tokens = [b"a" * length for length in range(2, 4097)]
    with pytest.raises(isotok.LimitError, match="too much work"):
        isotok.load(ranks_file(tokens), pattern="gpt2")


@pytest.mark.parametrize(
    ("token", "text"),
    [
        pytest.param("a" * 4000 + "b", "a", id="almost matches everywhere"),
        pytest.param({"content": " ", "rstrip": True}, " ", id="swallows the rest each time"),
    ],
)
def test_added_tokens_made_to_be_slow_stop_at_the_work_limit(token, text):
    tok = isotok.load(tokenizer_json(added=[token]))
    with pytest.raises(isotok.LimitError, match="too much work"):
        tok.encode(text * 50_000)
    assert tok.encode("!") == [0]


@pytest.mark.slow
def test_a_40_mb_tokenizer_json_with_500_000_entries_works():
    letters = LETTERS[-100:]
    words = ["".join(word) for word in itertools.product(letters, repeat=2)]
    merges = [tuple(word) for word in words] + list(itertools.product(words[:700], repeat=2))
    vocab = {left + right: 256 + rank for rank, (left, right) in enumerate(merges)}
    file = json.dumps(json.loads(tokenizer_json(vocab, merges)), indent=1).encode()
    assert len(file) > 40e6
    tok = isotok.load(file)
    assert tok.vocab_size == 500_256
    assert tok.get_vocab().items() >= vocab.items()
    # The first of these letters stands for the byte 0xe0.
    assert tok.decode_bytes([256]) == b"\xe0\xe0"
