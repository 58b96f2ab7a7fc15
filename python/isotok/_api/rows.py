"""Model-ready arrays. The module lays out each slice of a batch, and judges the options."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from isotok._api import slices
from isotok._errors import InputError
from isotok._runtime import messages
from isotok._runtime.instance import Instance
from isotok._runtime.pool import Pool
from isotok._runtime.protocol import PAIRS, ROWS
from isotok._runtime.table import Table, read_table, stack
from isotok._runtime.values import json_bytes, text_bytes

Texts = str | Iterable[str] | Iterable[Iterable[str]]


def _rows_of(texts: Texts, name: str, pre_split: bool) -> Sequence[Any]:
    """One text is a batch of one row, and so is one list of words."""
    if not pre_split:
        return [texts] if isinstance(texts, str) else slices.as_list(texts, name)
    rows = slices.as_list(texts, name)
    if rows and isinstance(rows[0], str):
        return [rows]
    return [slices.as_list(words, f"row {row}") for row, words in enumerate(rows)]


def _text_parts(sides: list[Sequence[str]], rows: range) -> list[bytes]:
    parts = [b""] * (len(rows) * len(sides))
    for place, side in enumerate(sides):
        parts[place :: len(sides)] = slices.rows_bytes(side, rows)
    return parts


def _word_parts(sides: list[Sequence[Sequence[str]]], rows: range) -> list[bytes]:
    texts = [(f"a word of row {row}", side[row]) for row in rows for side in sides]
    counts = array("I", [len(words) for _, words in texts]).tobytes()
    return [counts, *(text_bytes(word, name) for name, words in texts for word in words)]


def make_rows(
    pool: Pool,
    texts: Texts,
    pairs: Texts | None,
    options: Mapping[str, Any],
    flags: int,
    threads: int | None,
    markers: list[bytes],
) -> dict[str, Any]:
    pre_split, dtype = bool(options.get("pre_split")), options.get("dtype", "int64")
    sides = [_rows_of(texts, "texts", pre_split)]
    if pairs is not None:
        sides.append(_rows_of(pairs, "pairs", pre_split))
        flags |= PAIRS
    if len(sides[0]) != len(sides[-1]):
        raise InputError(messages.unequal_pairs(len(sides[0]), len(sides[-1])))
    ranges, characters = slices.row_ranges(*sides)
    header = json_bytes(options)

    def lay_out(rows: range) -> Table:
        parts = [header, *(_word_parts(sides, rows) if pre_split else _text_parts(sides, rows))]
        parts += markers

        def job(instance: Instance) -> Table:
            instance.request(ROWS, parts, flags, rows.start + 1)
            return read_table(instance, dtype)

        return pool.run(job)

    # The module checks the options of an empty batch too.
    ranges = ranges or [range(0)]
    return stack(slices.for_each(pool, lay_out, ranges, slices.thread_count(threads, characters)))
