"""Model-ready arrays. The module shapes each slice of a batch, and this stacks the slices."""

from __future__ import annotations

import operator
import struct
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from isotok._api import slices
from isotok._errors import InputError
from isotok._runtime.instance import Instance
from isotok._runtime.pool import Pool
from isotok._runtime.protocol import PAIRS, ROWS, json_bytes

if TYPE_CHECKING:
    from numpy.typing import NDArray

_UNPADDED = 2**32 - 1
_SWITCH, _SIDE = ((bool, str), "True, False or a string"), ((str,), "a string")
_TYPES: dict[str, tuple[tuple[type, ...], str]] = {
    "padding": _SWITCH,
    "truncation": _SWITCH,
    "padding_side": _SIDE,
    "truncation_side": _SIDE,
    "dtype": _SIDE,
    "windows": ((bool,), "True or False"),
}


class _Block(NamedTuple):
    """One slice's rows. Each of `columns` is flat, and comes with what pads it."""

    columns: dict[str, tuple[NDArray[Any], int]]
    ends: NDArray[Any]
    sources: NDArray[Any]
    width: int
    pads_left: bool


def _plain(name: str, value: Any) -> object:
    """An option as JSON can carry it. The module judges the value."""
    if name in _TYPES:
        types, wanted = _TYPES[name]
        if not isinstance(value, types):
            raise TypeError(f"{name} must be {wanted}")
        return value
    try:
        return min(max(operator.index(value), -1), 2**32)
    except TypeError:
        raise TypeError(f"{name} must be an integer") from None


def _read_block(instance: Instance, dtype: str) -> _Block:
    import numpy as np

    def part(index: int, stored: str, wanted: str) -> NDArray[Any]:
        return np.frombuffer(instance.part(index), stored).astype(wanted)

    width, pad_id, pad_type, pads_left, has_types = struct.unpack("<5I", instance.part(5))
    columns = {
        "input_ids": (part(0, "<i4", dtype), pad_id),
        "attention_mask": (part(2, "u1", dtype), 0),
    }
    if has_types:
        columns["token_type_ids"] = (part(3, "u1", dtype), pad_type)
    return _Block(columns, part(1, "<u4", "i8"), part(4, "<u4", dtype), width, bool(pads_left))


def _stack(blocks: list[_Block], name: str) -> Any:
    import numpy as np

    first, pad = blocks[0].columns[name]
    if blocks[0].width == _UNPADDED:
        return [row for b in blocks for row in np.split(b.columns[name][0], b.ends)[:-1]]
    if len(blocks) == 1:
        return first.reshape(len(blocks[0].ends), blocks[0].width)
    width, at = max(block.width for block in blocks), 0
    stacked = np.full((sum(len(block.ends) for block in blocks), width), pad, first.dtype)
    for block in blocks:
        count, left = len(block.ends), width - block.width if block.pads_left else 0
        values = block.columns.pop(name)[0].reshape(count, block.width)
        stacked[at : at + count, left : left + block.width] = values
        at += count
    return stacked


def make_rows(
    pool: Pool,
    texts: str | Iterable[str],
    pairs: str | Iterable[str] | None,
    options: Mapping[str, Any],
    flags: int,
    threads: int | None,
) -> dict[str, Any]:
    import numpy as np

    sides = [
        [side] if isinstance(side, str) else slices.as_list(side, name)
        for name, side in [("texts", texts), *([] if pairs is None else [("pairs", pairs)])]
    ]
    if len(sides[0]) != len(sides[-1]):
        raise InputError(f"there are {len(sides[0])} texts but {len(sides[-1])} pairs")
    ranges, characters = slices.cut(*sides)
    given = {name: _plain(name, value) for name, value in options.items() if value is not None}
    header = json_bytes(given)

    def shape(rows: range) -> _Block:
        parts = [header] * (1 + len(rows) * len(sides))
        for place, side in enumerate(sides):
            parts[1 + place :: len(sides)] = slices.rows_bytes(side, rows)

        def job(instance: Instance) -> _Block:
            instance.request(ROWS, parts, flags | (0 if pairs is None else PAIRS), rows.start + 1)
            return _read_block(instance, options["dtype"])

        return pool.run(job)

    threads = slices.thread_count(threads, characters)
    blocks = slices.for_each(shape, ranges or [range(0)], threads)
    arrays = {name: _stack(blocks, name) for name in list(blocks[0].columns)}
    if options["windows"]:
        arrays["rows"] = np.concatenate([block.sources for block in blocks])
    return arrays
