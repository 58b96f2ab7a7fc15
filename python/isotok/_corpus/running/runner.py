"""Chooses between local processes and Dask."""

import operator
from collections.abc import Callable
from typing import Any

from isotok._corpus.reading.plan import Task
from isotok._corpus.running.local import run_locally
from isotok._corpus.running.progress import Progress
from isotok._corpus.running.work import Kept, T, Work
from isotok._errors import InputError
from isotok._runtime.threads import usable_cpus


class Runner:
    def __init__(
        self, workers: int | None, dask: Any, progress: Callable[[int, int], object] | None
    ) -> None:
        if dask is not None and workers is not None:
            raise InputError("choose one of workers and dask")
        if dask == "":
            raise InputError("a Dask address must not be empty")
        if workers is not None and operator.index(workers) < 1:
            raise InputError(f"workers must be at least 1, not {workers}")
        self._workers, self._dask, self._progress = workers or usable_cpus(), dask, progress

    @property
    def local_workers(self) -> int | None:
        return self._workers if self._dask is None else None

    def run(self, work: Work[T], tasks: list[Task]) -> list[T]:
        """Each task's result, in order. The first error stops them all."""
        return self.gather(work, tasks, lambda result: result)

    def gather(self, work: Work[T], tasks: list[Task], keep: Callable[[T], Kept]) -> list[Kept]:
        """As `run`, but holds only what `keep` makes of each result as it arrives.

        `keep` is called once for each task, from any thread but from one at a time.
        """
        progress = Progress(tasks, self._progress)
        if self._dask is None:
            return run_locally(work, tasks, keep, progress, self._workers)
        from isotok._corpus.running.cluster import run_on_dask

        return run_on_dask(work, tasks, keep, progress, self._dask)
