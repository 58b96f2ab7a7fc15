"""Reads a folder that a save may be changing, or may have left unfinished."""

import contextlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from isotok._errors import VocabularyError
from isotok._files.names import ask
from isotok._files.offers import listing
from isotok._files.scratch import PAUSE_SECONDS, Scratch, names_in
from isotok._runtime import messages
from isotok._runtime.protocol import MOST_FOLDER_READS

T = TypeVar("T")


def read_whole(folder: Path, read: Callable[[], T]) -> T:
    """What `read` gives, or raises, while the tokenizer's files are those of one save."""
    for _ in range(MOST_FOLDER_READS):
        before = _stamps(folder)
        if _waited_for_save(folder):
            continue
        try:
            result = read()
        except Exception:
            if not _has_changed(folder, before):
                raise
        else:
            if not _has_changed(folder, before):
                return result
    raise VocabularyError(messages.keeps_changing(folder))


def _waited_for_save(folder: Path) -> bool:
    """Whether a save was moving files."""
    first_seen: dict[str, float] = {}
    for scratch in Scratch.all_in(folder):
        has_waited = False
        while True:
            # Asked first, since a save may finish and its process end at any time.
            is_abandoned, pending = scratch.is_abandoned(first_seen), scratch.pending()
            if not names_in(pending):
                break
            if is_abandoned:
                which = "new" if pending == scratch.new else "earlier"
                raise VocabularyError(messages.unfinished_save(folder, which, pending))
            time.sleep(PAUSE_SECONDS)
            has_waited = True
        # A scratch folder that is gone may live on under the name of a save that took it over.
        if has_waited or not scratch.path.exists():
            return True
    return False


def _stamps(folder: Path) -> set[tuple[str, int, int, int]]:
    stamps = set()
    for name, path in listing(folder).items():
        with contextlib.suppress(FileNotFoundError):
            status = path.stat()
            stamps.add((name, status.st_ino, status.st_size, status.st_ctime_ns))
    return stamps


def _has_changed(folder: Path, before: set[tuple[str, int, int, int]]) -> bool:
    """Other files, such as a training's log, may change all the time."""
    changed = [stamp[0] for stamp in before ^ _stamps(folder)]
    return bool(changed and ask(known=changed))
