"""Takes what a format's reader finds to a sink: documents, long ones in parts, and bad records."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Protocol

from isotok._corpus.errors import MAX_RECORD_BYTES, not_utf8, printable
from isotok._corpus.reading.safe_boundary import (
    STRIDE,
    WINDOW,
    find_safe_boundary,
    no_boundary_message,
)
from isotok._corpus.reading.source import File, Source
from isotok._corpus.reading.streams import BLOCK, LineCounter, count_newlines
from isotok._errors import InputError, IsotokError, LimitError


class BadRecord(NamedTuple):
    file_number: int
    offset: int
    """The byte of the file at which line 1 starts."""
    unit: str
    line: int
    reason: str


class Sink(Protocol):
    """What a job does with one task's documents."""

    def write(self, texts: list[bytes], *, is_start: bool = True, is_end: bool = True) -> None:
        """Whole documents, or one part of a long document, split at safe boundaries.

        For a bad text, such as one that is not UTF-8, it must keep none of them and raise
        `InputError` or `LimitError`.
        """

    def checkpoint(self) -> object:
        """Called before a long document's first part, in case a later part is bad."""

    def rollback(self, checkpoint: Any) -> None:
        """Forgets all that was written since the checkpoint."""

    def skip(self, record: BadRecord) -> None:
        """Called only with `skip_bad`."""


class BaseCollector:
    """Knows which file is being read, and what becomes of a bad record in it."""

    def __init__(self, source: Source, skip: Callable[[BadRecord], None]) -> None:
        self.source, self._skip = source, skip
        self.fruitful: set[int] = set()
        """The numbers of the files in which a document has ended."""

    def begin(self, file: File, offset: int) -> None:
        """From here on, line 1 is the one at this offset of this file."""
        self.file, self._offset = file, offset

    def record(self, line: int, reason: str) -> BadRecord:
        unit = "row" if self.file.format == "parquet" else "line"
        return BadRecord(self.file.number, self._offset, unit, line, reason)

    def reject(self, line: int, reason: str, kind: type[IsotokError] = InputError) -> None:
        options, path, record = self.source.options, self.file.path, self.record(line, reason)
        if not options.skip_bad:
            if self.file.is_detected and not options.chat:
                reason += f". It looks like {self.file.format}; if it is prose, add --format text"
            line += LineCounter(self.source.base).lines_before(path, self._offset)
            raise kind(f"{printable(path)}, {record.unit} {line}: {reason}") from None
        self._skip(record)


class Collector(BaseCollector):
    def __init__(self, source: Source, sink: Sink) -> None:
        super().__init__(source, sink.skip)
        self.sink = sink

    def add(self, texts: list[bytes], lines: Callable[[], Iterable[int]]) -> None:
        """Whole documents. Their `lines` are worked out only if one may be bad."""
        if not texts:
            return
        if max(map(len, texts)) <= 4 * BLOCK:
            try:
                self.sink.write(texts)
                self.fruitful.add(self.file.number)
                return
            except (InputError, LimitError):
                pass
        for text, line in zip(texts, lines(), strict=True):
            document = LongDocument(self, line)
            for start in range(0, len(text), BLOCK):
                document.extend(text[start : start + BLOCK])
            document.finish()


class LongDocument:
    """A text that arrives in parts. It is written up to each safe boundary, not held whole."""

    def __init__(self, collector: Collector, line: int, *, is_start: bool = True) -> None:
        """If this is not its start, the document began in an earlier task."""
        self._is_start = is_start
        self._collector, self._line, self._waiting = collector, line, bytearray()
        self._search_from = BLOCK
        self._checkpoint: object = None
        self._is_dropped = False

    def extend(self, text: bytes) -> None:
        if self._is_dropped:
            return
        pool, waiting = self._collector.source.tokenizer._pool, self._waiting
        waiting += text
        while len(waiting) >= self._search_from + WINDOW:
            at = self._search_from
            if boundary := find_safe_boundary(pool, bytes(waiting[at : at + WINDOW])):
                if self._checkpoint is None:
                    self._checkpoint = self._collector.sink.checkpoint()
                self._write(at + boundary[0], at + boundary[1], is_end=False)
                self._search_from = BLOCK
            else:
                self._search_from += STRIDE
        if len(waiting) > MAX_RECORD_BYTES:
            self._reject(self._line, no_boundary_message(pool), LimitError)

    def finish(self, *, is_end: bool = True) -> None:
        """If this is not its end, the document goes on in a later task."""
        if not self._is_dropped:
            self._write(len(self._waiting), len(self._waiting), is_end)

    def drop(self) -> None:
        self._is_dropped = True
        self._waiting.clear()
        if self._checkpoint is not None:
            self._collector.sink.rollback(self._checkpoint)
            self._checkpoint = None

    def _write(self, end: int, resume: int, is_end: bool) -> None:
        text = bytes(memoryview(self._waiting)[:end])
        del self._waiting[:end]
        # A record's own newlines are not its file's.
        has_lines = self._collector.file.format == "text"
        try:
            self._collector.sink.write([text], is_start=self._is_start, is_end=is_end)
        except (InputError, LimitError) as error:
            line, reason = self._line, printable(error)
            try:
                text.decode(errors="surrogatepass")
            except UnicodeDecodeError as fault:
                line, reason = line + has_lines * text.count(b"\n", 0, fault.start), not_utf8(fault)
            self._reject(line, reason, type(error))
            return
        self._is_start = False
        if is_end:
            self._collector.fruitful.add(self._collector.file.number)
        if has_lines and not is_end:
            self._line += count_newlines(text) + self._waiting.count(b"\n", 0, resume - end)
        del self._waiting[: resume - end]

    def _reject(self, line: int, reason: str, kind: type[IsotokError]) -> None:
        self.drop()
        self._collector.reject(line, reason, kind)
