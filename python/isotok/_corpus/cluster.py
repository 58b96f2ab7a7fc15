"""Runs tasks on `dask.distributed`, which repeats those of a worker that dies."""

import contextlib
import pickle
from concurrent.futures import CancelledError
from typing import Any

from isotok._corpus.job import Job, Task
from isotok._corpus.problems import require, shown
from isotok._corpus.progress import Progress
from isotok._errors import IsotokError


def run_on_dask(job: Job, tasks: list[Task], progress: Progress, scheduler: Any) -> list[Any]:
    distributed = require("distributed", "--dask", "dask")
    with contextlib.ExitStack() as stack:
        client = scheduler
        if isinstance(scheduler, str):
            try:
                client = stack.enter_context(distributed.Client(scheduler, set_as_default=False))
            except (OSError, ValueError) as error:
                raise IsotokError(f"cannot reach a Dask scheduler: {shown(error)}") from error
        # Data that was scattered would die with its worker. A task's result is made again.
        shared = client.submit(pickle.loads, pickle.dumps(job), pure=False)
        futures = {
            client.submit(_perform, shared, _Opaque(task), pure=False): task for task in tasks
        }
        results = {}
        try:
            for future in distributed.as_completed(futures, loop=client.loop):
                results[future.key] = future.result()
                progress.finish(futures[future])
        except (distributed.KilledWorker, CancelledError) as error:
            raise IsotokError(
                f"the Dask cluster gave up ({type(error).__name__}); repeat the run to resume it"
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


def _perform(job: Job, wrapped: _Opaque) -> Any:
    from isotok._corpus.task import perform

    return perform(job, wrapped.task, lambda _: None)
