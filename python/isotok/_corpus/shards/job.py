"""What a worker is told, and what it answers."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from isotok._corpus.reading.source import Source
from isotok._corpus.shards.chat_settings import ChatSettings

# Goes up when a release makes other shards of the same inputs. See `resume.is_current`.
REVISION = 3


class TaskResult(NamedTuple):
    """A finished task."""

    number: int
    tokens: int
    documents: int
    skipped: int
    input_crc32: int
    sha256: str
    ends_sha256: str
    skipped_sha256: str
    revision: int = 1
    """`REVISION` of the release that did the task. The first release wrote none."""
    fruitless: Sequence[int] = ()
    """The numbers of the files of which no document ends in this task."""
    mask_sha256: str = ""
    """This and the later fields are for chats."""
    trained: int = 0
    unprinted: int = 0
    first_unprinted: Any = None

    def to_json(self) -> bytes:
        """Without chats it has no fields for them, so earlier releases can resume from it."""
        fields = self if self.mask_sha256 else self[: self._fields.index("mask_sha256")]
        return json.dumps(fields).encode()


@dataclass(frozen=True, kw_only=True)
class Job:
    source: Source
    start_marker: int | None
    end_marker: int | None
    chats: ChatSettings | None
    """None for a corpus of texts."""
    overwrite: bool
    out: Path
    scratch: Path
    """This run's own folder. The next run removes it, so a straggler can publish nothing."""

    @property
    def dtype(self) -> str:
        return "<u2" if self.source.tokenizer.vocab_size <= 1 << 16 else "<u4"
