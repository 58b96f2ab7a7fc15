"""Runs tasks in this process and in workers that it starts.

`multiprocessing` would either fork a process that may have threads, or import the user's script
again. These workers import only isotok, and end when their standard input closes.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable
from typing import Any

from isotok._corpus.reading.plan import Task
from isotok._corpus.running.progress import Progress
from isotok._corpus.running.work import Kept, T, Work
from isotok._errors import IsotokError

# Ctrl-C reaches the whole group, and is the parent's to handle.
_START = (
    "import sys; sys.path[:] = sys.argv[1:]; "
    "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    "from isotok._corpus.running.worker import serve; serve()"
)
# No task needs BLAS's threads, and Arrow's own allocator keeps 70 MB that it has done with.
LEAN_LIBRARIES = {"OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}


class _Stopped(Exception):
    """Another task has failed."""


def run_locally(
    work: Work[T], tasks: list[Task], keep: Callable[[T], Kept], progress: Progress, workers: int
) -> list[Kept]:
    waiting, results = deque(tasks), {}
    failures: list[BaseException] = []
    changed = threading.Condition()

    def take_tasks(run: Callable[[Task], Any]) -> None:
        while not failures:
            try:
                task = waiting.popleft()
            except IndexError:
                return
            result = run(task)
            progress.finish(task)
            with changed:
                # After an error in `keep`, it must not be called again.
                if not failures:
                    try:
                        results[task.number] = keep(result)
                    except BaseException as error:
                        failures.append(error)
                changed.notify()
            del result

    def run_here(task: Task) -> Any:
        def advance(size: int) -> None:
            if failures:
                raise _Stopped
            progress.advance(task, size)

        return work(task, advance)

    def drive(worker: _Worker) -> None:
        try:
            worker.ask(work, lambda _: None)
            take_tasks(lambda task: worker.ask(task, lambda size: progress.advance(task, size)))
        except BaseException as error:
            with changed:
                failures.append(error)
                changed.notify()

    with contextlib.ExitStack() as stack:
        for _ in range(min(workers, len(tasks)) - 1):
            worker = _Worker()
            thread = threading.Thread(target=drive, args=[worker], daemon=True)
            thread.start()
            stack.callback(worker.stop, thread)
        with contextlib.suppress(_Stopped):
            take_tasks(run_here)
        with changed:
            changed.wait_for(lambda: failures or len(results) == len(tasks))
            if len(results) < len(tasks):
                raise failures[0]
    return [results[task.number] for task in tasks]


class _Worker:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**LEAN_LIBRARIES, **os.environ},
        )

    def ask(self, request: Work[Any] | Task, advance: Callable[[int], None]) -> Any:
        kind, value = self._exchange(request)
        while kind == "read":
            advance(value)
            kind, value = self._exchange(None)
        if kind == "error":
            raise value
        return value

    def stop(self, driver: threading.Thread) -> None:
        self._process.kill()
        driver.join()
        with contextlib.suppress(OSError), self._process:
            pass

    def _exchange(self, request: Work[Any] | Task | None) -> Any:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        try:
            if request is not None:
                pickle.dump(request, requests)
                requests.flush()
            return pickle.load(replies)
        except (OSError, EOFError, pickle.UnpicklingError):
            self._process.kill()
            status = self._process.wait()
            how = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
            raise IsotokError(f"a worker {how}; repeat the run") from None
