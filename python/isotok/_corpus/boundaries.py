"""Moves a piece's ends to where its file can be divided.

Each piece starts at the first boundary in its own bytes, and is empty if there is none. It ends at
the start of the next piece that has one. Neighbours do the same search, so they agree.
"""

import re
from typing import BinaryIO

from isotok._corpus.cutting import STRIDE, WINDOW, Cut, find_cut, too_long
from isotok._corpus.job import Job, Piece
from isotok._corpus.problems import LONGEST, shown
from isotok._corpus.streams import LineCounter
from isotok._errors import LimitError
from isotok._runtime.pool import Pool

Span = tuple[int, int]


def find_span(job: Job, piece: Piece) -> Span | None:
    file, options, pool = piece.file, job.options, job.tokenizer._pool
    if (piece.start, piece.stop) == (0, file.size):
        return 0, file.size
    delimiter = b"\n" if file.format == "jsonl" else options.delimiter
    with (job.base / file.path).open("rb") as stream:

        def boundary(start: int) -> Cut | None:
            stop = min(start + options.shard_size, file.size)
            for at in range(start, stop, STRIDE):
                window = _read(stream, at, min(at + WINDOW, stop))
                if delimiter:
                    cut = _after_delimiter(window, delimiter, options.raw)
                else:
                    cut = find_cut(pool, window) if options.raw else _cut_cleaned(pool, window)
                if cut:
                    return at + cut[0], at + cut[1]
                if not delimiter and at - piece.stop > LONGEST:
                    line = LineCounter(job.base).lines_before(file.path, piece.stop) + 1
                    raise LimitError(f"{shown(file.path)}, line {line}: {too_long(pool)}")
            return None

        first = boundary(piece.start) if piece.start else (0, 0)
        if first is None:
            return None
        later = map(boundary, range(piece.stop, file.size, options.shard_size))
        return first[1], next((cut[0] for cut in later if cut), file.size)


def _read(stream: BinaryIO, start: int, stop: int) -> bytes:
    stream.seek(start)
    return stream.read(stop - start)


def _after_delimiter(window: bytes, delimiter: bytes, raw: bool) -> Cut | None:
    """A reader from the file's start is sure to take a delimiter that no earlier one overlaps."""
    text = window if raw else window.replace(b"\r\n", b"\n")
    reach = len(delimiter) - 1
    at = text.find(delimiter, reach)
    while at >= 0 and text.find(delimiter, at - reach) < at:
        at = text.find(delimiter, at + 1)
    if at < 0:
        return None
    end = at + len(delimiter) if raw else _with_returns(window, at + len(delimiter))
    return end, end


def _cut_cleaned(pool: Pool, window: bytes) -> Cut | None:
    # These newlines may be the file's last, which are no part of the document.
    cut = find_cut(pool, window.rstrip(b"\r\n").replace(b"\r\n", b"\n"))
    return cut and (_with_returns(window, cut[0]), _with_returns(window, cut[1]))


def _with_returns(window: bytes, place: int) -> int:
    """Where a place lay before CRLF became LF."""
    for newline in re.finditer(b"\r\n", window):
        if newline.start() >= place:
            break
        place += 1
    return place
