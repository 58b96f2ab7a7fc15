"""One task, from its inputs to its shard and receipt. Running it again does no harm."""

import json
import zlib
from collections.abc import Iterator
from pathlib import Path

import isotok
from isotok._corpus.boundaries import Span, find_span
from isotok._corpus.files import Draft, is_intact
from isotok._corpus.folder import note_path, shard_name
from isotok._corpus.job import Job, Options, Piece, Receipt, Task
from isotok._corpus.problems import shown
from isotok._corpus.read_csv import read_csv
from isotok._corpus.read_jsonl import read_jsonl
from isotok._corpus.read_parquet import parquet_spans, read_parquet
from isotok._corpus.read_text import read_small_files, read_text
from isotok._corpus.streams import BLOCK, Advance, read_blocks, read_range, refuse_lone_returns
from isotok._corpus.writer import Writer
from isotok._errors import InputError, IsotokError


def perform(job: Job, task: Task, advance: Advance) -> Receipt | None:
    if job.version != isotok.__version__:
        raise IsotokError(f"a worker has isotok {isotok.__version__}; all need {job.version}")
    if task.expected:
        _check(job, task, *task.expected)
        return None
    if not job.scratch.is_dir():
        raise IsotokError(f"a worker cannot see {shown(job.out)}; all need it at the same path")
    return _run(job, task, advance)


def _run(job: Job, task: Task, advance: Advance) -> Receipt:
    spans, crc32 = _survey(job, task)
    if receipt := _read_receipt(note_path(job.out, task.number, "json")):
        if receipt.input_crc32 != crc32 and not job.overwrite:
            raise _other_input(job, task)
        if receipt.input_crc32 == crc32 and _is_usable(job, receipt):
            return receipt
    with Draft(job.scratch) as ids, Draft(job.scratch) as ends, Draft(job.scratch) as skips:
        writer = Writer(job, ids, ends, skips)
        for run in _runs(task.pieces, job.options):
            if len(run) > 1 and read_small_files([task.pieces[at] for at in run], writer, advance):
                continue
            for at in run:
                _read_piece(task.pieces[at], spans[at], writer, advance)
        shard = job.out / shard_name(task.number)
        if not ids.size:
            shard.unlink(missing_ok=True)
        receipt = Receipt(
            task.number,
            writer.tokens,
            writer.documents,
            writer.skipped,
            crc32,
            # An empty file cannot be mapped.
            ids.publish(shard) if ids.size else "",
            ends.publish(note_path(job.out, task.number, "ends"), sync=False),
            skips.publish(note_path(job.out, task.number, "skipped"), sync=False),
        )
    with Draft(job.scratch) as draft:
        draft.write(json.dumps(receipt).encode())
        draft.publish(note_path(job.out, task.number, "json"), sync=False)
    return receipt


def _check(job: Job, task: Task, crc32: int, sha256: str) -> None:
    """Raises unless a finished corpus still has this task's inputs and shard."""
    if _survey(job, task)[1] != crc32:
        raise _other_input(job, task)
    if sha256 and not is_intact(shard := job.out / shard_name(task.number), sha256):
        raise InputError(f"{shown(shard)} is missing or damaged; add --overwrite to make it again")


def _other_input(job: Job, task: Task) -> InputError:
    first, others = shown(task.pieces[0].file.path), len(task.pieces) - 1
    which = f"{first} or one of the {others} files after it" if others else first
    return InputError(
        f"{which} has changed since the run in {shown(job.out)}; "
        "choose another folder, or add --overwrite"
    )


def _survey(job: Job, task: Task) -> tuple[list[list[Span]], int]:
    """The bytes that each piece really has, and the CRC-32 of them all."""
    spans, crc32 = [], 0
    for piece in task.pieces:
        if piece.file.format == "parquet":
            spans.append(parquet_spans(job, piece))
        else:
            spans.append([span] if (span := find_span(job, piece)) else [])
        with job.open(piece.file) as stream:
            for start, stop in spans[-1]:
                for block in read_range(stream, start, stop):
                    crc32 = zlib.crc32(block, crc32)
    return spans, crc32


def _read_receipt(path: Path) -> Receipt | None:
    try:
        return Receipt(*json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None


def _is_usable(job: Job, receipt: Receipt) -> bool:
    out, number = job.out, receipt.number
    return (
        (job.options.skip_bad or not receipt.skipped)
        and (not receipt.tokens or is_intact(out / shard_name(number), receipt.sha256))
        and is_intact(note_path(out, number, "ends"), receipt.ends_sha256)
        and is_intact(note_path(out, number, "skipped"), receipt.skipped_sha256)
    )


def _runs(pieces: list[Piece], options: Options) -> Iterator[range]:
    """Small files that are one document each go together, and every other piece alone."""
    first = size = 0
    for at, (file, start, stop) in enumerate(pieces):
        is_plain = file.format == "text" and not file.compression and not options.delimiter
        cost = file.size if is_plain and stop - start == file.size else BLOCK
        if size + cost > BLOCK:
            yield range(first, at)
            first, size = at, 0
        size += cost
    yield range(first, len(pieces))


def _read_piece(piece: Piece, spans: list[Span], writer: Writer, advance: Advance) -> None:
    job, file = writer.job, piece.file
    if file.format == "parquet":
        writer.begin(file, 0)
        return read_parquet(piece, writer, advance)
    if not spans:
        return None
    [span] = spans
    writer.begin(file, span[0])
    with (job.base / file.path).open("rb") as stream:
        blocks = read_blocks(stream, file, span, job.options.raw and file.format == "text", advance)
        has_lines = file.format != "text" or (
            b"\n" in job.options.delimiter and not job.options.raw
        )
        if has_lines and span[0] == 0:
            blocks = refuse_lone_returns(blocks)
        if file.format == "text":
            return read_text(blocks, writer, ends_file=span[1] == file.size)
        return (read_jsonl if file.format == "jsonl" else read_csv)(blocks, writer)
