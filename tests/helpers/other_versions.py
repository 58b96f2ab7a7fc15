"""Runs a library in a process of its own, where the other tests need another version in theirs.
This file is both the client and that process."""

import atexit
import os
import pickle
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest


@cache
def _process(name, folder, start):
    if not folder.exists():
        pytest.skip(f"needs {name}, which .ci/run installs")
    path = os.pathsep.join([str(folder), str(Path(__file__).parents[1])])
    process = subprocess.Popen(
        [sys.executable, "-c", f"from {__name__} import _serve; _serve()"],
        env={**os.environ, "PYTHONPATH": path},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    atexit.register(process.communicate)
    pickle.dump(start, process.stdin)
    return process


def asker(name, folder, start):
    """A function that calls another in a process that imports from `folder` first, and returns the
    result or the error. `start` prepares that process, and returns how to reword an error."""

    def ask(function, *arguments, **options):
        process = _process(name, folder, start)
        pickle.dump((function, arguments, options), process.stdin)
        process.stdin.flush()
        return pickle.load(process.stdout)

    return ask


def _serve():
    requests, replies, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    reworded = pickle.load(requests)()
    while requests.peek():
        function, arguments, options = pickle.load(requests)
        try:
            reply = function(*arguments, **options)
        except Exception as error:
            reply = reworded(error)
        pickle.dump(reply, replies)
        replies.flush()
