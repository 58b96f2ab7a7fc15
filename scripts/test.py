"""Set up .venv and node_modules, and run the tests: python3 scripts/test.py [pytest's arguments]

Needs only Python 3.10 or later. A test that needs more skips, and says why. `--all` adds the tests
that are slow or that download, and fetches the files of tests/helpers/outside.json.
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")


def run_module(*arguments: str) -> None:
    """Run a module of .venv, and stop with its status if it fails."""
    environment = {"UV_SYSTEM_CERTS": "1", **os.environ, "VIRTUAL_ENV": str(VENV)}
    command = [str(PROGRAMS / "python"), "-m", *arguments]
    if status := subprocess.call(command, cwd=ROOT, env=environment):
        sys.exit(status)


def install_node_tools() -> None:
    # npm writes this file last, so an interrupted install has none.
    installed = ROOT / "node_modules/.package-lock.json"
    locked_at = (ROOT / "package-lock.json").stat().st_mtime
    npm = shutil.which("npm")
    if not npm or (installed.exists() and installed.stat().st_mtime >= locked_at):
        return
    if status := subprocess.call([npm, "ci", "--no-audit", "--no-fund"], cwd=ROOT):
        sys.exit(status)


def main() -> None:
    if not any(PROGRAMS.glob("pip*")):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    if not any(PROGRAMS.glob("uv*")):
        # uv reads dependency groups, which the pip of Python 3.10 cannot.
        run_module("pip", "install", "--quiet", "uv")
    run_module("uv", "pip", "install", "--quiet", "--editable", ".", "--group", "test")
    install_node_tools()
    run_module("pytest", "--numprocesses=2", "--dist=worksteal", *sys.argv[1:])


if __name__ == "__main__":
    main()
