"""A stranger's packed file. The files here are built by the layout in docs/packing.md."""

import contextlib
import gzip
import random
import zlib

import pytest

import isotok
from helpers.costs import outcomes_under_1_gib
from helpers.paths import ROOT

MAGIC = b"\x89isotok\r\n"
FIXTURES = sorted((ROOT / "tests/fixtures/packed-1").glob("*.isotok"))
# A BPE with no setting, and after its vocabulary a tokenizer with no stage and the plainest rows.
BPE = bytes(9)
STAGES = bytes([0, 0, 0, 0, 1, 2, 0, 2, 2, 0, 3, 1, 0, 0, 0]) + bytes(14 + 7 + 1)


def number(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)


def sized(content):
    return number(len(content)) + content


def column(numbers):
    planes = (bytes(it >> shift & 255 for it in numbers) for shift in (0, 8, 16))
    return number(len(numbers)) + b"".join(planes)


def tokens(names):
    return column([0] * len(names)) + column(list(map(len, names))) + sized(b"".join(names))


def sealed(body):
    return body + zlib.crc32(body).to_bytes(4, "little")


def packed(definition=b"", files=(), options=b"{}", version=1):
    inside = b"".join(sized(name) + sized(content) for name, content in files)
    return sealed(
        MAGIC + number(version) + number(len(files)) + inside + sized(options) + sized(definition)
    )


def bpe(pairs, names=(b"a",), stop_ids=b"\0", model=BPE, gap=0):
    """Each pair makes the next id. `gap` ids after the names have no token."""
    lefts, rights = zip(*pairs, strict=True)
    merges = column(lefts) + column(rights) + column([len(names) + gap] + [0] * (len(pairs) - 1))
    vocabulary = number(len(names) + gap + len(pairs)) + tokens(names) + merges + tokens([]) + b"\0"
    return packed(model + vocabulary + b"\0\0" + stop_ids + sized(STAGES))


def test_a_file_that_follows_the_documented_layout_loads():
    tok = isotok.load(bpe([(0, 1), (2, 2)], [b"a", b"b"]))
    assert tok.get_vocab() == {"a": 0, "b": 1, "ab": 2, "abab": 3}
    assert tok.encode("ababab") == [3, 2]


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (packed(version=2), "has format 2; upgrade isotok"),
        (packed(), "found no tokenizer"),
        (packed(options=b'{"pattern": 1}'), "options: .*pattern"),
        (packed(files=[(b"vocab.txt", gzip.compress(b"[UNK]"))]), "inside it is gzipped"),
        (packed(files=[(b"a", packed())]), "damaged"),
        (bpe([(0, 5)]), "which no token has"),
        (bpe([(0, 0)], stop_ids=b"\1\2"), "damaged"),
        # The unknown token is the id 1.
        (bpe([(0, 0)], model=b"\0\0\1\1" + bytes(6), gap=1), "damaged"),
        (bpe([(0, 0)], [b"\xff"]), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_makes_no_sense_is_refused(file, message):
    with pytest.raises(isotok.VocabularyError, match=message):
        isotok.load(file)


def test_damage_never_gives_other_ids():
    whole, rng = FIXTURES[0].read_bytes(), random.Random(0)
    flipped = bytearray(whole)
    flipped[rng.randrange(20, len(whole))] ^= 4
    for file in [
        whole[:-1],
        whole[:12],
        MAGIC,
        whole + b"\n",
        bytes(flipped),
        gzip.compress(whole[:99]),
    ]:
        with pytest.raises(isotok.VocabularyError, match="damaged or cut short"):
            isotok.load(file)
    # What a transfer as text makes of it.
    for file in [whole.replace(b"\r\n", b"\n"), whole.replace(b"\n", b"\r\n")]:
        with pytest.raises(isotok.VocabularyError):
            isotok.load(file)


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
def test_changed_bytes_under_a_right_checksum_never_trap(path):
    body, rng = path.read_bytes()[:-4], random.Random(1)
    for _ in range(100):
        changed = bytearray(body)
        changed[-rng.randrange(1, 400)] = rng.choice([0, 1, 2, 3, 15, 127, 255])
        with contextlib.suppress(isotok.VocabularyError, isotok.LimitError, isotok.InputError):
            tok = isotok.load(sealed(bytes(changed)))
            ids = tok.encode("ab Ab é<s>", add_special=True, parse_special=True)
            assert all(id_ < tok.vocab_size for id_ in ids)
            tok.decode(ids)


@pytest.mark.slow
def test_a_small_file_cannot_spell_gigabytes(tmp_path):
    doubling = [(id_, id_) for id_ in range(40)]
    files = {"long": bpe(doubling), "many": bpe(doubling[:11] + [(11, 11)] * 900_000)}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    long, many = outcomes_under_1_gib([(str(tmp_path / name), {}) for name in files])
    assert "token_length" in long
    assert "file_size" in many
