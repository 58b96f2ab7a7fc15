"""A file's bytes in blocks, unpacked and with its newlines made plain."""

import codecs
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

from isotok._corpus.errors import BadFile, changed, require
from isotok._corpus.reading.source import File

# A block and its ids stay in the processor's cache.
BLOCK = 256 << 10
_HEAD = 256
# zstandard unpacks all that it is given, and a byte may stand for 32 KiB.
_ZSTD_FEED = 1 << 10

Advance = Callable[[int], None]
"""Told how many more bytes of the inputs were read."""


def read_range(stream: BinaryIO, start: int, stop: int) -> Iterator[bytes]:
    stream.seek(start)
    while start < stop:
        block = stream.read(min(BLOCK, stop - start))
        if not block:
            raise changed(stream.name)
        start += len(block)
        yield block


def read_blocks(
    stream: BinaryIO, file: File, span: tuple[int, int], raw: bool, advance: Advance
) -> Iterator[bytes]:
    at = span[0]
    if file.compression:
        blocks = _decompress(stream, file.compression)
    else:
        blocks = read_range(stream, *span)
        # The segment at the start says what is wrong with the file.
        if at and not raw and _is_binary(stream.read(_HEAD)):
            return
    is_first, held = at == 0, b""
    for block in blocks:
        advance(stream.tell() - at)
        at = stream.tell()
        if not raw:
            if is_first and _is_binary(block[:_HEAD]):
                raise BadFile("this is UTF-16, UTF-32 or binary; convert the file to UTF-8 text")
            block = block.removeprefix(codecs.BOM_UTF8) if is_first else held + block
            is_first, held = False, b"\r" if block.endswith(b"\r") else b""
            if b"\r" in block:
                block = block.removesuffix(held).replace(b"\r\n", b"\n")
        if block:
            yield block
    if held:
        yield held


def refuse_lone_returns(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Where lines matter, a file from an old Mac would pass for a single one."""
    for number, block in enumerate(blocks):
        if number == 0 and b"\n" not in block and b"\r" in block.strip(b"\r"):
            raise BadFile("its lines end in a lone CR; save the file with LF or CRLF")
        yield block


def _is_binary(head: bytes) -> bool:
    return 8 * head.count(0) > len(head) or head.startswith(
        (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    )


def _decompress(stream: BinaryIO, compression: str) -> Iterator[bytes]:
    try:
        if compression == "zstd":
            yield from _gather(_zstd_parts(stream))
            return
        with gzip.open(stream) if compression == "gzip" else lzma.open(stream) as unpacked:
            yield from _gather(iter(partial(unpacked.read1, BLOCK), b""))
    except EOFError:
        raise BadFile(f"the {compression} data is cut short here; get the file again") from None
    except (gzip.BadGzipFile, zlib.error, lzma.LZMAError):
        raise BadFile(f"this is not {compression} data, or is damaged from here on") from None


def _gather(parts: Iterable[bytes]) -> Iterator[bytes]:
    """Whole blocks, and then what there is, even if the parts end in an error."""
    waiting = bytearray()
    try:
        for part in parts:
            waiting += part
            while len(waiting) >= BLOCK:
                yield bytes(waiting[:BLOCK])
                del waiting[:BLOCK]
    except Exception:
        yield bytes(waiting)
        raise
    yield bytes(waiting)


def _zstd_parts(stream: BinaryIO) -> Iterator[bytes]:
    """zstandard's own reader takes a truncated file for a whole one."""
    zstandard = require("zstandard", "reading zstd", "corpus")
    unpacker, frame = zstandard.ZstdDecompressor(max_window_size=1 << 31), None
    try:
        for packed in iter(partial(stream.read, _ZSTD_FEED), b""):
            while packed:
                frame = frame or unpacker.decompressobj()
                yield frame.decompress(packed)
                packed, frame = (frame.unused_data, None) if frame.eof else (b"", frame)
    except zstandard.ZstdError:
        raise BadFile("this is not zstd data, or is damaged from here on") from None
    if frame:
        raise EOFError


def count_newlines(data: bytes) -> int:
    """Several times as fast as `bytes.count`."""
    import numpy as np

    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


class LineCounter:
    """A task starts in the middle of a file, so only a report pays to learn at which line."""

    def __init__(self, base: Path) -> None:
        self._base, self._path, self._at, self._lines = base, "", 0, 0

    def lines_before(self, path: str, offset: int) -> int:
        """The offsets in one file must not decrease."""
        if path != self._path:
            self._path, self._at, self._lines = path, 0, 0
        if offset > self._at:
            with (self._base / path).open("rb") as stream:
                self._lines += sum(map(count_newlines, read_range(stream, self._at, offset)))
            self._at = offset
        return self._lines
