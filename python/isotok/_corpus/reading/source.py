"""What every reader needs besides its file."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

from isotok._api.tokenizer import Tokenizer
from isotok._corpus.reading.options import ReadOptions


class File(NamedTuple):
    number: int
    path: str
    size: int
    modified: int
    format: str
    compression: str
    is_detected: bool = False
    """Whether the format comes from the contents, not from the name or an option."""
    is_named: bool = False
    """Whether the user asked for this very file, and no search found it."""


@dataclass(frozen=True)
class Source:
    options: ReadOptions
    tokenizer: Tokenizer
    """It says where a long text can be split."""
    base: Path
    """The folder that the files' paths are relative to."""

    def open(self, file: File) -> BinaryIO:
        # With many small files, `Path` and a buffer would cost as much as the tokenizing.
        return open(os.path.join(self.base, file.path), "rb", buffering=0)  # noqa: PTH118, PTH123
