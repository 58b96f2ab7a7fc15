"""Downloads a file, and keeps it in a cache folder that other processes may share."""

import http.client
import urllib.request
import uuid
from pathlib import Path

_TIMEOUT_SECONDS = 60


def download(url: str, most: int) -> bytes:
    """The file, or its first `most` bytes."""
    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            content: bytes = response.read(most)
            # A read with a size does not report a connection that closed early.
            if response.length and len(content) < most:
                raise OSError(f"the last {response.length} bytes did not arrive")
    except (OSError, http.client.HTTPException) as error:
        raise OSError(f"cannot download {url}: {error}") from error
    return content


def keep(content: bytes, path: Path) -> None:
    """Readers of `path` see all of the file or none."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{uuid.uuid4().hex}")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
