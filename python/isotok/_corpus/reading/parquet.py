"""Parquet: a document per row, in one column. A segment has the row groups that start in it."""

import contextlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from isotok._corpus.errors import BadFile, printable, require
from isotok._corpus.reading.boundaries import Span
from isotok._corpus.reading.documents import Collector
from isotok._corpus.reading.fields import matching, no_match_message
from isotok._corpus.reading.plan import Segment
from isotok._corpus.reading.signatures import SIGNATURE_BYTES, identify
from isotok._corpus.reading.source import File, Source
from isotok._corpus.reading.streams import BLOCK, Advance

# A column's stated size can be far too small, where a dictionary holds its values.
_MAX_ROWS = 512


class _Group(NamedTuple):
    column: str
    number: int
    first_row: int
    span: Span
    rows_per_batch: int


def parquet_spans(source: Source, segment: Segment) -> list[Span]:
    try:
        with _open(source, segment.file) as table:
            return [group.span for group in _groups(table, segment, source.options.field)]
    except BadFile:
        return [(segment.start, segment.stop)]


def has_column(source: Source, file: File) -> bool:
    try:
        with _open(source, file) as table:
            return bool(matching(source.options.field, table.schema_arrow.names))
    except BadFile:
        return False


def read_parquet(segment: Segment, collector: Collector, advance: Advance) -> None:
    field = collector.source.options.field
    try:
        with _open(collector.source, segment.file) as table:
            for group in _groups(table, segment, field):
                _read_group(table, group, collector, advance)
    except BadFile as error:
        if segment.start == 0:
            collector.reject(1, str(error))


@contextlib.contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (require("pyarrow", "reading Parquet", "corpus").ArrowException, OSError) as error:
        # pyarrow reports damage as an OSError too, but without a number.
        if getattr(error, "errno", None) or isinstance(error, MemoryError):
            raise
        raise BadFile(f"this is not Parquet, or is damaged ({printable(error):.200})") from None


def _open(source: Source, file: File) -> Any:
    parquet = require("pyarrow.parquet", "reading Parquet", "corpus")
    with source.open(file) as stream:
        kind = identify(stream.read(SIGNATURE_BYTES))
    if kind and kind != "Parquet":
        raise BadFile(f"this is {kind} data, not Parquet; unpack it first")
    with _reading():
        return parquet.ParquetFile(
            source.base / file.path,
            buffer_size=BLOCK,
            pre_buffer=False,
            page_checksum_verification=True,
        )


def _column_name(table: Any, field: str) -> str:
    names: list[str] = table.schema_arrow.names
    if len(places := matching(field, names)) != 1:
        raise BadFile(no_match_message("column", field, names))
    return names[places[0]]


def _groups(table: Any, segment: Segment, field: str) -> Iterator[_Group]:
    schema, metadata, field = table.schema_arrow, table.metadata, _column_name(table, field)
    leaves = [table.schema.column(index) for index in range(metadata.num_columns)]
    kinds = [(leaf.path, leaf.physical_type) for leaf in leaves]
    if (field, "BYTE_ARRAY") not in kinds:
        raise BadFile(
            f"the column {field!r} holds {printable(schema.field(field).type)}, not strings"
        )
    column, first_row = kinds.index((field, "BYTE_ARRAY")), 1
    for number in range(metadata.num_row_groups):
        rows, chunk = metadata.row_group(number).num_rows, metadata.row_group(number).column(column)
        start = min(chunk.dictionary_page_offset or chunk.data_page_offset, segment.file.size - 1)
        if rows and segment.start <= max(start, 0) < segment.stop:
            span = max(start, 0), min(start + chunk.total_compressed_size, segment.file.size)
            fitting = rows * BLOCK // max(chunk.total_uncompressed_size, 1)
            yield _Group(field, number, first_row, span, min(max(fitting, 1), _MAX_ROWS))
        first_row += rows


def _read_group(table: Any, group: _Group, collector: Collector, advance: Advance) -> None:
    field, row = group.column, group.first_row
    size, rows = group.span[1] - group.span[0], table.metadata.row_group(group.number).num_rows
    batches = table.iter_batches(group.rows_per_batch, [group.number], [field], use_threads=False)
    while True:
        try:
            with _reading():
                if (batch := next(batches, None)) is None:
                    return
                values = batch.column(0).cast("large_binary").to_pylist()
        except BadFile as error:
            last = group.first_row + rows - 1
            collector.reject(row, f"{error}; the rows up to {last} cannot be read")
            return
        numbers = list(range(row, row + len(values)))
        if None in values:
            for number in (number for number in numbers if values[number - row] is None):
                collector.reject(number, f"the column {field!r} is null, not a string")
            numbers = [number for number in numbers if values[number - row] is not None]
        collector.add([value for value in values if value is not None], numbers.copy)
        advance(size * len(values) // rows)
        row += len(values)
