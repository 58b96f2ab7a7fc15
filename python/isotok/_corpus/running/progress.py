"""Adds up what the tasks have read."""

import threading
from collections import Counter
from collections.abc import Callable

from isotok._corpus.reading.plan import Task


class Progress:
    def __init__(self, tasks: list[Task], report: Callable[[int, int], object] | None) -> None:
        self._sizes = [task.size for task in tasks]
        self._read: Counter[int] = Counter()
        self._report, self._done, self._total = report, 0, sum(self._sizes)
        self._lock = threading.Lock()
        if report:
            report(0, self._total)

    def advance(self, task: Task, size: int) -> None:
        if self._report:
            with self._lock:
                # A task may read past its share, to the end of a document.
                size = min(size, self._sizes[task.number] - self._read[task.number])
                self._read[task.number] += size
                self._done += size
                self._report(self._done, self._total)

    def finish(self, task: Task) -> None:
        self.advance(task, self._sizes[task.number])
