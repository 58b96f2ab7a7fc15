"""Runs a job on many items, in threads that end with the call. So a fork leaves none behind."""

import contextlib
import os
from collections import deque
from collections.abc import Callable
from threading import Thread
from typing import TypeVar

T = TypeVar("T")
Item = TypeVar("Item")


def usable_cpus() -> int:
    usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    return len(usable) if usable else os.cpu_count() or 1


def in_threads(job: Callable[[Item], T], items: list[Item], threads: int) -> list[T]:
    """Each item's result, or the first item's error. The calling thread is one of the workers."""
    if threads < 2:
        return list(map(job, items))
    pending = deque(enumerate(items))
    results: dict[int, T] = {}
    errors: dict[int, Exception] = {}

    def work() -> None:
        with contextlib.suppress(IndexError):
            while not errors:
                place, item = pending.popleft()
                try:
                    results[place] = job(item)
                except Exception as error:
                    errors[place] = error

    others = [Thread(target=work, name="isotok") for _ in range(threads - 1)]
    try:
        for thread in others:
            thread.start()
        work()
    finally:
        pending.clear()
        for thread in filter(Thread.is_alive, others):
            thread.join()
    if errors:
        raise errors[min(errors)]
    return [results[place] for place in range(len(items))]
