"""Model-ready arrays. The module lays out each slice of a batch, and judges the options."""

from collections.abc import Iterable, Mapping
from typing import Any

from isotok._api import slices
from isotok._errors import InputError
from isotok._runtime import messages
from isotok._runtime.instance import Instance
from isotok._runtime.pool import Pool
from isotok._runtime.protocol import PAIRS, ROW_OPTIONS, ROWS
from isotok._runtime.table import Table, read_table, stack
from isotok._runtime.values import json_bytes, option_value


def make_rows(
    pool: Pool,
    texts: str | Iterable[str],
    pairs: str | Iterable[str] | None,
    arguments: Mapping[str, Any],
    flags: int,
) -> dict[str, Any]:
    """`arguments` are all of the call's, by name."""
    sides = [
        [side] if isinstance(side, str) else slices.as_list(side, name)
        for name, side in [("texts", texts), *([] if pairs is None else [("pairs", pairs)])]
    ]
    if len(sides[0]) != len(sides[-1]):
        raise InputError(messages.unequal_pairs(len(sides[0]), len(sides[-1])))
    ranges, characters = slices.row_ranges(*sides)
    header = json_bytes(
        {name: option_value(arguments[name]) for name in ROW_OPTIONS if arguments[name] is not None}
    )

    def lay_out(rows: range) -> Table:
        parts = [header] * (1 + len(rows) * len(sides))
        for place, side in enumerate(sides):
            parts[1 + place :: len(sides)] = slices.rows_bytes(side, rows)

        def job(instance: Instance) -> Table:
            instance.request(ROWS, parts, flags | (0 if pairs is None else PAIRS), rows.start + 1)
            return read_table(instance, arguments["dtype"])

        return pool.run(job)

    threads = slices.thread_count(arguments["threads"], characters)
    # The module checks the options of an empty batch too.
    return stack(slices.for_each(lay_out, ranges or [range(0)], threads))
