"""A compressed file gives all of its text or an error, and a misnamed one is called what it is."""

import contextlib
import gzip
import io
import lzma
import random
import tarfile
import zipfile

import pytest

import isotok
from helpers.documents import PACKERS, TEXTS, as_jsonl, as_parquet
from isotok._corpus.errors import BadFile
from isotok._corpus.reading.compression import decompress

KINDS = {"gz": "gzip", "xz": "xz", "zst": "zstd", "bz2": "bzip2"}


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_damaged_archive(read, ids, skipped, suffix):
    pack, name = PACKERS[suffix], f"a.jsonl.{suffix}"
    content = pack(as_jsonl(TEXTS)) + pack(as_jsonl(TEXTS))[:14]
    with pytest.raises(isotok.InputError, match=r"line 5: .* cut short"):
        read(name, content)
    assert read(name, content, skip_bad=True) == ids(TEXTS)
    assert [entry["line"] for entry in skipped()] == [5]
    with pytest.raises(isotok.InputError, match=r"line 1: this is not .* data"):
        read(name, as_jsonl(TEXTS))


@pytest.mark.parametrize("padding", [4, 8192, 20_000])
@pytest.mark.parametrize("suffix", ["xz", "gz"])
def test_padding_after_each_stream(read, ids, suffix, padding):
    content = b"".join(PACKERS[suffix](as_jsonl([text])) + bytes(padding) for text in TEXTS)
    assert read(f"a.jsonl.{suffix}", content) == ids(TEXTS)


def test_skippable_zstd_frames(read, ids):
    skippable = b"\x50\x2a\x4d\x18\4\0\0\0size"
    content = b"".join(skippable + PACKERS["zst"](as_jsonl([text])) for text in TEXTS)
    assert read("a.jsonl.zst", content + skippable) == ids(TEXTS)


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_damaged_later_stream_is_reported(read, ids, skipped, suffix):
    stream, name = PACKERS[suffix](as_jsonl(TEXTS)), f"a.jsonl.{suffix}"
    content = stream + b"?" + stream[1:] + stream
    with pytest.raises(isotok.InputError, match=f"line 5: the {KINDS[suffix]} data is damaged"):
        read(name, content)
    assert read(name, content, skip_bad=True) == ids(TEXTS)
    assert [entry["line"] for entry in skipped()] == [5]


@pytest.mark.parametrize("suffix", PACKERS)
def test_no_changed_byte_and_no_truncation_loses_text_in_silence(suffix):
    text = as_jsonl(TEXTS)
    stream = PACKERS[suffix](text)

    def unpack(content):
        return b"".join(decompress(io.BytesIO(content), KINDS[suffix], 16))

    assert unpack(stream * 3) == text * 3
    for at in range(len(stream)):
        changed = stream[:at] + bytes([stream[at] ^ 0x55]) + stream[at + 1 :]
        with contextlib.suppress(BadFile):
            # Some bytes of a header, such as gzip's date, decide nothing.
            assert unpack(stream + changed + stream) == text * 3
        with pytest.raises(BadFile):
            unpack(stream + (stream[:at] or b"junk"))


def test_the_older_lzma_format(read, ids):
    assert read("a.txt.xz", lzma.compress(b"Hello", lzma.FORMAT_ALONE)) == ids(["Hello"])


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize(
    ("name", "options"),
    [("a.txt", {}), ("a.txt", {"raw": True}), ("a.jsonl", {}), ("a.csv", {}), ("a.txt.gz", {})],
)
def test_a_compressed_file_under_another_name(read, name, options, suffix):
    if name.endswith(suffix):
        name = "a.txt.xz"
    content = PACKERS[suffix](random.Random(0).randbytes(3000).hex().encode())
    message = f"line 1: .*this is {KINDS[suffix]} data; end its name in .{suffix}$"
    with pytest.raises(isotok.InputError, match=message):
        read(name, content, shard_size=1024, **options)


def test_other_containers_are_named(read):
    tar, zipped = io.BytesIO(), io.BytesIO()
    with tarfile.open(fileobj=tar, mode="w") as archive:
        archive.addfile(tarfile.TarInfo("a.txt"))
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr("a.txt", "Hello")
    for name, content, message in [
        ("a.tar.gz", gzip.compress(tar.getvalue()), "tar data inside gzip; unpack it"),
        ("a.gz", gzip.compress(gzip.compress(b"a")), "gzip data inside gzip"),
        ("a.xlsx", zipped.getvalue(), "zip data; .*save it as CSV"),
        ("a.jsonl", as_parquet(TEXTS), "Parquet data; .*--format parquet"),
        ("a.parquet.gz", gzip.compress(as_parquet(TEXTS)), "gzip data, not Parquet"),
    ]:
        with pytest.raises(isotok.InputError, match=message):
            read(name, content)
