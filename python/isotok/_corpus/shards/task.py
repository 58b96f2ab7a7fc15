"""One task, from its inputs to its shard and result. Running it again does no harm."""

import json
import zlib
from pathlib import Path

from isotok._corpus.errors import printable
from isotok._corpus.reading.boundaries import Span
from isotok._corpus.reading.plan import Task
from isotok._corpus.reading.streams import Advance, read_range
from isotok._corpus.reading.task import find_spans, read_task
from isotok._corpus.shards.atomic import AtomicFile, is_intact
from isotok._corpus.shards.folder import partial_path, shard_name
from isotok._corpus.shards.job import Job, TaskResult
from isotok._corpus.shards.writer import ShardWriter
from isotok._errors import InputError, IsotokError


def write_shard(job: Job, task: Task, advance: Advance) -> TaskResult:
    if not job.scratch.is_dir():
        raise IsotokError(f"a worker cannot see {printable(job.out)}; all need it at the same path")
    spans = find_spans(job.source, task)
    crc32 = _input_crc32(job, task, spans)
    if result := _read_result(partial_path(job.out, task.number, "json")):
        if result.input_crc32 != crc32 and not job.overwrite:
            raise _other_input(job, task)
        if result.input_crc32 == crc32 and _is_usable(job, result):
            return result
    with (
        AtomicFile(job.scratch) as ids,
        AtomicFile(job.scratch) as ends,
        AtomicFile(job.scratch) as skips,
    ):
        writer = ShardWriter(job, ids, ends, skips)
        read_task(job.source, task, spans, writer, advance)
        shard = job.out / shard_name(task.number)
        if not ids.size:
            shard.unlink(missing_ok=True)
        result = TaskResult(
            task.number,
            writer.tokens,
            writer.documents,
            writer.skipped,
            crc32,
            # An empty file cannot be mapped.
            ids.publish(shard) if ids.size else "",
            ends.publish(partial_path(job.out, task.number, "ends"), sync=False),
            skips.publish(partial_path(job.out, task.number, "skipped"), sync=False),
        )
    with AtomicFile(job.scratch) as file:
        file.write(json.dumps(result).encode())
        file.publish(partial_path(job.out, task.number, "json"), sync=False)
    return result


def check_shard(job: Job, checksums: list[tuple[int, str]], task: Task, _advance: Advance) -> None:
    """Raises unless a finished corpus still has this task's inputs and shard."""
    crc32, sha256 = checksums[task.number]
    if _input_crc32(job, task, find_spans(job.source, task)) != crc32:
        raise _other_input(job, task)
    if sha256 and not is_intact(shard := job.out / shard_name(task.number), sha256):
        raise InputError(
            f"{printable(shard)} is missing or damaged; add --overwrite to make it again"
        )


def _other_input(job: Job, task: Task) -> InputError:
    first, others = printable(task.segments[0].file.path), len(task.segments) - 1
    which = f"{first} or one of the {others} files after it" if others else first
    return InputError(
        f"{which} has changed since the run in {printable(job.out)}; "
        "choose another folder, or add --overwrite"
    )


def _input_crc32(job: Job, task: Task, spans: list[list[Span]]) -> int:
    crc32 = 0
    for segment, its_spans in zip(task.segments, spans, strict=True):
        with job.source.open(segment.file) as stream:
            for start, stop in its_spans:
                for block in read_range(stream, start, stop):
                    crc32 = zlib.crc32(block, crc32)
    return crc32


def _read_result(path: Path) -> TaskResult | None:
    try:
        return TaskResult(*json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None


def _is_usable(job: Job, result: TaskResult) -> bool:
    out, number = job.out, result.number
    return (
        (job.source.options.skip_bad or not result.skipped)
        and (not result.tokens or is_intact(out / shard_name(number), result.sha256))
        and is_intact(partial_path(out, number, "ends"), result.ends_sha256)
        and is_intact(partial_path(out, number, "skipped"), result.skipped_sha256)
    )
