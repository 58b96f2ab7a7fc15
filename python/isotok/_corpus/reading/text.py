"""Plain text: a document per file, per line, or between separators."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import filterfalse

from isotok._corpus.errors import BadFile
from isotok._corpus.reading.documents import Collector, LongDocument
from isotok._corpus.reading.options import ReadOptions
from isotok._corpus.reading.plan import Segment
from isotok._corpus.reading.streams import BLOCK, Advance, count_newlines, read_blocks
from isotok._errors import InputError, LimitError


class _Trimmed:
    """A document without the newlines at its ends. If it is blank, it is no document."""

    def __init__(self, collector: Collector, line: int, *, is_start: bool = True) -> None:
        options = collector.source.options
        self._collector, self._line, self._newlines = collector, line, 0
        self._is_start = is_start
        self._trims_end = not options.raw
        self._trims_start = not options.raw and bool(options.separator_bytes)
        self._document: LongDocument | None = None
        self._is_blank = self._trims_start

    def extend(self, text: bytes) -> None:
        if self._trims_start and not self._document:
            rest = text.lstrip(b"\n")
            self._line, text = self._line + len(text) - len(rest), rest
        body = text.rstrip(b"\n") if self._trims_end else text
        if body:
            self._is_blank = self._is_blank and body.isspace()
            self._settle().extend(body)
        self._newlines += len(text) - len(body)

    def finish(self, *, is_end: bool = True) -> None:
        if not is_end:
            self._settle().finish(is_end=False)
        elif self._is_blank:
            self.drop()
        elif self._document:
            self._document.finish()

    def drop(self) -> None:
        if self._document:
            self._document.drop()

    def _settle(self) -> LongDocument:
        """The newlines that were held back are inside the document after all."""
        self._document = self._document or LongDocument(
            self._collector, self._line, is_start=self._is_start
        )
        for done in range(0, self._newlines, BLOCK):
            self._document.extend(b"\n" * min(BLOCK, self._newlines - done))
        self._newlines = 0
        return self._document


def read_text(
    blocks: Iterable[bytes], collector: Collector, *, starts_file: bool, ends_file: bool
) -> None:
    options = collector.source.options
    separator = options.separator_bytes
    # An uncompressed file never fails halfway, so it needs no count of its lines here.
    counts_lines = bool(separator or collector.file.compression)
    document = _Trimmed(collector, 1, is_start=starts_file or bool(separator))
    line, held = 1, b""
    try:
        for block in blocks:
            text = held + block
            *parts, last = text.split(separator) if separator else [text]
            if parts:
                document.extend(parts[0])
                document.finish()
                lines = partial(_lines, parts, line - held.count(b"\n"), options)
                collector.add(_documents(parts[1:], options), lines)
            line += count_newlines(block) if counts_lines else 0
            if parts:
                document = _Trimmed(collector, line - last.count(b"\n"))
            # A separator may have begun.
            settled = max(len(last) - max(len(separator) - 1, 0), 0)
            document.extend(last[:settled])
            held = last[settled:]
    except BadFile as error:
        document.drop()
        collector.reject(line, str(error))
        return
    document.extend(held)
    document.finish(is_end=ends_file or bool(separator))


def read_small_files(segments: list[Segment], collector: Collector, advance: Advance) -> bool:
    """One request for them all. If one is bad, this writes nothing and returns False."""
    source, texts = collector.source, {}
    try:
        for file, start, stop in segments:
            with source.open(file) as stream:
                text = b"".join(
                    read_blocks(stream, file, (start, stop), source.options.raw, advance)
                )
            if text := text if source.options.raw else text.rstrip(b"\n"):
                texts[file.number] = text
        if texts:
            collector.sink.write([*texts.values()])
    except (BadFile, InputError, LimitError):
        return False
    collector.fruitful.update(texts)
    return True


def _documents(parts: list[bytes], options: ReadOptions) -> list[bytes]:
    texts = filter(None, parts)
    if options.raw:
        return list(texts)
    filled = filterfalse(bytes.isspace, texts)
    return list(filled) if options.lines else [text.strip(b"\n") for text in filled]


def _lines(parts: list[bytes], line: int, options: ReadOptions) -> Iterator[int]:
    """The first line of each document among all parts but the first."""
    for index, part in enumerate(parts):
        text = part if options.raw else part.lstrip(b"\n")
        if index and _documents([part], options):
            yield line + len(part) - len(text)
        line += part.count(b"\n") + options.separator_bytes.count(b"\n")
