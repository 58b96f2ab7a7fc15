"""Parquet: a document per row, in one column. A piece has the row groups that start in it."""

import contextlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from isotok._corpus.boundaries import Span
from isotok._corpus.job import Job, Piece
from isotok._corpus.problems import BadFile, listed, require, shown
from isotok._corpus.streams import BLOCK, Advance
from isotok._corpus.writer import Writer

# A column's stated size can be far too small, where a dictionary holds its values.
_MOST_ROWS = 512


class _Group(NamedTuple):
    number: int
    first_row: int
    span: Span
    rows_per_batch: int


def parquet_spans(job: Job, piece: Piece) -> list[Span]:
    try:
        with _open(job, piece) as table:
            return [group.span for group in _groups(table, piece, job.options.field)]
    except BadFile:
        return [(piece.start, piece.stop)]


def read_parquet(piece: Piece, writer: Writer, advance: Advance) -> None:
    field = writer.job.options.field
    try:
        with _open(writer.job, piece) as table:
            for group in _groups(table, piece, field):
                _read_group(table, group, writer, advance)
    except BadFile as error:
        if piece.start == 0:
            writer.reject(1, str(error))


@contextlib.contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (require("pyarrow", "reading Parquet", "corpus").ArrowException, OSError) as error:
        # pyarrow reports damage as an OSError too, but without a number.
        if getattr(error, "errno", None) or isinstance(error, MemoryError):
            raise
        raise BadFile(f"this is not Parquet, or is damaged ({shown(error):.200})") from None


def _open(job: Job, piece: Piece) -> Any:
    parquet = require("pyarrow.parquet", "reading Parquet", "corpus")
    with _reading():
        return parquet.ParquetFile(
            job.base / piece.file.path,
            buffer_size=BLOCK,
            pre_buffer=False,
            page_checksum_verification=True,
        )


def _groups(table: Any, piece: Piece, field: str) -> Iterator[_Group]:
    schema, metadata = table.schema_arrow, table.metadata
    if schema.names.count(field) != 1:
        raise BadFile(
            f"there is no column {field!r}; --field can name one of {listed(schema.names)}"
        )
    leaves = [table.schema.column(index) for index in range(metadata.num_columns)]
    kinds = [(leaf.path, leaf.physical_type) for leaf in leaves]
    if (field, "BYTE_ARRAY") not in kinds:
        raise BadFile(f"the column {field!r} holds {shown(schema.field(field).type)}, not strings")
    column, first_row = kinds.index((field, "BYTE_ARRAY")), 1
    for number in range(metadata.num_row_groups):
        rows, chunk = metadata.row_group(number).num_rows, metadata.row_group(number).column(column)
        start = min(chunk.dictionary_page_offset or chunk.data_page_offset, piece.file.size - 1)
        if rows and piece.start <= max(start, 0) < piece.stop:
            span = max(start, 0), min(start + chunk.total_compressed_size, piece.file.size)
            fitting = rows * BLOCK // max(chunk.total_uncompressed_size, 1)
            yield _Group(number, first_row, span, min(max(fitting, 1), _MOST_ROWS))
        first_row += rows


def _read_group(table: Any, group: _Group, writer: Writer, advance: Advance) -> None:
    field, row = writer.job.options.field, group.first_row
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
            writer.reject(row, f"{error}; the rows up to {last} cannot be read")
            return
        numbers = list(range(row, row + len(values)))
        if None in values:
            for number in (number for number in numbers if values[number - row] is None):
                writer.reject(number, f"the column {field!r} is null, not a string")
            numbers = [number for number in numbers if values[number - row] is not None]
        writer.add([value for value in values if value is not None], numbers.copy)
        advance(size * len(values) // rows)
        row += len(values)
