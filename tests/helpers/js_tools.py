"""The bundlers and runtimes that tests/bundlers/install.sh installs."""

import os
import subprocess
from pathlib import Path

import pytest

from helpers.paths import ROOT

TOOLS = Path.home() / ".cache/isotok/js-tools"
# Each of these tools would otherwise call its makers.
QUIET = {
    "NEXT_TELEMETRY_DISABLED": "1",
    "DENO_NO_UPDATE_CHECK": "1",
    "DO_NOT_TRACK": "1",
    "NO_COLOR": "1",
}


def require_tools():
    installed, locked = TOOLS / "installed.json", ROOT / "tests/bundlers/tools/package-lock.json"
    if not installed.exists() or installed.read_bytes() != locked.read_bytes():
        pytest.skip("needs the users' tools: bash tests/bundlers/install.sh")


def users_tool(pattern):
    """A pattern, because a program's package is named after the platform."""
    return min(TOOLS.glob(f"node_modules/{pattern}"))


def run(*command, cwd, **variables):
    """What a program prints, and what it warns of."""
    result = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env={**os.environ, **QUIET, **variables},
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout, result.stderr
