"""Python scripts and the `isotok` command, each in a process of its own."""

import os
import subprocess
import sys
import textwrap

COMMAND = [sys.executable, "-m", "isotok"]
ENV = {**os.environ, "COLUMNS": "40", "PYTHONUTF8": "1", "FORCE_COLOR": "", "TTY_COMPATIBLE": "0"}


def run_python(script, *arguments, **environment):
    """What a script prints in a process of its own."""
    command = [sys.executable, "-c", textwrap.dedent(script), *map(str, arguments)]
    env = {**os.environ, **environment}
    result = subprocess.run(command, env=env, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stderr
    return result.stdout


def run(*arguments, stdin=b""):
    return subprocess.run([*COMMAND, *arguments], input=stdin, capture_output=True, env=ENV)


def output(*arguments, stdin=b""):
    result = run(*arguments, stdin=stdin)
    assert (result.returncode, result.stderr) == (0, b"")
    return result.stdout.decode()
