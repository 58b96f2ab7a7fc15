"""The output folder: its names, its lock, and clearing it."""

import contextlib
import errno
import json
import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from isotok._corpus.errors import printable
from isotok._corpus.reading.inputs import LOCK
from isotok._corpus.reading.skipped import SKIPPED
from isotok._corpus.shards.atomic import AtomicFile
from isotok._errors import InputError

MANIFEST = "manifest.json"
OFFSETS = "offsets.npy"
SHARD = re.compile(r"shard-[0-9]+\.bin")
MASK = re.compile(r"shard-[0-9]+\.mask")
# The results of tasks, and all else that only an unfinished run needs.
_PARTIAL = ".isotok-partial"
_PLAN = "plan.json"
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP)
_open_locks: set[BinaryIO] = set()


def _close_inherited_locks() -> None:
    """A forked child shares each lock, and would keep the folder locked for as long as it lives."""
    while _open_locks:
        _open_locks.pop().close()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_close_inherited_locks)


def shard_name(number: int) -> str:
    return f"shard-{number:06}.bin"


def mask_name(number: int) -> str:
    return f"shard-{number:06}.mask"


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
    # Without a buffer, since that has a lock of its own for a child to inherit.
    with (out / LOCK).open("ab", buffering=0) as file, contextlib.ExitStack() as stack:
        _open_locks.add(file)
        stack.callback(_open_locks.discard, file)
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise InputError(f"another run is writing to {printable(out)}") from None
        except OSError as error:
            # Lustre, NFS and FUSE may have no locks. A second run then stops the first, by
            # removing its scratch folder.
            if error.errno not in _NO_LOCKS:
                raise
        yield


def read_plan(out: Path) -> dict[str, Any]:
    """That of an unfinished run, or an empty one."""
    try:
        return dict(json.loads((out / _PARTIAL / _PLAN).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def shard_paths(out: Path) -> list[Path]:
    """With the masks."""
    return [
        path for path in out.iterdir() if SHARD.fullmatch(path.name) or MASK.fullmatch(path.name)
    ]


def start_again(out: Path, scratch: Path, plan: dict[str, Any]) -> None:
    for path in [out / MANIFEST, out / OFFSETS, out / SKIPPED, *shard_paths(out)]:
        path.unlink(missing_ok=True)
    remove_partial(out)
    scratch.mkdir(parents=True)
    with AtomicFile(scratch) as file:
        file.write(json.dumps(plan).encode())
        file.publish(out / _PARTIAL / _PLAN)


def remove_scratches(out: Path) -> None:
    for scratch in (out / _PARTIAL).glob("run-*"):
        _remove(scratch)


def remove_partial(out: Path) -> None:
    for old in out.glob(f"{_PARTIAL}*"):
        _remove(old)


def _remove(folder: Path) -> None:
    # Renaming shuts out a straggler at once, even one whose open files keep the folder alive.
    old = folder.rename(folder.with_name(f"{folder.name[:20]}-{os.urandom(4).hex()}"))
    shutil.rmtree(old, ignore_errors=True)
