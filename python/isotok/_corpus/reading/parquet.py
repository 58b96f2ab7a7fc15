"""Parquet: a document per row. A segment has the row groups that start in it."""

import contextlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from isotok._corpus.errors import BadFile, printable, require
from isotok._corpus.reading.boundaries import Span
from isotok._corpus.reading.chat_rows import BadChat, chat_advice, chat_fields
from isotok._corpus.reading.documents import BaseCollector, Collector
from isotok._corpus.reading.fields import matching, no_match_message
from isotok._corpus.reading.options import ReadOptions
from isotok._corpus.reading.plan import Segment
from isotok._corpus.reading.signatures import SIGNATURE_BYTES, identify
from isotok._corpus.reading.source import File, Source
from isotok._corpus.reading.streams import BLOCK, Advance

# A column's stated size can be far too small, where a dictionary holds its values.
_MAX_ROWS = 512


class _Group(NamedTuple):
    columns: list[str]
    number: int
    first_row: int
    spans: list[Span]
    """One for each leaf of the columns, such as the roles of the messages."""
    rows_per_batch: int


def parquet_spans(source: Source, segment: Segment) -> list[Span]:
    try:
        with _open(source, segment.file) as table:
            return [
                span for group in _groups(table, segment, source.options) for span in group.spans
            ]
    except BadFile:
        return [(segment.start, segment.stop)]


def has_column(source: Source, file: File) -> bool:
    try:
        with _open(source, file) as table:
            return any(matching(field, table.schema_arrow.names) for field in source.options.fields)
    except BadFile:
        return False


def read_parquet(segment: Segment, collector: Collector, advance: Advance) -> None:
    for row, batch in row_batches(segment, collector, advance):
        field, values = batch.schema.names[0], batch.column(0).to_pylist()
        numbers = list(range(row, row + len(values)))
        if None in values:
            for number in (number for number in numbers if values[number - row] is None):
                collector.reject(number, f"the column {field!r} is null, not a string")
            numbers = [number for number in numbers if values[number - row] is not None]
        collector.add([value for value in values if value is not None], numbers.copy)


def row_batches(
    segment: Segment, collector: BaseCollector, advance: Advance
) -> Iterator[tuple[int, Any]]:
    """Arrow's batches of the wanted columns, each with its first row. Texts come as bytes."""
    try:
        with _open(collector.source, segment.file) as table:
            for group in _groups(table, segment, collector.source.options):
                yield from _group_batches(table, group, collector, advance)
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


def _leaves(table: Any) -> list[Any]:
    return [table.schema.column(index) for index in range(table.metadata.num_columns)]


def _text_column(table: Any, field: str) -> tuple[list[str], list[int]]:
    """Its name and the number of its one leaf, as `_chat_columns` gives them."""
    schema = table.schema_arrow
    if len(places := matching(field, schema.names)) != 1:
        raise BadFile(no_match_message("column", field, schema.names) + chat_advice(schema.names))
    name = schema.names[places[0]]
    kinds = [(leaf.path, leaf.physical_type) for leaf in _leaves(table)]
    if (name, "BYTE_ARRAY") not in kinds:
        holds = f"the column {name!r} holds {printable(schema.field(name).type)}, not strings"
        raise BadFile(holds + chat_advice([name]))
    return [name], [kinds.index((name, "BYTE_ARRAY"))]


def _chat_columns(table: Any, field: str) -> tuple[list[str], list[int]]:
    """Their names, and the numbers of their leaves, such as `messages.list.element.role`."""
    try:
        names = [*chat_fields(table.schema_arrow.names, field, "column")]
    except BadChat as error:
        raise BadFile(str(error)) from None
    starts = tuple(f"{name}." for name in names)
    return names, [
        at for at, leaf in enumerate(_leaves(table)) if f"{leaf.path}.".startswith(starts)
    ]


def _groups(table: Any, segment: Segment, options: ReadOptions) -> Iterator[_Group]:
    columns, leaves = (_chat_columns if options.chat else _text_column)(table, options.field)
    first_row = 1
    for number in range(table.metadata.num_row_groups):
        group = table.metadata.row_group(number)
        rows, chunks = group.num_rows, [group.column(leaf) for leaf in leaves]
        spans = [_span(chunk, segment.file) for chunk in chunks]
        if rows and segment.start <= spans[0][0] < segment.stop:
            fitting = rows * BLOCK // max(sum(each.total_uncompressed_size for each in chunks), 1)
            yield _Group(columns, number, first_row, spans, min(max(fitting, 1), _MAX_ROWS))
        first_row += rows


def _span(chunk: Any, file: File) -> Span:
    start = min(chunk.dictionary_page_offset or chunk.data_page_offset, file.size - 1)
    return max(start, 0), min(start + chunk.total_compressed_size, file.size)


def _group_batches(
    table: Any, group: _Group, collector: BaseCollector, advance: Advance
) -> Iterator[tuple[int, Any]]:
    row, rows = group.first_row, table.metadata.row_group(group.number).num_rows
    size = sum(stop - start for start, stop in group.spans)
    batches = table.iter_batches(
        group.rows_per_batch, [group.number], group.columns, use_threads=False
    )
    while True:
        try:
            with _reading():
                if (batch := next(batches, None)) is None:
                    return
                if not collector.source.options.chat:
                    texts = batch.column(0).cast("large_binary")
                    batch = batch.from_arrays([texts], group.columns)
        except BadFile as error:
            last = group.first_row + rows - 1
            collector.reject(row, f"{error}; the rows up to {last} cannot be read")
            return
        yield row, batch
        advance(size * len(batch) // rows)
        row += len(batch)
