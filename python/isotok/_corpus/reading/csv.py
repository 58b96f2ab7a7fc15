"""CSV and TSV: a document per row, in one column.

pyarrow's reader knows no line numbers, and lets a stray quote swallow the rows after it in silence.
"""

import csv
from collections.abc import Iterable, Iterator

from isotok._corpus.errors import MAX_RECORD_BYTES, listed, printable
from isotok._corpus.reading.documents import Collector
from isotok._corpus.reading.lines import whole_lines
from isotok._corpus.reading.streams import BLOCK


def read_csv(blocks: Iterable[bytes], collector: Collector) -> None:
    field = collector.source.options.field
    has_header = not (field.isascii() and field.isdigit())
    column = width = size = 0
    texts: list[bytes] = []
    numbers: list[int] = []
    for number, row in _rows(blocks, collector):
        if not width:
            width = len(row)
            names = [name.strip() for name in row]
            if not has_header:
                names = [str(place + 1) for place in range(width)]
            if names.count(field) != 1:
                return collector.reject(number, _no_column(field, names, collector.file.format))
            column = names.index(field)
            if has_header:
                continue
        if len(row) != width:
            collector.reject(number, f"this row has {len(row)} cells, and the first has {width}")
            continue
        texts.append(row[column].encode(errors="surrogateescape"))
        numbers.append(number)
        size += len(texts[-1]) + 16
        if size >= BLOCK:
            collector.add(texts, numbers.copy)
            texts, numbers, size = [], [], 0
    return collector.add(texts, numbers.copy)


def _rows(blocks: Iterable[bytes], collector: Collector) -> Iterator[tuple[int, list[str]]]:
    """Each row that holds anything, with its first line."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
    is_tsv = collector.file.format == "tsv"
    reader = csv.reader(
        (
            line.decode(errors="surrogateescape")
            for lines in whole_lines(blocks, collector)
            for line in lines
        ),
        delimiter="\t" if is_tsv else ",",
        quoting=csv.QUOTE_NONE if is_tsv and collector.source.options.raw else csv.QUOTE_MINIMAL,
        strict=True,
    )
    while True:
        number = reader.line_num + 1
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            collector.reject(number, _unreadable(error, reader.line_num - number, is_tsv))
            continue
        if any(map(str.strip, row)):
            yield number, row


def _unreadable(error: csv.Error, more_lines: int, is_tsv: bool) -> str:
    if "new-line" in str(error):
        return "a lone CR stands outside quotes; save the file with LF or CRLF"
    extent = f" of {more_lines + 1} lines" if more_lines else ""
    cure = "if quotes are just text in this file, add --raw" if is_tsv else 'write a quote as ""'
    return f"a quoted cell in this row{extent} does not end properly ({printable(error)}); {cure}"


def _no_column(field: str, names: list[str], format: str) -> str:
    if field in names:
        return f"several columns are named {field!r}"
    return (
        f"there is no column {field!r}; --field can name one of {listed(names)}. The first row "
        f"must be the header, with {'tabs' if format == 'tsv' else 'commas'} between the names; "
        "without one, give the column's number"
    )
