"""Keeps a forked child from inheriting a lock that another thread holds.

A child has only the thread that forked, so nobody would release such a lock. isotok has no lock
that outlives a call, but Python and wasmtime take theirs on its behalf. So a fork waits until no
thread is at such a place, and `cached_property` does without a lock.
"""

# The hook that was registered last runs first. The hook of `logging` takes a lock that importing
# PyTorch needs, so it must run after the hook here has waited for that import.
import logging  # noqa: F401
import os
import sys
import threading
import time
from collections.abc import Callable
from types import FrameType
from typing import TYPE_CHECKING, Any

import wasmtime

# Python locks a module while it is imported, as NumPy is for the first batch. `tempfile` has a
# lock around its search for a folder.
_LOCKING_MODULES = {"importlib._bootstrap", "_frozen_importlib", "tempfile"}
# These change wasmtime's tables of code and types, which threads share, and release the GIL.
_LOCKING_FUNCTIONS = {
    function.__code__
    for function in (
        wasmtime.Module.__init__,
        wasmtime.Module.deserialize,
        wasmtime.Store.__init__,
        wasmtime.Store.close,
        wasmtime.Instance.__init__,
    )
}
# The other thread may in turn be waiting for the one that forks, and the parent must not hang.
_LONGEST_WAIT_SECONDS = 60


def _may_hold_lock(frame: FrameType | None) -> bool:
    """Whether isotok has called code that takes a lock. `frame` is a thread's innermost."""
    is_locking = False
    while frame:
        module = str(frame.f_globals.get("__name__"))
        if is_locking and module.partition(".")[0] == "isotok":
            return True
        is_locking = is_locking or module in _LOCKING_MODULES or frame.f_code in _LOCKING_FUNCTIONS
        frame = frame.f_back
    return False


def _wait_for_other_threads() -> None:
    """Looking at their stacks costs other calls nothing, and finds the imports of libraries too."""
    deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
    while time.monotonic() < deadline:
        frames = sys._current_frames()
        del frames[threading.get_ident()]
        if not any(map(_may_hold_lock, frames.values())):
            return
        time.sleep(0.001)


def guard_forks() -> None:
    if sys.platform != "win32":
        os.register_at_fork(before=_wait_for_other_threads)


if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property:
        """Before Python 3.12, the one in `functools` has a lock that all instances share.

        Here two threads may both compute the value, and then both get the first that was stored.
        """

        def __init__(self, compute: Callable[[Any], Any]) -> None:
            self._compute, self.__doc__ = compute, compute.__doc__

        def __set_name__(self, owner: type, name: str) -> None:
            self._name = name

        def __get__(self, instance: object, owner: type | None = None) -> Any:
            if instance is None:
                return self
            return vars(instance).setdefault(self._name, self._compute(instance))
