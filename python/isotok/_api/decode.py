"""Decoding many rows of ids."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

from isotok._api import slices
from isotok._runtime import messages
from isotok._runtime.instance import Instance
from isotok._runtime.pool import Pool
from isotok._runtime.protocol import DECODE_BATCH
from isotok._runtime.values import Ids, id_bytes


def _rows_bytes(rows: Any) -> list[bytes]:
    if isinstance(rows, (str, bytes, Mapping)) or not isinstance(rows, Iterable):
        raise TypeError(messages.not_rows_of_ids())
    parts = []
    for row, ids in enumerate(rows):
        try:
            parts.append(id_bytes(ids))
        except TypeError:
            raise TypeError(messages.not_a_row_of_ids(row)) from None
    return parts


def decode_batch(pool: Pool, rows: Iterable[Ids], errors: bytes, flags: int) -> list[str]:
    parts = _rows_bytes(rows)

    def decode(rows: range) -> list[str]:
        def job(instance: Instance) -> list[str]:
            request = [*parts[rows.start : rows.stop], errors]
            instance.request(DECODE_BATCH, request, flags, rows.start + 1)
            return [text.decode() for text in instance.items()]

        return pool.run(job)

    return list(chain.from_iterable(map(decode, slices.row_ranges(parts)[0] or [range(0)])))
