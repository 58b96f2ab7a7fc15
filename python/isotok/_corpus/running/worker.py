"""A worker process: reads the function to run and then tasks, and answers each."""

import os
import pickle
import queue
import sys
import threading
from typing import Any

_REPORTED_BYTES = 4 << 20


def serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    # Whatever a library prints must not mix with the replies.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    unreported = 0

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            # The parent is gone, so stop even in the middle of a task.
            os._exit(1)

    def reply(kind: str, value: object) -> None:
        try:
            replies.write(pickle.dumps((kind, value)))
            replies.flush()
        except OSError:
            os._exit(1)

    def advance(size: int) -> None:
        nonlocal unreported
        unreported += size
        if unreported >= _REPORTED_BYTES:
            reply("read", unreported)
            unreported = 0

    threading.Thread(target=listen, daemon=True).start()
    work = requests.get()
    reply("done", None)
    while True:
        unreported = 0
        try:
            reply("done", work(requests.get(), advance))
        except Exception as error:
            reply("error", error)
