"""One task, from its inputs to the counts of their pieces. It writes no file."""

import contextlib
from collections.abc import Callable
from typing import Any, NamedTuple

from isotok._api.train import Trainer
from isotok._corpus.reading.documents import BadRecord
from isotok._corpus.reading.plan import Task
from isotok._corpus.reading.source import Source
from isotok._corpus.reading.streams import Advance
from isotok._corpus.reading.task import find_spans, read_task
from isotok._errors import LimitError


class Job(NamedTuple):
    source: Source
    new_trainer: Callable[[], Trainer]
    sample_size: int
    """Each task keeps so many of its first bytes of text."""


class Tally(NamedTuple):
    """What a task read."""

    documents: int
    sample: list[bytes]
    skipped: list[BadRecord]
    fruitless: list[int]
    """The numbers of the files of which no document ends in this task."""


class _OutOfMemory(Exception):
    """A reader would take a `LimitError` for the fault of one record, and might skip that."""


def count_pieces(job: Job, task: Task, advance: Advance) -> tuple[list[bytes], Tally]:
    """The counts come as a trainer exports them."""
    with contextlib.closing(_PieceCounter(job)) as sink:
        try:
            fruitless = read_task(job.source, task, find_spans(job.source, task), sink, advance)
        except _OutOfMemory as error:
            raise LimitError(*error.args) from None
        tally = Tally(sink.documents, sink.sample, sink.skipped, fruitless)
        return list(sink.trainer.export_counts()), tally


class _PieceCounter:
    """The `Sink` of a training."""

    def __init__(self, job: Job) -> None:
        self._job, self._sample_room = job, job.sample_size
        self.trainer = job.new_trainer()
        # Counts cannot be taken back, so those of a document that may yet be skipped wait here.
        self._pending: Trainer | None = None
        self.documents = 0
        self.sample: list[bytes] = []
        self.skipped: list[BadRecord] = []

    def close(self) -> None:
        self._drop_pending()
        self.trainer.close()

    def write(self, texts: list[bytes], *, is_start: bool = True, is_end: bool = True) -> None:
        trainer = self._pending or self.trainer
        try:
            trainer.count(texts)
            if is_end and self._pending:
                trainer = self.trainer
                trainer.import_counts(self._pending.export_counts())
                self._drop_pending()
        except LimitError as error:
            if trainer.is_full() or (self._pending and self._pending.is_full()):
                raise _OutOfMemory(*error.args) from None
            raise
        self.documents += len(texts) * is_end
        for text in filter(None, texts if self._sample_room else ()):
            self.sample.append(text[: self._sample_room])
            self._sample_room -= len(self.sample[-1])
            if not self._sample_room:
                break

    def checkpoint(self) -> object:
        if self._job.source.options.skip_bad:
            self._pending = self._job.new_trainer()
        return len(self.sample), self._sample_room

    def rollback(self, checkpoint: Any) -> None:
        self._drop_pending()
        kept, self._sample_room = checkpoint
        del self.sample[kept:]

    def skip(self, record: BadRecord) -> None:
        self.skipped.append(record)

    def _drop_pending(self) -> None:
        if self._pending:
            self._pending.close()
        self._pending = None
