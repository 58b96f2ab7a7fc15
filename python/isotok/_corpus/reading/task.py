"""Reads one task's segments, each with the reader of its format."""

from collections.abc import Iterator

from isotok._corpus.reading.boundaries import Span, find_span
from isotok._corpus.reading.csv import read_csv
from isotok._corpus.reading.documents import Collector, Sink
from isotok._corpus.reading.jsonl import read_jsonl
from isotok._corpus.reading.options import ReadOptions
from isotok._corpus.reading.parquet import parquet_spans, read_parquet
from isotok._corpus.reading.plan import Segment, Task
from isotok._corpus.reading.source import Source
from isotok._corpus.reading.streams import BLOCK, Advance, read_blocks, refuse_lone_returns
from isotok._corpus.reading.text import read_small_files, read_text


def find_spans(source: Source, task: Task) -> list[list[Span]]:
    """The bytes that each segment really has, once its ends are moved to boundaries."""
    spans = []
    for segment in task.segments:
        if segment.file.format == "parquet":
            spans.append(parquet_spans(source, segment))
        else:
            spans.append([span] if (span := find_span(source, segment)) else [])
    return spans


def read_task(
    source: Source, task: Task, spans: list[list[Span]], sink: Sink, advance: Advance
) -> None:
    """Gives `sink` the task's documents in order. `spans` come from `find_spans`."""
    collector = Collector(source, sink)
    for batch in _batches(task.segments, source.options):
        segments = task.segments[batch]
        if len(segments) > 1 and read_small_files(segments, collector, advance):
            continue
        for segment, its_spans in zip(segments, spans[batch], strict=True):
            _read_segment(segment, its_spans, collector, advance)


def _batches(segments: list[Segment], options: ReadOptions) -> Iterator[slice]:
    """Small files that are one document each go together, and every other segment alone."""
    first = size = 0
    for at, (file, start, stop) in enumerate(segments):
        is_plain = file.format == "text" and not file.compression and not options.separator_bytes
        cost = file.size if is_plain and stop - start == file.size else BLOCK
        if size + cost > BLOCK:
            yield slice(first, at)
            first, size = at, 0
        size += cost
    yield slice(first, len(segments))


def _read_segment(
    segment: Segment, spans: list[Span], collector: Collector, advance: Advance
) -> None:
    source, file = collector.source, segment.file
    if file.format == "parquet":
        collector.begin(file, 0)
        return read_parquet(segment, collector, advance)
    if not spans:
        return None
    [span] = spans
    collector.begin(file, span[0])
    with (source.base / file.path).open("rb") as stream:
        blocks = read_blocks(
            stream, file, span, source.options.raw and file.format == "text", advance
        )
        has_lines = file.format != "text" or (
            b"\n" in source.options.separator_bytes and not source.options.raw
        )
        if has_lines and span[0] == 0:
            blocks = refuse_lone_returns(blocks)
        if file.format == "text":
            return read_text(blocks, collector, ends_file=span[1] == file.size)
        return (read_jsonl if file.format == "jsonl" else read_csv)(blocks, collector)
