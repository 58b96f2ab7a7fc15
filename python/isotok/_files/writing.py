"""Writes several files into a folder as one change, whatever stops it and whoever else saves."""

import contextlib
import errno
import os
import random
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from isotok._errors import IsotokError
from isotok._files.scratch import PAUSE_SECONDS, Scratch, move, remove_if_empty, unused
from isotok._runtime import messages
from isotok._runtime.protocol import ASIDE_SUFFIX

Files = Mapping[str, bytes | None]
"""By name. None removes a file."""


def write_all(folder: Path, files: Files, in_the_way: Callable[[], Sequence[str]] = list) -> None:
    """`in_the_way` names the files to move aside. It is asked once no other save can interfere."""
    save = _Save(folder)
    try:
        save.lock()
        save.stage(files)
        save.exchange(files, in_the_way())
    except FileNotFoundError as error:
        if save.has_lock and not save.scratch.path.exists():
            raise IsotokError(messages.save_taken_over(folder)) from error
        raise
    finally:
        # The clean-up is short, so a second Ctrl-C waits for it.
        interrupt = None
        while True:
            try:
                save.close()
                break
            except KeyboardInterrupt as error:
                interrupt = error
        if interrupt:
            raise interrupt


class _Save:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.scratch = Scratch.fresh(folder)
        self.has_lock = False
        # What `close` undoes. Each is noted before it is done, since Ctrl-C may come in between.
        self._made_folders = [path for path in (folder, *folder.parents) if not path.exists()]
        self._placed: list[tuple[Path, Path]] = []
        self._must_revoke = False

    def lock(self) -> None:
        """A save holds the folder if, after making its scratch folder, it finds no other one."""
        first_seen: dict[str, float] = {}
        while not self.has_lock:
            others = Scratch.all_in(self.folder)
            abandoned = next((other for other in others if other.is_abandoned(first_seen)), None)
            if abandoned:
                self._take_over(abandoned)
            elif others or not self._try_lock():
                time.sleep(PAUSE_SECONDS * random.SystemRandom().random())

    def _take_over(self, abandoned: Scratch) -> None:
        # Another save may be quicker.
        with contextlib.suppress(FileNotFoundError):
            abandoned.path.rename(self.scratch.path)
        self.scratch.settle()

    def _try_lock(self) -> bool:
        self.folder.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(FileExistsError):
            self.scratch.path.parent.mkdir()
        if self.scratch.path.parent.is_symlink():
            raise _os_error(errno.ENOTDIR, self.scratch.path.parent)
        try:
            self.scratch.path.mkdir()
        except FileNotFoundError:
            # A save that ended just now has removed the parent.
            return False
        self.has_lock = Scratch.all_in(self.folder) == [self.scratch]
        if not self.has_lock:
            self.scratch.settle()
        return self.has_lock

    def stage(self, files: Files) -> None:
        self.scratch.old.mkdir()
        self.scratch.new.mkdir()
        for name, content in files.items():
            target = self.folder / name
            if target.is_dir():
                raise _os_error(errno.EISDIR, target)
            if not target.parent.exists():
                self._made_folders.insert(0, target.parent)
            if content is not None:
                _write(self.scratch.new / name, content)

    def exchange(self, files: Files, aside: Sequence[str]) -> None:
        """All the old files leave before a new one comes, so the folder never holds both."""
        folder, scratch = self.folder, self.scratch
        replaced = [name for name in files if os.path.lexists(folder / name)]
        for name in [*aside, *replaced]:
            move(folder / name, scratch.old / name)
        self._must_revoke = True
        # No `mkdir` here: it would bring back a scratch folder that has been taken over.
        scratch.commit.write_bytes(b"".join(os.fsencode(name) + b"\0" for name in replaced))
        for name in (name for name, content in files.items() if content is not None):
            self._place(scratch.new / name, folder / name)
        for name in aside:
            self._place(scratch.old / name, unused(folder / (name + ASIDE_SUFFIX)))
        self._must_revoke, self._made_folders = False, []

    def _place(self, source: Path, target: Path) -> None:
        self._placed.append((source, target))
        move(source, target)

    def close(self) -> None:
        """Undoes an unfinished exchange, and unlocks. This can be cut short, and redone."""
        if self._must_revoke and self.scratch.commit.exists():
            for source, target in reversed(self._placed):
                if not os.path.lexists(source):
                    target.rename(source)
            self.scratch.commit.unlink()
        self.scratch.settle()
        for folder in self._made_folders:
            remove_if_empty(folder)


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _os_error(code: int, path: Path) -> OSError:
    return OSError(code, os.strerror(code), str(path))
