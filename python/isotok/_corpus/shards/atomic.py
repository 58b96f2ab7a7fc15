"""Files that appear whole or not at all."""

import contextlib
import hashlib
import os
from functools import partial
from pathlib import Path
from typing import Any


class AtomicFile:
    """Written in `scratch`, hashed on the way, and moved into place by `publish`."""

    def __init__(self, scratch: Path) -> None:
        self._path = scratch / os.urandom(8).hex()
        self._file = self._path.open("xb")
        self._hash = hashlib.sha256()
        self.size = 0

    def __enter__(self) -> "AtomicFile":
        return self

    def __exit__(self, *_: object) -> None:
        # On a full disk, closing fails once more.
        with contextlib.suppress(OSError):
            self._file.close()
        self._path.unlink(missing_ok=True)

    @property
    def sha256(self) -> str:
        return self._hash.hexdigest()

    def write(self, data: Any) -> None:
        self.size += self._file.write(data)
        self._hash.update(data)

    def checkpoint(self) -> tuple[int, Any]:
        return self.size, self._hash.copy()

    def rollback(self, checkpoint: tuple[int, Any]) -> None:
        self.size, self._hash = checkpoint
        self._file.seek(self.size)
        self._file.truncate()

    def publish(self, path: Path, *, sync: bool = True) -> str:
        """Returns the SHA-256. A file that is checked before each use needs no `sync`."""
        self._file.flush()
        if sync:
            os.fsync(self._file.fileno())
        self._file.close()
        self._path.replace(path)
        return self.sha256


def is_intact(path: Path, sha256: str) -> bool:
    digest = hashlib.sha256()
    with contextlib.suppress(FileNotFoundError), path.open("rb") as file:
        for block in iter(partial(file.read, 1 << 18), b""):
            digest.update(block)
    return digest.hexdigest() == sha256


def sync_folder(folder: Path) -> None:
    # Windows and some network file systems cannot.
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
