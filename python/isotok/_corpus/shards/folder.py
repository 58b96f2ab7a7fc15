"""The output folder: its names, its lock, and whose run it holds."""

import contextlib
import json
import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from isotok._corpus.errors import printable
from isotok._corpus.reading.inputs import LOCK
from isotok._corpus.shards.atomic import AtomicFile
from isotok._errors import InputError

MANIFEST = "manifest.json"
OFFSETS = "offsets.npy"
SKIPPED = "skipped.jsonl"
SHARD = re.compile(r"shard-[0-9]+\.bin")
# The results of tasks, and all else that only an unfinished run needs.
_PARTIAL = ".isotok-partial"
_PLAN = "plan.json"


def shard_name(number: int) -> str:
    return f"shard-{number:06}.bin"


def partial_path(out: Path, number: int, kind: str) -> Path:
    return out / _PARTIAL / f"{number}.{kind}"


def new_scratch(out: Path) -> Path:
    return out / _PARTIAL / f"run-{os.urandom(8).hex()}"


@contextlib.contextmanager
def locked(out: Path) -> Iterator[None]:
    """The system lifts the lock when its holder dies. The file stays, and marks the folder."""
    out.mkdir(parents=True, exist_ok=True)
    names = [path.name for path in out.iterdir()]
    others = [name for name in names if not name.startswith(".") and name != "lost+found"]
    # A copy of a corpus may lack the hidden files.
    if others and LOCK not in names and not {MANIFEST, OFFSETS} <= set(names):
        raise InputError(f"{printable(out)} holds other files; choose a new or empty folder")
    with (out / LOCK).open("ab") as file:
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise InputError(f"another run is writing to {printable(out)}") from None
        yield


def prepare(out: Path, scratch: Path, plan: dict[str, Any], overwrite: bool) -> None:
    """Keeps the work of an unfinished run with the same plan, and clears any other if allowed."""
    for earlier_scratch in (out / _PARTIAL).glob("run-*"):
        _remove(earlier_scratch)
    try:
        earlier = json.loads((out / _PARTIAL / _PLAN).read_bytes())
    except (FileNotFoundError, ValueError):
        earlier = {}
    if earlier == plan and not (out / MANIFEST).exists():
        scratch.mkdir()
        return
    shards = [path for path in out.iterdir() if SHARD.fullmatch(path.name)]
    if shards and not overwrite:
        raise other_run(out, earlier, plan)
    for path in [out / MANIFEST, out / OFFSETS, out / SKIPPED, *shards]:
        path.unlink(missing_ok=True)
    remove_partial(out)
    scratch.mkdir(parents=True)
    with AtomicFile(scratch) as file:
        file.write(json.dumps(plan).encode())
        file.publish(out / _PARTIAL / _PLAN)


def remove_partial(out: Path) -> None:
    for doomed in out.glob(f"{_PARTIAL}*"):
        _remove(doomed)


def _remove(folder: Path) -> None:
    # Renaming shuts out a straggler at once, even one whose open files keep the folder alive.
    doomed = folder.rename(folder.with_name(f"{folder.name[:20]}-{os.urandom(4).hex()}"))
    shutil.rmtree(doomed, ignore_errors=True)


def other_run(out: Path, earlier: dict[str, Any], wanted: dict[str, Any]) -> InputError:
    return InputError(
        f"{printable(out)} holds another run ({printable(_difference(earlier, wanted))}); "
        "choose another folder, or add --overwrite"
    )


def _difference(earlier: dict[str, Any], wanted: dict[str, Any]) -> str:
    if not earlier:
        return "its shards have no manifest"
    for part in ("inputs", "options"):
        before, now = earlier.get(part, {}), wanted[part]
        for name in [*now, *before]:
            if part == "inputs" and before.get(name) != now.get(name):
                verb = "is new" if name not in before else "changed" if name in now else "is gone"
                return f"the input {name} {verb}"
            if before.get(name) != now.get(name):
                return f"its option {name} was {json.dumps(before.get(name))}"
    part = next(part for part in wanted if earlier.get(part) != wanted[part])
    reasons = {
        "tokenizer": "it had another tokenizer",
        "end_marker": "it had another end marker",
        "isotok": "another release of isotok began it",
    }
    return reasons.get(part, "its inputs were in another order, or divided in another way")
