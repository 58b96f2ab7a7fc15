"""The ids of many texts, in one flat array."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, cast

from isotok import _slices
from isotok._instance import Instance
from isotok._pool import Pool
from isotok._protocol import ENCODE

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Batch:
    """Text `i` has the ids `ids[offsets[i]:offsets[i + 1]]`."""

    def __init__(self, ids: NDArray[np.uint32], offsets: NDArray[np.int64]) -> None:
        self.ids = ids
        self.offsets = offsets

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> list[int]:
        if not -len(self) <= row < len(self):
            raise IndexError(f"there is no row {row} in a batch of {len(self)}")
        row %= len(self)
        return cast("list[int]", self.ids[self.offsets[row] : self.offsets[row + 1]].tolist())

    def __iter__(self) -> Iterator[list[int]]:
        return (self.ids[start:end].tolist() for start, end in pairwise(self.offsets.tolist()))

    def __repr__(self) -> str:
        return f"<isotok.Batch of {len(self)} texts and {len(self.ids)} ids>"

    def tolist(self) -> list[list[int]]:
        """One list of ids per text."""
        return list(self)


def encode_batch(pool: Pool, texts: Iterable[str], flags: int, threads: int | None) -> Batch:
    import numpy as np

    texts = _slices.as_list(texts, "texts")
    slices, characters = _slices.cut(texts)
    threads = _slices.thread_count(threads, characters)
    # Pages that stay untouched cost nothing, so the guess is generous.
    ids = np.empty(characters // 2 + 2 * len(texts), np.uint32)
    offsets = np.zeros(len(texts) + 1, np.int64)

    def append(rows: range, new_ids: memoryview | bytes, ends: memoryview | bytes) -> None:
        nonlocal ids
        start = offsets[rows.start]
        stop = start + len(new_ids) // 4
        if stop > len(ids):
            ids, filled = np.empty(2 * stop, np.uint32), ids[:start]
            ids[:start] = filled
        ids[start:stop] = np.frombuffer(new_ids, np.uint32)
        offsets[rows.start + 1 : rows.stop + 1] = np.frombuffer(ends, np.uint32)
        offsets[rows.start + 1 : rows.stop + 1] += start

    def encode(rows: range) -> tuple[range, bytes, bytes] | None:
        parts = _slices.rows_bytes(texts, rows)

        def job(instance: Instance) -> tuple[range, bytes, bytes] | None:
            instance.request(ENCODE, parts, flags, rows.start + 1)
            if threads > 1:
                return rows, bytes(instance.part(0)), bytes(instance.part(1))
            append(rows, instance.part(0), instance.part(1))
            return None

        return pool.run(job)

    for waiting in _slices.in_order(encode, slices, threads):
        if waiting:
            append(*waiting)
    ids.resize(offsets[-1], refcheck=False)
    return Batch(ids, offsets)
