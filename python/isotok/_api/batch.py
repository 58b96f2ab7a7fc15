"""The ids of many texts, in one flat array."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from threading import Lock
from typing import TYPE_CHECKING, cast, overload

from isotok._api import slices
from isotok._runtime import messages
from isotok._runtime.instance import Instance
from isotok._runtime.pool import Pool
from isotok._runtime.protocol import ENCODE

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

    @overload
    def __getitem__(self, row: int) -> list[int]: ...

    @overload
    def __getitem__(self, row: slice) -> Batch: ...

    def __getitem__(self, row: int | slice) -> list[int] | Batch:
        if isinstance(row, slice):
            return self._slice(row)
        if not -len(self) <= row < len(self):
            raise IndexError(messages.no_such_row(row, len(self)))
        row %= len(self)
        return cast("list[int]", self.ids[self.offsets[row] : self.offsets[row + 1]].tolist())

    def __iter__(self) -> Iterator[list[int]]:
        return (self.ids[start:end].tolist() for start, end in pairwise(self.offsets.tolist()))

    def __repr__(self) -> str:
        rows = [
            _shortened(self.ids[start:end][:7].tolist(), 6)
            for start, end in pairwise(self.offsets[:5])
        ]
        return f"<isotok.Batch of {len(self)} texts and {len(self.ids)} ids: {_shortened(rows, 3)}>"

    def tolist(self) -> list[list[int]]:
        """One list of ids per text."""
        return list(self)

    def _slice(self, rows: slice) -> Batch:
        import numpy as np

        starts, ends = self.offsets[:-1][rows], self.offsets[1:][rows]
        offsets = np.concatenate([[0], np.cumsum(ends - starts)])
        places = np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], ends - starts)
        return Batch(self.ids[places], offsets)


def _shortened(items: Sequence[object], most: int) -> str:
    return f"[{', '.join(map(str, items[:most]))}{', ...' if len(items) > most else ''}]"


class _Collector:
    """Puts the slices' ids together. One that comes before its turn waits as a copy."""

    def __init__(self, texts: int, characters: int) -> None:
        import numpy as np

        # Pages that stay untouched cost nothing, so the guess is generous.
        self.ids = np.empty(characters // 2 + 2 * texts, np.uint32)
        self.offsets = np.zeros(texts + 1, np.int64)
        self._next_row = 0
        self._early: dict[int, tuple[NDArray[np.uint32], NDArray[np.uint32]]] = {}
        self._lock = Lock()

    def take(self, first_row: int, instance: Instance) -> None:
        import numpy as np

        ids, ends = (np.frombuffer(instance.part(index), np.uint32) for index in (0, 1))
        with self._lock:
            if first_row == self._next_row:
                self._append(ids, ends)
            else:
                self._early[first_row] = ids.copy(), ends.copy()
            while self._next_row in self._early:
                self._append(*self._early.pop(self._next_row))

    def _append(self, ids: NDArray[np.uint32], ends: NDArray[np.uint32]) -> None:
        import numpy as np

        start = self.offsets[self._next_row]
        stop = start + len(ids)
        if stop > len(self.ids):
            self.ids, filled = np.empty(2 * stop, np.uint32), self.ids[:start]
            self.ids[:start] = filled
        self.ids[start:stop] = ids
        self.offsets[self._next_row + 1 :][: len(ends)] = ends.astype(np.int64) + start
        self._next_row += len(ends)


def encode_batch(
    pool: Pool, texts: Iterable[str], flags: int, threads: int | None, markers: list[bytes]
) -> Batch:
    texts = slices.as_list(texts, "texts")
    ranges, characters = slices.row_ranges(texts)
    threads = slices.thread_count(threads, characters)
    collector = _Collector(len(texts), characters)

    def encode(rows: range) -> None:
        parts = slices.rows_bytes(texts, rows)
        parts += markers

        def job(instance: Instance) -> None:
            instance.request(ENCODE, parts, flags, rows.start + 1)
            collector.take(rows.start, instance)

        pool.run(job, characters)

    slices.for_each(pool, encode, ranges, threads)
    collector.ids.resize(collector.offsets[-1], refcheck=False)
    return Batch(collector.ids, collector.offsets)
