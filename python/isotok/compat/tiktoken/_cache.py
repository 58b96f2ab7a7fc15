"""Downloads a file of ranks, and keeps it where tiktoken does."""

import hashlib
import os
import tempfile
from pathlib import Path

from isotok._errors import VocabularyError
from isotok._files.download import download, keep
from isotok._runtime import messages
from isotok._runtime.protocol import DEFAULT_FILE_SIZE


def fetch(url: str, sha256: str | None) -> bytes:
    cache_dir = os.environ.get("TIKTOKEN_CACHE_DIR", os.environ.get("DATA_GYM_CACHE_DIR"))
    folder = Path(tempfile.gettempdir(), "data-gym-cache") if cache_dir is None else cache_dir
    # An empty name turns the cache off.
    kept = Path(folder, hashlib.sha1(url.encode()).hexdigest()) if folder else None
    if kept and kept.is_file() and has_digest(content := kept.read_bytes(), sha256):
        return content
    content = download(url, DEFAULT_FILE_SIZE + 1)
    if not has_digest(content, sha256):
        raise VocabularyError(messages.wrong_digest(url, sha256))
    try:
        if kept:
            keep(content, kept)
    except OSError:
        # The default folder may belong to another user.
        if cache_dir is not None:
            raise
    return content


def has_digest(content: bytes, sha256: str | None) -> bool:
    return not sha256 or hashlib.sha256(content).hexdigest() == sha256
