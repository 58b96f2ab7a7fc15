"""Saving a tokenizer. The module makes the files, and says which of a folder's are in their way."""

import contextlib
import json
import os
from pathlib import Path

from isotok._files.names import ask
from isotok._files.offers import listing
from isotok._files.writing import Files, write_all
from isotok._runtime import messages
from isotok._runtime.instance import Instance
from isotok._runtime.pool import Pool, Source
from isotok._runtime.protocol import CLASS_FILES, SAVE


def _existing(folder: Path, source: Source) -> Source:
    """The folder's files that tell whether it is the model's own."""
    files = {}
    for name in {*CLASS_FILES, *source.files} & set(listing(folder) if folder.is_dir() else ()):
        # Another save may have taken the file away since.
        with contextlib.suppress(OSError), (folder / name).open("rb") as file:
            files[name] = file.read(source.limits["file_size"])
    return Source(files, {}, {})


def saved_files(pool: Pool, folder: Path) -> dict[str, bytes]:
    def job(instance: Instance) -> list[bytes]:
        instance.request(SAVE, pool.source.parts() + _existing(folder, pool.source).parts())
        return instance.items()

    names, *contents = pool.run(job)
    return dict(zip(json.loads(names), contents, strict=True))


def save(pool: Pool, folder: str | os.PathLike[str], others: Files | None = None) -> None:
    """`others` are files that belong to the same change, such as a training's report."""
    if not isinstance(folder, (str, os.PathLike)) or not folder:
        raise TypeError(messages.not_a_path("folder"))
    path = Path(folder)
    files = saved_files(pool, path)

    def in_the_way() -> list[str]:
        return ask(in_the_way={"existing": list(listing(path)), "written": list(files)})

    write_all(path, {**files, **(others or {})}, in_the_way)
