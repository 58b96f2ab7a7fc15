"""What a worker is told, and what it answers."""

import hashlib
import json
import operator
import os
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

from isotok._api.tokenizer import Tokenizer
from isotok._errors import InputError

FORMATS = ("text", "jsonl", "parquet", "csv", "tsv")
_SMALLEST_SHARD_SIZE = 1024
_LONGEST_SEPARATOR = 256


@dataclass(frozen=True, kw_only=True)
class Options:
    """The choices that shape the output. The manifest records them."""

    format: str | None
    field: str
    lines: bool
    separator: str | None
    raw: bool
    skip_bad: bool
    shard_size: int

    def __post_init__(self) -> None:
        if not isinstance(self.field, str) or not isinstance(self.separator, str | None):
            raise TypeError("field and separator must be strings")
        if self.format not in (None, *FORMATS):
            raise InputError(f"format must be one of {', '.join(FORMATS)}, not {self.format!r}")
        if self.lines and self.separator is not None:
            raise InputError("choose one of lines and separator")
        if self.separator is not None and not 0 < len(self.delimiter) <= _LONGEST_SEPARATOR:
            raise InputError(f"a separator must have 1 to {_LONGEST_SEPARATOR} bytes")
        if b"\r" in self.delimiter and not self.raw:
            raise InputError("a separator's \\n also matches CRLF; to match \\r itself, add --raw")
        if self.shard_size < _SMALLEST_SHARD_SIZE:
            raise InputError(f"the shard size must be at least {_SMALLEST_SHARD_SIZE} bytes")

    @property
    def delimiter(self) -> bytes:
        """What stands between the documents of plain text. Empty if a file is one document."""
        return b"\n" if self.lines else (self.separator or "").encode(errors="surrogateescape")


class File(NamedTuple):
    number: int
    path: str
    size: int
    modified: int
    format: str
    compression: str


class Piece(NamedTuple):
    """A file's share in a task. The reader moves both ends forward to where it can divide."""

    file: File
    start: int
    stop: int


class Task(NamedTuple):
    number: int
    pieces: list[Piece]
    expected: tuple[int, str] | None = None
    """The checksums of its inputs and its shard, if a finished corpus is being checked."""

    @property
    def size(self) -> int:
        return sum(piece.stop - piece.start for piece in self.pieces)


class Receipt(NamedTuple):
    """A finished task."""

    number: int
    tokens: int
    documents: int
    skipped: int
    input_crc32: int
    sha256: str
    ends_sha256: str
    skipped_sha256: str


@dataclass(frozen=True, kw_only=True)
class Job:
    tokenizer: Tokenizer
    options: Options
    end_marker: int | None
    overwrite: bool
    version: str
    base: Path
    """The folder that the inputs' paths are relative to."""
    out: Path
    scratch: Path
    """This run's own folder. The next run removes it, so a straggler can publish nothing."""

    def open(self, file: File) -> BinaryIO:
        # With many small files, `Path` and a buffer would cost as much as the tokenizing.
        return open(os.path.join(self.base, file.path), "rb", buffering=0)  # noqa: PTH118, PTH123

    @property
    def dtype(self) -> str:
        return "<u2" if self.tokenizer.vocab_size <= 1 << 16 else "<u4"


def fingerprint(tokenizer: Tokenizer) -> str:
    """Covers the vocabulary's files and the options of `load`. Limits decide no id."""
    files, options, _ = tokenizer._pool.source
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    text = json.dumps([digests, options], sort_keys=True, default=operator.index)
    return hashlib.sha256(text.encode()).hexdigest()
