"""Reads a vocabulary file from a path or a URL. Downloads are kept in PyTorch's cache folder."""

import contextlib
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

import isotok
from isotok._files.download import download, keep
from isotok.compat._torch import torch

Location = str | os.PathLike[str]

# One byte past the limit, so that `load` refuses the file instead of reading a part of it.
_MOST_BYTES = isotok.Limits().file_size + 1


@contextlib.contextmanager
def fetched(location: Location) -> Iterator[bytes]:
    """The file's bytes. A download is kept only if the block succeeds, so an error page is not."""
    if not (isinstance(location, str) and location.lower().startswith(("http://", "https://"))):
        yield _read(Path(location))
        return
    # Named after the whole URL: many models have a merges.txt.
    kept = Path(torch.hub.get_dir(), "isotok", hashlib.sha256(location.encode()).hexdigest())
    if kept.is_file():
        yield _read(kept)
        return
    content = download(location, _MOST_BYTES)
    yield content
    # The folder may be read-only.
    with contextlib.suppress(OSError):
        keep(content, kept)


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_MOST_BYTES)
