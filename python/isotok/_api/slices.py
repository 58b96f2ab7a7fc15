"""Feeds a batch to the module in slices, on one thread or several.

Slices stay in the processor's cache, and Ctrl-C waits for one at most.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from itertools import accumulate
from operator import add
from typing import TypeVar

from isotok._errors import InputError
from isotok._runtime import messages
from isotok._runtime.pool import Pool
from isotok._runtime.protocol import SLICE_CHARACTERS, SLICE_ROWS
from isotok._runtime.threads import in_threads, usable_cpus
from isotok._runtime.values import text_bytes

T = TypeVar("T")

# Below this much text per thread, another instance costs more than it saves.
_THREAD_CHARACTERS = 1 << 21


def check_iterable(texts: Iterable[object], name: str) -> None:
    # Iterating over a DataFrame gives the names of its columns.
    if hasattr(type(texts), "columns"):
        raise TypeError(messages.not_a_column(name))
    if isinstance(texts, (str, bytes, Mapping)) or not isinstance(texts, Iterable):
        raise TypeError(messages.not_strings(name))


def as_list(texts: Iterable[T], name: str) -> Sequence[T]:
    if isinstance(texts, (list, tuple)):
        return texts
    check_iterable(texts, name)
    return list(texts)


def tokens_bytes(tokens: Iterable[str], name: str) -> list[bytes]:
    """New tokens, in the order of their ids."""
    parts = [text_bytes(token, "a token") for token in as_list(tokens, name)]
    # A set's order differs from one process to the next, and the ids would follow it.
    return sorted(parts) if isinstance(tokens, (set, frozenset)) else parts


def rows_bytes(texts: Sequence[str], rows: range) -> list[bytes]:
    try:
        return list(map(str.encode, texts[rows.start : rows.stop]))
    except (TypeError, UnicodeEncodeError):
        return [text_bytes(texts[row], f"row {row}") for row in rows]


def _lengths(texts: Sequence[Sized]) -> list[int]:
    try:
        return list(map(len, texts))
    except TypeError:
        row = next(row for row, text in enumerate(texts) if not isinstance(text, str))
        raise TypeError(messages.not_a_string(f"row {row}")) from None


def row_ranges(texts: Sequence[Sized], pairs: Sequence[Sized] = ()) -> tuple[list[range], int]:
    """The rows of each slice, and the characters in all."""
    lengths = list(map(add, _lengths(texts), _lengths(pairs))) if pairs else _lengths(texts)
    if 0 < len(texts) <= SLICE_ROWS and (characters := sum(lengths)) <= SLICE_CHARACTERS:
        return [range(len(texts))], characters
    ends = list(accumulate(lengths, initial=0))
    slices, start = [], 0
    while start < len(texts):
        stop = bisect_left(ends, ends[start] + SLICE_CHARACTERS)
        stop = min(stop, start + SLICE_ROWS, len(texts))
        slices.append(range(start, stop))
        start = stop
    return slices, ends[-1]


def thread_count(threads: int | None, characters: int) -> int:
    if threads is None:
        return max(1, min(usable_cpus(), characters // _THREAD_CHARACTERS))
    if not isinstance(threads, int):
        raise TypeError("threads must be an integer or None")
    if threads < 1:
        raise InputError(f"threads must be at least 1, not {threads}")
    return threads


def for_each(pool: Pool, job: Callable[[range], T], slices: list[range], threads: int) -> list[T]:
    """Each slice's result, or the first slice's error. Each thread gets an instance first."""
    threads = min(threads, len(slices))
    pool.fill(threads)
    return in_threads(job, slices, threads)
