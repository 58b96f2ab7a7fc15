"""The output folder of a training."""

import os
from pathlib import Path

from isotok._api.save import save
from isotok._corpus.errors import printable
from isotok._corpus.reading.skipped import SKIPPED
from isotok._corpus.training.train import Trained
from isotok._errors import InputError
from isotok._files.scratch import Scratch, names_in


def check_folder(out: str, overwrite: bool) -> None:
    """Before the work, so that none is lost."""
    if not out:
        raise InputError("the output folder must not be empty")
    folder = Path(out).resolve()
    nearest = next(path for path in [folder, *folder.parents] if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"cannot write to {printable(out)}; choose another folder")
    names = {path.name for path in folder.glob("[!.]*")}
    # A save that was killed may hold the earlier tokenizer's files.
    names.update(*(names_in(scratch.pending()) for scratch in Scratch.all_in(folder)))
    if names - {"tokenizer.json", "tokenizer_config.json", "isotok.json", SKIPPED}:
        raise InputError(f"{printable(out)} holds other files; choose a new or empty folder")
    if names and not overwrite:
        raise InputError(
            f"{printable(out)} holds a tokenizer; choose another folder, or add --overwrite"
        )


def write_folder(out: str, trained: Trained) -> None:
    save(trained.tokenizer._pool, out, {SKIPPED: b"".join(trained.skipped) or None})
