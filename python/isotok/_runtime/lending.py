"""Lends instances to threads, with no more of them than there are CPUs to run them.

Taking and returning are single list operations. So there is no lock for a fork to copy or for
Ctrl-C to leave held, and a child has just the instances that were idle.
"""

import contextlib
import os
import threading
import time
from collections import deque
from queue import Empty, SimpleQueue
from weakref import WeakSet

from isotok._runtime.instance import Instance
from isotok._runtime.threads import in_threads, usable_cpus

# A busy instance cannot be copied. So a request of this many bytes first leaves a copy for other
# threads, since it takes longer than the copying does.
_LONG_REQUEST = 1 << 20
# A thread that waits looks this often whether the instances that it waits for still exist.
_POLL_SECONDS = 0.02
# An instance may never come back: a traceback may hold it, or the call that a signal's handler has
# interrupted. So after this long, the first in line loads one if there is a CPU for it.
_PATIENCE_SECONDS = 1
# For each time that it waits this long, there may be one instance more than there are CPUs.
_SURPLUS_SECONDS = 10


class _Permit:
    """Each instance holds one. It stops counting when the instance is gone, however that went."""


class Lender:
    def _start_lending(self, first: Instance) -> None:
        self.idle, self._cpus, self._process = [first], usable_cpus(), 0
        self._notice_fork()

    def grow(self) -> Instance:
        """A new instance, from the files."""
        raise NotImplementedError

    def _copy(self, original: Instance) -> Instance:
        raise NotImplementedError

    def take(self, size: int = 0) -> Instance:
        """`size` is the bytes of the request, if that may be long."""
        try:
            instance = self.idle.pop()
        except IndexError:
            return self._wait()
        if size > _LONG_REQUEST and not self.idle and threading.active_count() > 1:
            return self._leave_copies(instance, 1)
        return instance

    def fill(self, count: int) -> None:
        """Have instances for `count` threads. A copy keeps its original's cache."""
        if 0 < len(self.idle) < count:
            self._release(self._leave_copies(self.take(), count - 1 - len(self.idle)))

    def _release(self, instance: Instance) -> None:
        self.idle.append(instance)
        if self._line:
            self._hand_over()

    def _permit(self, most: int) -> _Permit | None:
        """None if there would be more than `most` instances."""
        self._notice_fork()
        self._permits.add(permit := _Permit())
        return permit if len(self._permits) <= most else None

    def _leave_copies(self, original: Instance, count: int) -> Instance:
        """After an error `original` is lost, since a thread may still be reading it."""

        def copy(permit: _Permit) -> None:
            instance = self._copy(original)
            instance.permit = permit
            self._release(instance)

        if len(self._permits) < self._cpus:
            permits = [permit for _ in range(count) if (permit := self._permit(self._cpus))]
            in_threads(copy, permits, len(permits))
        return original

    def _wait(self) -> Instance:
        self._notice_fork()
        inbox: SimpleQueue[Instance] = SimpleQueue()
        line, first_since = self._line, time.monotonic()
        line.append(inbox)
        try:
            while True:
                self._hand_over()
                with contextlib.suppress(Empty):
                    instance = inbox.get(timeout=_POLL_SECONDS if self._permits else 0)
                    return self._leave_copies(instance, 1)
                if inbox not in list(line)[:1]:
                    first_since = time.monotonic()
                waited = time.monotonic() - first_since
                most = self._cpus + int(waited / _SURPLUS_SECONDS)
                if permit := self._permit(most if waited > _PATIENCE_SECONDS else 1):
                    break
        finally:
            with contextlib.suppress(ValueError):
                line.remove(inbox)
            if not inbox.empty():
                self._release(inbox.get())
        instance = self.grow()
        instance.permit = permit
        return instance

    def _hand_over(self) -> None:
        """The first in line gets an idle instance, or a busy thread would always take it again."""
        self._notice_fork()
        try:
            instance = self.idle.pop()
        except IndexError:
            return
        try:
            self._line.popleft().put(instance)
        except IndexError:
            self.idle.append(instance)

    def _notice_fork(self) -> None:
        """A child lacks the threads that were waiting, and those that had an instance."""
        if self._process != os.getpid():
            self._process = os.getpid()
            self._line: deque[SimpleQueue[Instance]] = deque()
            self._permits: WeakSet[object] = WeakSet()
            for instance in self.idle:
                instance.permit = _Permit()
                self._permits.add(instance.permit)
