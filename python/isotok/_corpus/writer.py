"""Encodes a task's documents into its shard, and notes those that it cannot."""

import json
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any

import numpy as np

from isotok._corpus.cutting import STRIDE, WINDOW, find_cut, too_long
from isotok._corpus.files import Draft
from isotok._corpus.job import File, Job
from isotok._corpus.problems import LONGEST, not_utf8, shown
from isotok._corpus.streams import BLOCK, LineCounter, count_newlines
from isotok._errors import InputError, IsotokError, LimitError
from isotok._runtime.instance import Instance
from isotok._runtime.protocol import ENCODE

# With fewer ids than this per document, one pass of NumPy beats a step of Python for each.
_SHORT_DOCUMENT = 128


class Writer:
    def __init__(self, job: Job, ids: Draft, ends: Draft, skips: Draft) -> None:
        self.job, self.pool, self.ids = job, job.tokenizer._pool, ids
        self._ends, self._skips, self._dtype = ends, skips, np.dtype(job.dtype)
        markers = [] if job.end_marker is None else [job.end_marker]
        self._marker = np.array(markers, self._dtype).tobytes()
        self.documents = self.skipped = 0

    @property
    def tokens(self) -> int:
        return self.ids.size // self._dtype.itemsize

    def begin(self, file: File, offset: int) -> None:
        """From here on, line 1 is the one at this offset of this file."""
        self.file, self._offset = file, offset

    def add(self, texts: list[bytes], lines: Callable[[], Iterable[int]]) -> None:
        """Whole documents. Their `lines` are worked out only if one may be bad."""
        if not texts:
            return
        if max(map(len, texts)) <= 4 * BLOCK:
            try:
                self.encode(texts, are_whole=True)
                return
            except (InputError, LimitError):
                pass
        for text, line in zip(texts, lines(), strict=True):
            document = Document(self, line)
            for start in range(0, len(text), BLOCK):
                document.extend(text[start : start + BLOCK])
            document.finish()

    def encode(self, texts: list[bytes], *, are_whole: bool) -> None:
        def job(instance: Instance) -> tuple[Any, Any]:
            instance.request(ENCODE, texts)
            ids, ends = (np.frombuffer(instance.part(index), "<u4") for index in (0, 1))
            return ids.astype(self._dtype), ends.astype("<i8")

        ids, ends = self.pool.run(job)
        if are_whole and self._marker:
            if len(ids) < _SHORT_DOCUMENT * len(texts) and len(texts) > 16:
                ids = np.insert(ids, ends, np.frombuffer(self._marker, self._dtype)[0])
            else:
                rows = [ids.data[start:end] for start, end in pairwise([0, *ends.tolist()])]
                ids = self._marker.join([*rows, b""])
            ends += np.arange(1, len(ends) + 1)
        if are_whole:
            self._ends.write(ends + self.tokens)
            self.documents += len(texts)
        self.ids.write(ids)

    def reject(self, line: int, reason: str, kind: type[IsotokError] = InputError) -> None:
        path, unit = self.file.path, "row" if self.file.format == "parquet" else "line"
        if not self.job.options.skip_bad:
            line += LineCounter(self.job.base).lines_before(path, self._offset)
            raise kind(f"{shown(path)}, {unit} {line}: {reason}") from None
        self._skips.write(json.dumps([self.file.number, self._offset, unit, line, reason]).encode())
        self._skips.write(b"\n")
        self.skipped += 1


class Document:
    """A text that arrives in parts. It is encoded up to each safe place, not held whole."""

    def __init__(self, writer: Writer, line: int) -> None:
        self._writer, self._line, self._waiting = writer, line, bytearray()
        self._search_from = BLOCK
        self._mark: tuple[int, Any] | None = None
        self._is_dropped = False

    def extend(self, text: bytes) -> None:
        if self._is_dropped:
            return
        pool, waiting = self._writer.pool, self._waiting
        waiting += text
        while len(waiting) >= self._search_from + WINDOW:
            at = self._search_from
            if cut := find_cut(pool, bytes(waiting[at : at + WINDOW])):
                self._mark = self._mark or self._writer.ids.mark()
                self._encode(at + cut[0], at + cut[1], is_end=False)
                self._search_from = BLOCK
            else:
                self._search_from += STRIDE
        if len(waiting) > LONGEST:
            self._reject(self._line, too_long(pool), LimitError)

    def finish(self, *, is_end: bool = True) -> None:
        """If this is not its end, the document goes on in a later shard."""
        if not self._is_dropped:
            self._encode(len(self._waiting), len(self._waiting), is_end)

    def drop(self) -> None:
        self._is_dropped = True
        self._waiting.clear()
        if self._mark:
            self._writer.ids.go_back(self._mark)
            self._mark = None

    def _encode(self, end: int, resume: int, is_end: bool) -> None:
        text = bytes(memoryview(self._waiting)[:end])
        del self._waiting[:end]
        # A record's own newlines are not its file's.
        has_lines = self._writer.file.format == "text"
        try:
            self._writer.encode([text], are_whole=is_end)
        except (InputError, LimitError) as error:
            line, reason = self._line, shown(error)
            try:
                text.decode(errors="surrogatepass")
            except UnicodeDecodeError as fault:
                line, reason = line + has_lines * text.count(b"\n", 0, fault.start), not_utf8(fault)
            self._reject(line, reason, type(error))
            return
        if has_lines and not is_end:
            self._line += count_newlines(text) + self._waiting.count(b"\n", 0, resume - end)
        del self._waiting[: resume - end]

    def _reject(self, line: int, reason: str, kind: type[IsotokError]) -> None:
        self.drop()
        self._writer.reject(line, reason, kind)
