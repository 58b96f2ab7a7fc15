"""Reads one task's segments, each with the reader of its format."""

from collections.abc import Iterator
from itertools import chain, islice

from isotok._corpus.errors import BadFile
from isotok._corpus.reading.boundaries import Span, find_span
from isotok._corpus.reading.chat_collector import ChatCollector, ChatSink, Unprinted
from isotok._corpus.reading.chat_json import read_json_chats
from isotok._corpus.reading.chat_parquet import read_parquet_chats
from isotok._corpus.reading.csv import read_csv
from isotok._corpus.reading.documents import BaseCollector, Collector, Sink
from isotok._corpus.reading.json_array import is_array, read_json_array
from isotok._corpus.reading.jsonl import read_jsonl
from isotok._corpus.reading.options import TABLES, ReadOptions
from isotok._corpus.reading.parquet import parquet_spans, read_parquet
from isotok._corpus.reading.plan import Segment, Task
from isotok._corpus.reading.source import Source
from isotok._corpus.reading.streams import BLOCK, HEAD, Advance, read_blocks, refuse_lone_returns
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
) -> list[int]:
    """Gives `sink` the task's documents in order. `spans` come from `find_spans`.

    Returns the numbers of the files of which no document ends in this task.
    """
    collector = Collector(source, sink)
    for batch in _batches(task.segments, source.options):
        segments = task.segments[batch]
        if len(segments) > 1 and read_small_files(segments, collector, advance):
            continue
        for segment, its_spans in zip(segments, spans[batch], strict=True):
            _read_segment(segment, its_spans, collector, advance)
    return _fruitless(task, collector)


def read_chat_task(
    source: Source, task: Task, spans: list[list[Span]], sink: ChatSink, advance: Advance
) -> tuple[list[int], Unprinted]:
    """As `read_task`, for chats. It also returns what the template left out."""
    collector = ChatCollector(source, sink)
    for segment, its_spans in zip(task.segments, spans, strict=True):
        file = segment.file
        if file.format == "parquet":
            collector.begin(file, 0)
            read_parquet_chats(segment, collector, advance)
        elif its_spans:
            [span] = its_spans
            collector.begin(file, span[0])
            with (source.base / file.path).open("rb") as stream:
                blocks = read_blocks(stream, file, span, False, advance)
                blocks, holds_array = _json_blocks(blocks, span, collector)
                read_json_chats(blocks, collector, is_array=holds_array)
        collector.flush()
    return _fruitless(task, collector), collector.unprinted


def _fruitless(task: Task, collector: BaseCollector) -> list[int]:
    return sorted({segment.file.number for segment in task.segments} - collector.fruitful)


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
    source, options, file = collector.source, collector.source.options, segment.file
    if file.format == "parquet":
        collector.begin(file, 0)
        read_parquet(segment, collector, advance)
        return
    if not spans:
        return
    [span] = spans
    collector.begin(file, span[0])
    with (source.base / file.path).open("rb") as stream:
        blocks = read_blocks(stream, file, span, options.raw and file.format == "text", advance)
        if file.format in TABLES:
            read_csv(blocks, collector)
        elif file.format == "jsonl":
            blocks, holds_array = _json_blocks(blocks, span, collector)
            (read_json_array if holds_array else read_jsonl)(blocks, collector)
        else:
            if b"\n" in options.separator_bytes and not options.raw and span[0] == 0:
                blocks = refuse_lone_returns(blocks)
            read_text(blocks, collector, starts_file=span[0] == 0, ends_file=span[1] == file.size)


def _json_blocks(
    blocks: Iterator[bytes], span: Span, collector: BaseCollector
) -> tuple[Iterator[bytes], bool]:
    """The blocks to read, and whether they are one array and not lines."""
    try:
        first = list(islice(blocks, 1))
    except BadFile as error:
        collector.reject(1, str(error))
        return iter(()), False
    blocks, is_whole = chain(first, blocks), span == (0, collector.file.size)
    if is_whole and first and is_array(first[0][:HEAD], collector.source.options):
        return blocks, True
    return refuse_lone_returns(blocks) if span[0] == 0 else blocks, False
