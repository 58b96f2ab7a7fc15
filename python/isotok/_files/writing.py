"""Writes several files into a folder, so that a failure leaves it as it was."""

import errno
import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from isotok._runtime.protocol import ASIDE_SUFFIX


def _unused(path: Path) -> Path:
    while os.path.lexists(path):
        path = path.with_name(path.name + ASIDE_SUFFIX)
    return path


def _make_folder(folder: Path, undo: ExitStack) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent, undo)
        folder.mkdir()
        undo.callback(folder.rmdir)


def _move(source: Path, target: Path, undo: ExitStack) -> None:
    source.rename(target)
    undo.callback(target.rename, source)


def write_all(folder: Path, files: Mapping[str, bytes], aside: Sequence[str]) -> None:
    """Every file is on the disk before any is moved into place. Those in `aside` are renamed."""
    with ExitStack() as undo:
        _make_folder(folder, undo)
        scratch = Path(tempfile.mkdtemp(prefix=".saving-", dir=folder))
        undo.callback(shutil.rmtree, scratch)
        for place, content in enumerate(files.values()):
            with (scratch / f"new-{place}").open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        for name in aside:
            _move(folder / name, _unused(folder / name), undo)
        for place, name in enumerate(files):
            target = folder / name
            _make_folder(target.parent, undo)
            if target.is_dir():
                raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(target))
            if os.path.lexists(target):
                _move(target, scratch / f"old-{place}", undo)
            _move(scratch / f"new-{place}", target, undo)
        undo.pop_all()
    shutil.rmtree(scratch)
