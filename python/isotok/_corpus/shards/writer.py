"""Encodes a task's documents into its shard, and lists those that it cannot."""

import json
from itertools import pairwise
from typing import Any

import numpy as np

from isotok._corpus.reading.documents import BadRecord
from isotok._corpus.shards.atomic import AtomicFile
from isotok._corpus.shards.job import Job
from isotok._runtime.instance import Instance
from isotok._runtime.protocol import ENCODE

# With fewer ids than this per document, one pass of NumPy beats a step of Python for each.
_SHORT_DOCUMENT = 128


class ShardWriter:
    """The `Sink` of a corpus."""

    def __init__(self, job: Job, ids: AtomicFile, ends: AtomicFile, skips: AtomicFile) -> None:
        self._pool, self._ids = job.source.tokenizer._pool, ids
        self._ends, self._skips, self._dtype = ends, skips, np.dtype(job.dtype)
        markers = [] if job.end_marker is None else [job.end_marker]
        self._marker = np.array(markers, self._dtype).tobytes()
        self.documents = self.skipped = 0

    @property
    def tokens(self) -> int:
        return self._ids.size // self._dtype.itemsize

    def write(self, texts: list[bytes], *, is_end: bool = True) -> None:
        def encode(instance: Instance) -> tuple[Any, Any]:
            instance.request(ENCODE, texts)
            ids, ends = (np.frombuffer(instance.part(index), "<u4") for index in (0, 1))
            return ids.astype(self._dtype), ends.astype("<i8")

        ids, ends = self._pool.run(encode)
        if is_end and self._marker:
            if len(ids) < _SHORT_DOCUMENT * len(texts) and len(texts) > 16:
                ids = np.insert(ids, ends, np.frombuffer(self._marker, self._dtype)[0])
            else:
                rows = [ids.data[start:end] for start, end in pairwise([0, *ends.tolist()])]
                ids = self._marker.join([*rows, b""])
            ends += np.arange(1, len(ends) + 1)
        if is_end:
            self._ends.write(ends + self.tokens)
            self.documents += len(texts)
        self._ids.write(ids)

    def checkpoint(self) -> object:
        return self._ids.checkpoint()

    def rollback(self, checkpoint: Any) -> None:
        self._ids.rollback(checkpoint)

    def skip(self, record: BadRecord) -> None:
        self._skips.write(json.dumps(record).encode() + b"\n")
        self.skipped += 1
