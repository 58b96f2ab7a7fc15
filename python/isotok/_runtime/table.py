"""Stacks the replies for a batch's slices into arrays. Each reply describes its own columns."""

from __future__ import annotations

import json
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from isotok._errors import InputError
from isotok._runtime import messages
from isotok._runtime.instance import Instance

if TYPE_CHECKING:
    from numpy.typing import NDArray

# Most calls get the description that the last one did.
_parse = lru_cache(256)(json.loads)


class Table(NamedTuple):
    """One slice's rows. The core's rows/table.rs explains the description."""

    description: dict[str, Any]
    ends: NDArray[Any]
    values: dict[str, NDArray[Any]]


def read_table(reply: Instance, dtype: str) -> Table:
    import numpy as np

    description = _parse(bytes(reply.part(0)))
    values = {
        column["name"]: np.frombuffer(reply.part(part), column["type"]).astype(dtype)
        for part, column in enumerate(description["columns"], 2)
    }
    return Table(description, np.frombuffer(reply.part(1), "<u4").astype("i8"), values)


def stack(tables: list[Table]) -> dict[str, Any]:
    """Empties the tables as it goes, so that only one column is held twice."""
    return {column["name"]: _stack(tables, column) for column in tables[0].description["columns"]}


def _stack(tables: list[Table], column: dict[str, Any]) -> Any:
    import numpy as np

    parts = [table.values.pop(column["name"]) for table in tables]
    if column["per_token"] is None:
        return np.concatenate(parts)
    token = () if column["per_token"] == 1 else (column["per_token"],)
    if tables[0].description["width"] is None:
        return [
            row
            for table, part in zip(tables, parts, strict=True)
            for row in np.split(part.reshape(-1, *token), table.ends)[:-1]
        ]
    blocks = [
        part.reshape(len(table.ends), table.description["width"], *token)
        for table, part in zip(tables, parts, strict=True)
    ]
    if len(blocks) == 1:
        return blocks[0]
    widths = {block.shape[1] for block in blocks}
    if len(widths) == 1:
        return np.concatenate(blocks)
    if column["pad"] is None:
        raise InputError(messages.no_pad())
    width, at = max(widths), 0
    stacked = np.full((sum(map(len, blocks)), width, *token), column["pad"], blocks[0].dtype)
    for block in blocks:
        left = width - block.shape[1] if tables[0].description["pads_left"] else 0
        stacked[at : at + len(block), left : left + block.shape[1]] = block
        at += len(block)
    return stacked
