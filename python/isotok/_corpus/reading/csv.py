"""CSV and TSV: a document per row, in one column.

pyarrow's reader knows no line numbers, and lets a stray quote swallow the rows after it in silence.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from isotok._corpus.errors import MAX_RECORD_BYTES, BadFile, printable
from isotok._corpus.reading.csv_layout import Layout, find_layout, is_tsv
from isotok._corpus.reading.documents import Collector
from isotok._corpus.reading.lines import whole_lines
from isotok._corpus.reading.streams import BLOCK

_HEADER_WITHIN = 64 << 10
_RAW_CURE = "if quotes are just text in this file, add --raw"


def read_csv(blocks: Iterable[bytes], collector: Collector) -> None:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
    lines = (
        line.decode(errors="surrogateescape")
        for some in whole_lines(_with_newlines(blocks), collector)
        for line in some
    )
    first_lines = _first_lines(lines)
    if _is_blank(first_lines):
        if not _is_blank(lines):
            collector.reject(1, f"the first {_HEADER_WITHIN >> 10} KiB are blank; remove them")
        return None
    try:
        layout = find_layout(first_lines, collector.file.format, collector.source.options)
    except BadFile as error:
        return collector.reject(1, str(error))
    texts: list[bytes] = []
    numbers: list[int] = []
    size = 0
    for number, row in _rows(chain(first_lines, lines), layout, collector):
        texts.append(row[layout.column].encode(errors="surrogateescape"))
        numbers.append(number)
        size += len(texts[-1]) + 16
        if size >= BLOCK:
            collector.add(texts, numbers.copy)
            texts, numbers, size = [], [], 0
    return collector.add(texts, numbers.copy)


def _with_newlines(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Excel's "CSV (Macintosh)" ends its rows in a lone CR, as the first one shows."""
    is_mac = None
    for block in blocks:
        if is_mac is None:
            first_row = re.match(rb"[^\r\n]+\r(?!\n)", block)
            is_mac = bool(first_row and first_row[0].count(b'"') % 2 == 0)
        yield block.replace(b"\r", b"\n") if is_mac else block


def _first_lines(lines: Iterator[str]) -> list[str]:
    """Enough to find the header in."""
    first, size = [], 0
    for line in lines:
        first.append(line)
        if (size := size + len(line)) > _HEADER_WITHIN:
            break
    return first


def _is_blank(lines: Iterable[str]) -> bool:
    return not any(line.strip(" \t\r\n,;") for line in lines)


def _rows(
    lines: Iterable[str], layout: Layout, collector: Collector
) -> Iterator[tuple[int, list[str]]]:
    """Each good row below the header, with its first line."""
    options, row_lines = collector.source.options, []

    def recorded() -> Iterator[str]:
        for line in islice(lines, layout.lines_above, None):
            row_lines.append(line)
            yield line

    has_tabs = is_tsv(layout.delimiter, collector.file.format, options)
    reader = csv.reader(
        recorded(),
        delimiter=layout.delimiter,
        quoting=csv.QUOTE_NONE if has_tabs and options.raw else csv.QUOTE_MINIMAL,
        skipinitialspace=layout.has_spaces,
        strict=True,
    )
    while True:
        number = layout.lines_above + reader.line_num + 1
        row_lines.clear()
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            collector.reject(number, _unreadable(error, len(row_lines), has_tabs))
            continue
        # Quotes around nothing are an empty text, where bare delimiters are a blank row.
        is_blank = not any(map(str.strip, row))
        if is_blank and not (len(row) == layout.width and '"' in row_lines[0]):
            continue
        if has_tabs and len(row_lines) > 1 and _are_rows(row_lines, layout.width):
            collector.reject(
                number,
                f"a quote joins {len(row_lines)} lines that each look like a row; {_RAW_CURE}, "
                r"and if they are one row, --format csv --delimiter '\t'",
            )
        elif len(row) != layout.width:
            collector.reject(number, _wrong_width(row, len(row_lines), layout, has_tabs))
        else:
            yield number, row


def _are_rows(lines: list[str], width: int) -> bool:
    """In a single column every line looks like a row, so there the quotes are believed."""
    return width > 1 and all(line.count("\t") + 1 == width for line in lines if line.strip())


def _extent(line_count: int) -> str:
    return f" of {line_count} lines" if line_count > 1 else ""


def _wrong_width(row: list[str], line_count: int, layout: Layout, has_tabs: bool) -> str:
    cells = f"{len(row)} cell{'' if len(row) == 1 else 's'}"
    reason = f"this row{_extent(line_count)} has {cells}, and the first has {layout.width}"
    if layout.width == 1:
        return f"{reason}; if {layout.delimiter!r} is just text in this file, add --delimiter"
    return f"{reason}; {_RAW_CURE}" if has_tabs and line_count > 1 else reason


def _unreadable(error: csv.Error, line_count: int, has_tabs: bool) -> str:
    if "new-line" in str(error):
        return "a lone CR stands outside quotes; save the file with LF or CRLF"
    cure = _RAW_CURE if has_tabs else 'write a quote as ""'
    cause = f"does not end properly ({printable(error)})"
    return f"a quoted cell in this row{_extent(line_count)} {cause}; {cure}"
