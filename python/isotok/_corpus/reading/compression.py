"""Decompresses a file of any number of streams: all of its text, or an error.

`lzma.open` and `bz2.open` take a later stream that they cannot read for the end of the file, and
zstandard's reader does so with a truncated one. So the streams are joined here.
"""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import BinaryIO

from isotok._corpus.errors import BadFile, require
from isotok._corpus.reading.signatures import SIGNATURE_BYTES, identify, misnamed

_FEED = 8 << 10
# zstandard unpacks all that it is given, and a byte may stand for 32 KiB.
_ZSTD_FEED = 1 << 10


class _Damaged(Exception):
    pass


def decompress(stream: BinaryIO, compression: str, block_size: int) -> Iterator[bytes]:
    head = stream.read(SIGNATURE_BYTES)
    stream.seek(0)
    kind = identify(head)
    if kind and kind != compression:
        raise BadFile(f"its name says {compression}, but {misnamed(kind)}")
    try:
        yield from _in_blocks(_READERS[compression](stream, block_size), block_size)
    except EOFError:
        raise BadFile(f"the {compression} data is cut short here; get the file again") from None
    except (gzip.BadGzipFile, zlib.error, lzma.LZMAError, _Damaged):
        if not kind:
            raise BadFile(f"this is not {compression} data, though its name says so") from None
        # A checksum fails only at the end of what it covers.
        raise BadFile(
            f"the {compression} data is damaged here or earlier; get the file again"
        ) from None


def _in_blocks(parts: Iterable[bytes], size: int) -> Iterator[bytes]:
    """Whole blocks, and then what there is, even if the parts end in an error."""
    waiting = bytearray()
    try:
        for part in parts:
            waiting += part
            while len(waiting) >= size:
                yield bytes(waiting[:size])
                del waiting[:size]
    except Exception:
        yield bytes(waiting)
        raise
    yield bytes(waiting)


def _read_gzip(stream: BinaryIO, size: int) -> Iterator[bytes]:
    with gzip.open(stream) as text:
        yield from iter(partial(text.read1, size), b"")


def _read_streams(
    new_decompressor: Callable[[], lzma.LZMADecompressor | bz2.BZ2Decompressor],
    padding: bytes,
    stream: BinaryIO,
    size: int,
) -> Iterator[bytes]:
    decompressor = new_decompressor()
    for data in iter(partial(stream.read, _FEED), b""):
        while data or not (decompressor.eof or decompressor.needs_input):
            if decompressor.eof:
                if not (data := data.lstrip(padding)):
                    break
                decompressor = new_decompressor()
            try:
                part = decompressor.decompress(data, size)
            except OSError:
                # This is how bz2 reports damage.
                raise _Damaged from None
            yield part
            data = decompressor.unused_data if decompressor.eof else b""
    if not decompressor.eof:
        raise EOFError


def _read_zstd(stream: BinaryIO, _size: int) -> Iterator[bytes]:
    zstandard = require("zstandard", "reading zstd", "corpus")
    decompressor, frame = zstandard.ZstdDecompressor(max_window_size=1 << 31), None
    try:
        for data in iter(partial(stream.read, _ZSTD_FEED), b""):
            while data:
                frame = frame or decompressor.decompressobj()
                yield frame.decompress(data)
                data, frame = (frame.unused_data, None) if frame.eof else (b"", frame)
    except zstandard.ZstdError:
        raise _Damaged from None
    if frame:
        raise EOFError


_READERS: dict[str, Callable[[BinaryIO, int], Iterator[bytes]]] = {
    "gzip": _read_gzip,
    # The xz format allows null bytes after each stream.
    "xz": partial(_read_streams, lzma.LZMADecompressor, b"\0"),
    "bzip2": partial(_read_streams, bz2.BZ2Decompressor, b""),
    "zstd": _read_zstd,
}
