"""Runs tasks on `dask.distributed`, which repeats those of a worker that dies."""

import contextlib
import pickle
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any

import isotok
from isotok._corpus.errors import printable, require
from isotok._corpus.reading.plan import Task
from isotok._corpus.running.progress import Progress
from isotok._corpus.running.work import Kept, T, Work
from isotok._errors import IsotokError


def run_on_dask(
    work: Work[T], tasks: list[Task], keep: Callable[[T], Kept], progress: Progress, scheduler: Any
) -> list[Kept]:
    distributed = require("distributed", "--dask", "dask")
    with contextlib.ExitStack() as stack:
        client = scheduler
        if isinstance(scheduler, str):
            try:
                client = stack.enter_context(distributed.Client(scheduler, set_as_default=False))
            except (OSError, ValueError) as error:
                raise IsotokError(f"cannot reach a Dask scheduler: {printable(error)}") from error
        # Data that was scattered would die with its worker. A task's result is made again.
        shared = client.submit(pickle.loads, pickle.dumps(work), pure=False)
        futures = {
            client.submit(_perform, shared, _Opaque(task), isotok.__version__, pure=False): task
            for task in tasks
        }
        results = {}
        try:
            for future in distributed.as_completed(futures, loop=client.loop):
                results[future.key] = keep(future.result())
                # Until then, its worker holds the result.
                future.release()
                progress.finish(futures[future])
        except (distributed.KilledWorker, CancelledError) as error:
            raise IsotokError(
                f"the Dask cluster gave up ({type(error).__name__}); repeat the run"
            ) from error
        except BaseException:
            with contextlib.suppress(Exception):
                client.cancel(list(futures))
            raise
        return [results[future.key] for future in futures]


class _Opaque:
    """Dask would search a task's tuples and lists for its own keys."""

    def __init__(self, task: Task) -> None:
        self.task = task


def _perform(work: Work[T], wrapped: _Opaque, version: str) -> T:
    if version != isotok.__version__:
        raise IsotokError(f"a worker has isotok {isotok.__version__}; all need {version}")
    return work(wrapped.task, lambda _: None)
