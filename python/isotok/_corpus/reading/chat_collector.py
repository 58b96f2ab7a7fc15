"""Takes rows of chats to a sink in batches, and reports the bad ones in the order of the file."""

from typing import Any, NamedTuple, Protocol

from isotok._api.training_chats import Encoded
from isotok._corpus.errors import printable
from isotok._corpus.reading.documents import BadRecord, BaseCollector
from isotok._corpus.reading.source import Source
from isotok._errors import InputError, IsotokError, LimitError

# The modules hold a whole batch, a few times over.
_BATCH_CHATS = 64
_BATCH_BYTES = 1 << 20


class ChatSink(Protocol):
    """What a job does with one task's chats."""

    def write(self, rows: list[bytes]) -> list[Encoded]:
        """Keeps the good ones among rows of JSON. If it raises `LimitError`, it has kept none."""

    def skip(self, record: BadRecord) -> None:
        """Called only with `skip_bad`."""


class Unprinted(NamedTuple):
    """The messages whose text the template left out."""

    messages: int = 0
    first: Any = None
    """The place of the first chat that has one, as a `BadRecord` without a reason."""


class ChatCollector(BaseCollector):
    def __init__(self, source: Source, sink: ChatSink) -> None:
        super().__init__(source, sink.skip)
        self._sink = sink
        self._waiting: list[tuple[int, bytes]] = []
        self._waiting_bytes = 0
        self.unprinted = Unprinted()

    def add(self, line: int, row: bytes) -> None:
        if len(self._waiting) == _BATCH_CHATS or self._waiting_bytes + len(row) > _BATCH_BYTES:
            self.flush()
        self._waiting.append((line, row))
        self._waiting_bytes += len(row)

    def reject(self, line: int, reason: str, kind: type[IsotokError] = InputError) -> None:
        # A chat that is still waiting may be bad too, and has an earlier line.
        self.flush()
        super().reject(line, reason, kind)

    def flush(self) -> None:
        """Must be called at the end of each segment."""
        batch, self._waiting, self._waiting_bytes = self._waiting, [], 0
        if batch:
            self._write(batch)

    def _write(self, batch: list[tuple[int, bytes]]) -> None:
        try:
            chats = self._sink.write([row for _, row in batch])
        except LimitError as error:
            # A module that runs out of memory cannot say at which chat.
            if len(batch) == 1:
                self.reject(batch[0][0], printable(error), LimitError)
            else:
                for alone in batch:
                    self._write([alone])
            return
        for (line, _), chat in zip(batch, chats, strict=True):
            if chat.cause:
                self.reject(line, printable(chat.cause))
                continue
            self.fruitful.add(self.file.number)
            if chat.unprinted:
                count, first = self.unprinted
                self.unprinted = Unprinted(count + chat.unprinted, first or self.record(line, ""))
