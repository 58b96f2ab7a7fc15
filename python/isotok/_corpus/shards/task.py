"""One task, from its inputs to its shard and result. Running it again does no harm."""

import contextlib
import json
import zlib
from pathlib import Path

from isotok._corpus.errors import printable
from isotok._corpus.reading.boundaries import Span
from isotok._corpus.reading.chat_collector import Unprinted
from isotok._corpus.reading.plan import Task
from isotok._corpus.reading.streams import Advance, read_range
from isotok._corpus.reading.task import find_spans, read_chat_task, read_task
from isotok._corpus.shards.atomic import AtomicFile, is_intact
from isotok._corpus.shards.chat_writer import ChatWriter
from isotok._corpus.shards.folder import mask_name, partial_path, shard_name
from isotok._corpus.shards.job import REVISION, Job, TaskResult
from isotok._corpus.shards.resume import FinishedRun, is_current
from isotok._corpus.shards.writer import BaseWriter, ShardWriter, TaskFiles
from isotok._errors import InputError, IsotokError


def write_shard(job: Job, task: Task, advance: Advance) -> TaskResult:
    _check_visible(job, job.scratch)
    spans = find_spans(job.source, task)
    crc32 = _input_crc32(job, task, spans)
    if result := _read_result(partial_path(job.out, task.number, "json")):
        if result.input_crc32 != crc32 and not job.overwrite:
            raise _other_input(job, task)
        is_same = result.input_crc32 == crc32 and is_current(result, task, job.source.tokenizer)
        if is_same and _is_usable(job, result):
            return result
    result = _tokenize(job, task, spans, crc32, advance)
    with AtomicFile(job.scratch) as file:
        file.write(result.to_json())
        file.publish(partial_path(job.out, task.number, "json"), sync=False)
    return result


def repair_shard(
    job: Job, finished: FinishedRun, task: Task, advance: Advance
) -> TaskResult | None:
    """Checks a task of a finished corpus, and does it again if its shard or the index needs it."""
    _check_visible(job, job.out)
    crc32, *checksums = finished.checksums[task.number]
    spans = find_spans(job.source, task)
    if _input_crc32(job, task, spans) != crc32:
        raise _other_input(job, task)
    if finished.has_index and _are_intact(job, task.number, checksums):
        return None
    # A corpus that needs no repair is not written to, so the folder is made only now.
    job.scratch.mkdir(parents=True, exist_ok=True)
    return _tokenize(job, task, spans, crc32, advance, expected=checksums)


def _tokenize(
    job: Job,
    task: Task,
    spans: list[list[Span]],
    crc32: int,
    advance: Advance,
    expected: list[str] | None = None,
) -> TaskResult:
    """`expected` are the checksums that a finished corpus has for the shard and its mask."""
    with contextlib.ExitStack() as stack:
        files = TaskFiles(
            *(stack.enter_context(AtomicFile(job.scratch)) for _ in TaskFiles._fields)
        )
        writer: BaseWriter
        if job.chats:
            writer = ChatWriter(job, files, job.chats.encoder(job.source.tokenizer))
            fruitless, unprinted = read_chat_task(job.source, task, spans, writer, advance)
            trained = writer.trained
        else:
            writer = ShardWriter(job, files)
            fruitless = read_task(job.source, task, spans, writer, advance)
            trained, unprinted = 0, Unprinted()
        sha256, mask_sha256 = _publish(job, task.number, files, expected)
        return TaskResult(
            task.number,
            writer.tokens,
            writer.documents,
            writer.skipped,
            crc32,
            sha256,
            files.ends.publish(partial_path(job.out, task.number, "ends"), sync=False),
            files.skips.publish(partial_path(job.out, task.number, "skipped"), sync=False),
            REVISION,
            fruitless,
            mask_sha256,
            trained,
            *unprinted,
        )


def _publish(job: Job, number: int, files: TaskFiles, expected: list[str] | None) -> list[str]:
    """Returns the checksums of the shard and its mask. That of a file with no bytes is empty."""
    written, paths = (files.ids, files.mask), _paths(job, number)
    checksums = [file.sha256 if file.size else "" for file in written]
    if expected not in (None, checksums):
        raise InputError(
            f"{printable(job.out)} is damaged, and cannot be repaired: this release gives "
            f"other ids for {paths[0].name}; add --overwrite to make it all again"
        )
    for file, path in zip(written, paths, strict=True):
        if not file.size:
            # An empty file cannot be mapped.
            path.unlink(missing_ok=True)
        elif expected is None or not is_intact(path, file.sha256):
            file.publish(path)
    return checksums


def _paths(job: Job, number: int) -> list[Path]:
    return [job.out / shard_name(number), job.out / mask_name(number)]


def _are_intact(job: Job, number: int, checksums: list[str]) -> bool:
    pairs = zip(_paths(job, number), checksums, strict=True)
    return all(is_intact(path, sha256) for path, sha256 in pairs if sha256)


def _check_visible(job: Job, folder: Path) -> None:
    if not folder.is_dir():
        raise IsotokError(
            f"a worker cannot see {printable(job.out)}, or another run has taken it over; "
            "all workers need it at the same path"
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
        and _are_intact(job, number, [result.sha256, result.mask_sha256])
        and is_intact(partial_path(out, number, "ends"), result.ends_sha256)
        and is_intact(partial_path(out, number, "skipped"), result.skipped_sha256)
    )
