"""Encodes a task's documents into its shard, and lists those that it cannot."""

import json
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from isotok._corpus.reading.documents import BadRecord
from isotok._corpus.shards.atomic import AtomicFile
from isotok._corpus.shards.job import Job
from isotok._runtime.instance import Instance
from isotok._runtime.protocol import ENCODE

# With fewer ids than this per document, one pass of NumPy beats a step of Python for each.
_SHORT_DOCUMENT = 128


class TaskFiles(NamedTuple):
    ids: AtomicFile
    mask: AtomicFile
    """It stays empty for texts."""
    ends: AtomicFile
    skips: AtomicFile


class BaseWriter:
    """The files and the counts that texts and chats both have."""

    def __init__(self, job: Job, files: TaskFiles) -> None:
        self._ids, self._ends, self._skips = files.ids, files.ends, files.skips
        self._dtype = np.dtype(job.dtype)
        self.documents = self.skipped = 0

    @property
    def tokens(self) -> int:
        return self._ids.size // self._dtype.itemsize

    def skip(self, record: BadRecord) -> None:
        self._skips.write(json.dumps(record).encode() + b"\n")
        self.skipped += 1


class ShardWriter(BaseWriter):
    """The `Sink` of a corpus."""

    def __init__(self, job: Job, files: TaskFiles) -> None:
        super().__init__(job, files)
        self._pool = job.source.tokenizer._pool
        self._start = [] if job.start_marker is None else [job.start_marker]
        self._end = [] if job.end_marker is None else [job.end_marker]

    def write(self, texts: list[bytes], *, is_start: bool = True, is_end: bool = True) -> None:
        def encode(instance: Instance) -> tuple[Any, Any]:
            instance.request(ENCODE, texts)
            ids, ends = (np.frombuffer(instance.part(index), "<u4") for index in (0, 1))
            return ids.astype(self._dtype), ends.astype("<i8")

        ids, ends = self._pool.run(encode)
        start, end = self._start if is_start else [], self._end if is_end else []
        if start or end:
            ids = self._with_markers(ids, ends, start, end)
            ends += np.arange(1, len(ends) + 1) * len(start + end)
        if is_end:
            self._ends.write(ends + self.tokens)
            self.documents += len(texts)
        self._ids.write(ids)

    def _with_markers(self, ids: Any, ends: Any, start: list[int], end: list[int]) -> Any:
        if len(ids) < _SHORT_DOCUMENT * len(ends) and len(ends) > 16:
            starts = np.concatenate([[0], ends[:-1]])
            # Markers for the same place are inserted in the order given.
            places = np.stack([starts] * len(start) + [ends] * len(end), axis=1).ravel()
            return np.insert(ids, places, np.tile(np.array(start + end, self._dtype), len(ends)))
        before, after = (np.array(markers, self._dtype).tobytes() for markers in (start, end))
        rows = [ids.data[first:last] for first, last in pairwise([0, *ends.tolist()])]
        return b"".join([part for row in rows for part in (before, row, after)])

    def checkpoint(self) -> object:
        return self._ids.checkpoint()

    def rollback(self, checkpoint: Any) -> None:
        self._ids.rollback(checkpoint)
