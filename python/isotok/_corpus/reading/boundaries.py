"""Moves a segment's ends to where its file can be divided.

Each segment starts at the first boundary in its own bytes, and is empty if there is none. It ends
at the start of the next segment that has one. Neighbours do the same search, so they agree.
"""

import re
from typing import BinaryIO

from isotok._corpus.errors import MAX_RECORD_BYTES, printable
from isotok._corpus.reading.plan import Segment
from isotok._corpus.reading.safe_boundary import (
    STRIDE,
    WINDOW,
    Boundary,
    find_safe_boundary,
    no_boundary_message,
)
from isotok._corpus.reading.source import Source
from isotok._corpus.reading.streams import LineCounter
from isotok._errors import LimitError
from isotok._runtime.pool import Pool

Span = tuple[int, int]


def find_span(source: Source, segment: Segment) -> Span | None:
    file, options, pool = segment.file, source.options, source.tokenizer._pool
    if (segment.start, segment.stop) == (0, file.size):
        return 0, file.size
    separator = b"\n" if file.format == "jsonl" else options.separator_bytes
    with (source.base / file.path).open("rb") as stream:

        def boundary(start: int) -> Boundary | None:
            stop = min(start + options.shard_size, file.size)
            for at in range(start, stop, STRIDE):
                window = _read(stream, at, min(at + WINDOW, stop))
                if separator:
                    found = _after_separator(window, separator, options.raw)
                else:
                    found = (
                        find_safe_boundary(pool, window)
                        if options.raw
                        else _safe_boundary_with_crlf(pool, window)
                    )
                if found:
                    return at + found[0], at + found[1]
                if not separator and at - segment.stop > MAX_RECORD_BYTES:
                    line = LineCounter(source.base).lines_before(file.path, segment.stop) + 1
                    raise LimitError(
                        f"{printable(file.path)}, line {line}: {no_boundary_message(pool)}"
                    )
            return None

        first = boundary(segment.start) if segment.start else (0, 0)
        if first is None:
            return None
        later = map(boundary, range(segment.stop, file.size, options.shard_size))
        return first[1], next((found[0] for found in later if found), file.size)


def _read(stream: BinaryIO, start: int, stop: int) -> bytes:
    stream.seek(start)
    return stream.read(stop - start)


def _after_separator(window: bytes, separator: bytes, raw: bool) -> Boundary | None:
    """A reader from the file's start is sure to take a separator that no earlier one overlaps."""
    text = window if raw else window.replace(b"\r\n", b"\n")
    reach = len(separator) - 1
    at = text.find(separator, reach)
    while at >= 0 and text.find(separator, at - reach) < at:
        at = text.find(separator, at + 1)
    if at < 0:
        return None
    end = at + len(separator) if raw else _offset_with_crlf(window, at + len(separator))
    return end, end


def _safe_boundary_with_crlf(pool: Pool, window: bytes) -> Boundary | None:
    # These newlines may be the file's last, which are no part of the document.
    found = find_safe_boundary(pool, window.rstrip(b"\r\n").replace(b"\r\n", b"\n"))
    return found and (_offset_with_crlf(window, found[0]), _offset_with_crlf(window, found[1]))


def _offset_with_crlf(window: bytes, place: int) -> int:
    """Where a place lay before CRLF became LF."""
    for newline in re.finditer(b"\r\n", window):
        if newline.start() >= place:
            break
        place += 1
    return place
