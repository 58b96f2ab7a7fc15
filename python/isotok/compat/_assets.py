"""Reads a vocabulary file from a path or a URL. Downloads are kept in PyTorch's cache folder."""

import contextlib
import hashlib
import http.client
import os
import urllib.request
import uuid
from collections.abc import Iterator
from pathlib import Path

import torch

import isotok

Location = str | os.PathLike[str]

# One byte past the limit, so that `load` refuses the file instead of reading a part of it.
_MOST_BYTES = isotok.Limits().file_size + 1
_TIMEOUT_SECONDS = 60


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
    content = _download(location)
    yield content
    _keep(content, kept)


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_MOST_BYTES)


def _download(url: str) -> bytes:
    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            content: bytes = response.read(_MOST_BYTES)
            # A read with a size does not report a connection that closed early.
            if response.length and len(content) < _MOST_BYTES:
                raise OSError(f"the last {response.length} bytes did not arrive")
    except (OSError, http.client.HTTPException) as error:
        raise OSError(f"cannot download {url}: {error}") from error
    return content


def _keep(content: bytes, path: Path) -> None:
    # Other processes may be reading or writing the same file, and the folder may be read-only.
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{uuid.uuid4().hex}")
        partial.write_bytes(content)
        partial.replace(path)
