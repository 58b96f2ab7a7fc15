"""Stacks the replies for a batch's slices into arrays. Each reply describes its own columns."""

import json
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from isotok._errors import InputError
from isotok._runtime import messages
from isotok._runtime.instance import Instance

# Most calls get the description that the last one did.
_parse = lru_cache(256)(json.loads)


class Table(NamedTuple):
    """One slice's rows. The core's rows/table.rs explains the description."""

    description: dict[str, Any]
    arrays: dict[str, Any]


def read_table(reply: Instance, dtype: str) -> Table:
    import numpy as np

    description, ends, arrays = _parse(bytes(reply.part(0))), reply.part(1).cast("I"), {}
    for part, column in enumerate(description["columns"], 2):
        values: Any = np.frombuffer(reply.part(part), column["type"]).astype(dtype)
        if (per_token := column["per_token"]) is not None:
            token = () if per_token == 1 else (per_token,)
            if description["width"] is None:
                values = np.split(values.reshape(-1, *token), ends.tolist())[:-1]
            else:
                values = values.reshape(len(ends), description["width"], *token)
        arrays[column["name"]] = values
    return Table(description, arrays)


def stack(tables: list[Table]) -> dict[str, Any]:
    """Empties the tables as it goes, so that only one column is held twice."""
    description, arrays = tables[0]
    if len(tables) == 1:
        return arrays
    return {
        column["name"]: _join(
            [table.arrays.pop(column["name"]) for table in tables],
            column["pad"],
            description["pads_left"],
        )
        for column in description["columns"]
    }


def _join(parts: list[Any], pad: int | None, pads_left: bool) -> Any:
    import numpy as np

    if isinstance(parts[0], list):
        return list(chain.from_iterable(parts))
    shapes = {part.shape[1:] for part in parts}
    if len(shapes) == 1:
        return np.concatenate(parts)
    if pad is None:
        raise InputError(messages.no_pad())
    joined, at = np.full((sum(map(len, parts)), *max(shapes)), pad, parts[0].dtype), 0
    for part in parts:
        left = joined.shape[1] - part.shape[1] if pads_left else 0
        joined[at : at + len(part), left : left + part.shape[1]] = part
        at += len(part)
    return joined
