"""A file's bytes in blocks, decompressed and with its newlines made plain."""

import codecs
import contextlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from isotok._corpus.errors import BadFile, changed
from isotok._corpus.reading.signatures import SIGNATURE_BYTES, why_not_text
from isotok._corpus.reading.source import File, Source

# A block and its ids stay in the processor's cache.
BLOCK = 256 << 10
HEAD = 16 << 10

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
        # A Python that was built without bz2 or lzma can still read other files.
        from isotok._corpus.reading.compression import decompress

        blocks = decompress(stream, file.compression, BLOCK)
    else:
        blocks = read_range(stream, *span)
        # The segment at the start says what is wrong with the file.
        if at and why_not_text(stream.read(SIGNATURE_BYTES), raw):
            return
    is_first, held = at == 0, b""
    for block in blocks:
        advance(stream.tell() - at)
        at = stream.tell()
        if is_first and (reason := why_not_text(block, raw, file.compression)):
            raise BadFile(reason)
        if not raw:
            block = block.removeprefix(codecs.BOM_UTF8) if is_first else held + block
            held = b"\r" if block.endswith(b"\r") else b""
            if b"\r" in block:
                block = block.removesuffix(held).replace(b"\r\n", b"\n")
        is_first = False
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


def read_head(source: Source, file: File, size: int = HEAD) -> bytes:
    """The start of a file's text, up to a `BLOCK`. If it has none, its reader will say why."""
    with source.open(file) as stream, contextlib.suppress(BadFile):
        blocks = read_blocks(stream, file, (0, min(file.size, size)), False, lambda _: None)
        return next(blocks, b"")[:size]
    return b""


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
