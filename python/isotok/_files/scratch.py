"""A save's scratch folder, which is both its lock and its journal. docs/saving.md has the layout.

js/src/files/scratch.js follows the same steps, so either host waits for the other and finishes its
work. Each of a save's moves starts or ends in its scratch folder. So whoever renames that folder
has stopped the save for good, even if it was wrong to think that the save's process had ended.
"""

import contextlib
import hashlib
import itertools
import os
import platform
import re
import shutil
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from isotok._runtime.protocol import ASIDE_SUFFIX, LONGEST_SAVE_SECONDS, SAVES_FOLDER, SCRATCH_NAME

PAUSE_SECONDS = 0.02


@dataclass(frozen=True)
class Scratch:
    folder: Path
    """The one that is saved to."""
    name: str

    @classmethod
    def fresh(cls, folder: Path) -> "Scratch":
        """A name for this process. Nothing is made yet."""
        return cls(folder, f"{_machine()}-{os.getpid()}-{os.urandom(8).hex()}")

    @classmethod
    def all_in(cls, folder: Path) -> list["Scratch"]:
        return [
            cls(folder, entry.name)
            for entry in _entries(folder / SAVES_FOLDER)
            if re.match(SCRATCH_NAME, entry.name) and entry.is_dir(follow_symlinks=False)
        ]

    @property
    def path(self) -> Path:
        return self.folder / SAVES_FOLDER / self.name

    @property
    def old(self) -> Path:
        return self.path / "old"

    @property
    def new(self) -> Path:
        return self.path / "new"

    @property
    def commit(self) -> Path:
        """Exists once all the old files are out. It names those that are not to be kept."""
        return self.path / "commit"

    def pending(self) -> Path:
        """The folder is whole when the files in this one have been moved into it."""
        return self.new if self.commit.is_file() else self.old

    def is_abandoned(self, first_seen: dict[str, float]) -> bool:
        """`first_seen` is kept by the one who waits, since two machines' clocks may differ."""
        now = time.monotonic()
        if now - first_seen.setdefault(self.name, now) > LONGEST_SAVE_SECONDS:
            return True
        machine, process, _ = self.name.split("-")
        return machine == _machine() and _has_ended(int(process))

    def settle(self) -> None:
        """Undoes the save, or finishes it if it is committed. This can be cut short, and redone."""
        pending = self.pending()
        for name in names_in(pending):
            move(pending / name, unused(self.folder / name))
        if kept := names_in(self.old):
            dropped = self.commit.read_bytes().split(b"\0")
            for name in kept:
                if os.fsencode(name) not in dropped:
                    move(self.old / name, unused(self.folder / (name + ASIDE_SUFFIX)))
        # Without the commit, any old files that are left would count as pending.
        for path in (self.old, self.path):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
        remove_if_empty(self.path.parent)


def names_in(part: Path) -> list[str]:
    """The files in `old` or `new`. Only chat templates lie deeper.

    The folder may be a stranger's, so links are not followed, and nothing else is moved into a
    subfolder, which might be a link too.
    """
    names = []
    for entry in _entries(part):
        if entry.is_dir(follow_symlinks=False):
            inner = [file.name for file in _entries(Path(entry))]
            names += [f"{entry.name}/{name}" for name in inner if name.endswith(".jinja")]
        else:
            names.append(entry.name)
    return sorted(names)


def move(source: Path, target: Path) -> None:
    target.parent.mkdir(exist_ok=True)
    source.rename(target)


def unused(path: Path) -> Path:
    """The first free one of NAME, NAME.old, NAME.old.2, NAME.old.3 and so on."""
    numbered = (f"{path}{ASIDE_SUFFIX}.{number}" for number in itertools.count(2))
    names = itertools.chain([str(path), f"{path}{ASIDE_SUFFIX}"], numbered)
    return Path(next(itertools.filterfalse(os.path.lexists, names)))


def remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return [] if folder.is_symlink() else list(entries)
    except (FileNotFoundError, NotADirectoryError):
        return []


def _machine() -> str:
    return hashlib.sha256(os.fsencode(platform.node())).hexdigest()[:8]


def _has_ended(process: int) -> bool:
    # On Windows, signal 0 is Ctrl-C.
    if sys.platform != "win32":
        try:
            os.kill(process, 0)
        except OSError as error:
            return isinstance(error, ProcessLookupError)
    return False
