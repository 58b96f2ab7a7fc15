"""Plain text: a document per file, per line, or between separators."""

from collections.abc import Iterable, Iterator
from functools import partial

from isotok._corpus.job import Options
from isotok._corpus.problems import BadFile
from isotok._corpus.streams import BLOCK, count_newlines
from isotok._corpus.writer import Document, Writer


class _Trimmed:
    """A document without the newlines at its ends. If nothing else comes, it is no document."""

    def __init__(self, writer: Writer, line: int) -> None:
        options = writer.job.options
        self._writer, self._line, self._newlines = writer, line, 0
        self._trims_end = not options.raw
        self._trims_start = not options.raw and bool(options.delimiter)
        self._document: Document | None = None

    def extend(self, text: bytes) -> None:
        if self._trims_start and not self._document:
            rest = text.lstrip(b"\n")
            self._line, text = self._line + len(text) - len(rest), rest
        body = text.rstrip(b"\n") if self._trims_end else text
        if body:
            self._settle().extend(body)
        self._newlines += len(text) - len(body)

    def finish(self, *, is_end: bool = True) -> None:
        if not is_end:
            self._settle().finish(is_end=False)
        elif self._document:
            self._document.finish()

    def drop(self) -> None:
        if self._document:
            self._document.drop()

    def _settle(self) -> Document:
        """The newlines that were held back are inside the document after all."""
        self._document = self._document or Document(self._writer, self._line)
        for done in range(0, self._newlines, BLOCK):
            self._document.extend(b"\n" * min(BLOCK, self._newlines - done))
        self._newlines = 0
        return self._document


def read_text(blocks: Iterable[bytes], writer: Writer, *, ends_file: bool) -> None:
    options = writer.job.options
    delimiter = options.delimiter
    # An uncompressed file never fails halfway, so it needs no count of its lines here.
    counts_lines = bool(delimiter or writer.file.compression)
    document, line, held = _Trimmed(writer, 1), 1, b""
    try:
        for block in blocks:
            text = held + block
            *parts, last = text.split(delimiter) if delimiter else [text]
            if parts:
                document.extend(parts[0])
                document.finish()
                whole = parts[1:] if options.raw or options.lines else map(_trim, parts[1:])
                lines = partial(_lines, parts, line - held.count(b"\n"), options)
                writer.add(list(filter(None, whole)), lines)
            line += count_newlines(block) if counts_lines else 0
            if parts:
                document = _Trimmed(writer, line - last.count(b"\n"))
            # A delimiter may have begun.
            settled = max(len(last) - max(len(delimiter) - 1, 0), 0)
            document.extend(last[:settled])
            held = last[settled:]
    except BadFile as error:
        document.drop()
        writer.reject(line, str(error))
        return
    document.extend(held)
    document.finish(is_end=ends_file or bool(delimiter))


def _trim(text: bytes) -> bytes:
    return text.strip(b"\n")


def _lines(parts: list[bytes], line: int, options: Options) -> Iterator[int]:
    """The first line of each document among all parts but the first."""
    for index, part in enumerate(parts):
        text = part if options.raw else part.lstrip(b"\n")
        if index and text:
            yield line + len(part) - len(text)
        line += part.count(b"\n") + options.delimiter.count(b"\n")
