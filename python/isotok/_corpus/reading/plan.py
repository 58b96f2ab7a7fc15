"""Divides files into tasks by their sizes."""

from typing import NamedTuple

from isotok._corpus.reading.json_array import is_array
from isotok._corpus.reading.options import TABLES
from isotok._corpus.reading.safe_boundary import can_split
from isotok._corpus.reading.source import File, Source
from isotok._corpus.reading.streams import read_head

# Enough tasks for a large machine, each long enough to be worth its files.
_WANTED_TASKS = 128
_SHARD_SIZES = (8 << 20, 256 << 20)


class Segment(NamedTuple):
    """A file's share in a task. The reader moves both ends forward to where it can divide."""

    file: File
    start: int
    stop: int


class Task(NamedTuple):
    number: int
    segments: list[Segment]

    @property
    def size(self) -> int:
        return sum(segment.stop - segment.start for segment in self.segments)


def default_shard_size(files: list[File], tasks: int | None) -> int:
    wanted = 1 << (sum(file.size for file in files) // (tasks or _WANTED_TASKS)).bit_length()
    return min(max(wanted, _SHARD_SIZES[0]), _SHARD_SIZES[1])


def plan_tasks(source: Source, files: list[File]) -> list[Task]:
    tasks: list[Task] = []
    room, size = 0, source.options.shard_size
    for file in files:
        step = size if file.size > size and _is_divisible(file, source) else max(file.size, 1)
        for start in range(0, file.size, step):
            stop = min(start + step, file.size)
            if stop - start > room:
                tasks.append(Task(len(tasks), []))
                room = size
            tasks[-1].segments.append(Segment(file, start, stop))
            room -= stop - start
    return tasks


def _is_divisible(file: File, source: Source) -> bool:
    options = source.options
    if file.compression or file.format in TABLES:
        return False
    if file.format == "text" and not options.separator_bytes:
        # Only a task that holds all of a document can take it back.
        return can_split(source.tokenizer._pool) and not options.skip_bad
    return file.format != "jsonl" or not is_array(read_head(source, file), options)
