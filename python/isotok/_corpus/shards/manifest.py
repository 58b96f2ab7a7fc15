"""Writes the files that describe the shards, the manifest last, and reads it back."""

import io
import json
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from isotok._corpus.errors import printable
from isotok._corpus.reading.documents import BadRecord
from isotok._corpus.reading.skipped import SKIPPED, located, skipped_lines
from isotok._corpus.reading.source import File
from isotok._corpus.reading.streams import BLOCK
from isotok._corpus.shards.atomic import AtomicFile, sync_folder
from isotok._corpus.shards.folder import MANIFEST, OFFSETS, mask_name, partial_path, shard_name
from isotok._corpus.shards.job import Job, TaskResult
from isotok._errors import InputError

_FORMAT = "isotok-corpus"
_TEXT_VERSION = 2
# A release that knows no masks must refuse chats, but may as well read texts.
CHAT_VERSION = 3
_VERSIONS = (1, _TEXT_VERSION, CHAT_VERSION)


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    try:
        manifest = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(
            f"{printable(folder)} has no {MANIFEST}; if a run was stopped, repeat it to finish"
        ) from None
    except (ValueError, RecursionError):
        manifest = None
    if not isinstance(manifest, dict) or manifest.get("format") != _FORMAT:
        raise InputError(f"{printable(path)} is damaged, or is not the manifest of a corpus")
    if (version := manifest.get("version")) not in _VERSIONS:
        raise InputError(
            f"{printable(path)} has format version {version!r}, and this release reads up to "
            f"{_VERSIONS[-1]}; upgrade isotok"
        )
    return manifest


def write_manifest(
    job: Job, settings: dict[str, Any], files: list[File], results: list[TaskResult]
) -> None:
    skipped = sum(result.skipped for result in results)
    checksums = {OFFSETS: _write_offsets(job, results)}
    if skipped:
        checksums[SKIPPED] = _write_skipped(job, files, results)
    manifest = {
        "format": _FORMAT,
        "version": CHAT_VERSION if job.chats else _TEXT_VERSION,
        "dtype": job.dtype,
        "documents": sum(result.documents for result in results),
        "tokens": sum(result.tokens for result in results),
        "skipped": skipped,
        **(_chat_totals(job, files, results) if job.chats else {}),
        **settings,
        "input_crc32": [result.input_crc32 for result in results],
        "shards": [_shard_entry(result) for result in results if result.tokens],
        "sha256": checksums,
    }
    sync_folder(job.out)
    with AtomicFile(job.scratch) as file:
        parts = json.JSONEncoder(indent=1).iterencode(manifest)
        while text := "".join(islice(parts, 4096)):
            file.write(text.encode())
        file.write(b"\n")
        file.publish(job.out / MANIFEST)
    sync_folder(job.out)


def _shard_entry(result: TaskResult) -> dict[str, Any]:
    entry = {"file": shard_name(result.number), "tokens": result.tokens, "sha256": result.sha256}
    if result.mask_sha256:
        entry["mask"] = {"file": mask_name(result.number), "sha256": result.mask_sha256}
    return entry


def _chat_totals(job: Job, files: list[File], results: list[TaskResult]) -> dict[str, Any]:
    unprinted = None
    if firsts := [result.first_unprinted for result in results if result.unprinted]:
        place, _ = next(located(firsts, files, job.source.base))
        unprinted = {"messages": sum(result.unprinted for result in results), **place}
    return {"trained": sum(result.trained for result in results), "unprinted": unprinted}


def _write_offsets(job: Job, results: list[TaskResult]) -> str:
    import numpy as np

    header, length = io.BytesIO(), sum(result.documents for result in results) + 1
    layout = {"descr": "<i8", "fortran_order": False, "shape": (length,)}
    np.lib.format.write_array_header_1_0(header, layout)
    with AtomicFile(job.scratch) as file:
        file.write(header.getvalue() + bytes(8))
        tokens = 0
        for result in results:
            with partial_path(job.out, result.number, "ends").open("rb") as ends:
                for block in iter(partial(ends.read, BLOCK), b""):
                    file.write(np.frombuffer(block, "<i8") + tokens)
            tokens += result.tokens
        return file.publish(job.out / OFFSETS)


def _write_skipped(job: Job, files: list[File], results: list[TaskResult]) -> str:
    def records() -> Iterator[BadRecord]:
        for result in results:
            with partial_path(job.out, result.number, "skipped").open("rb") as lines:
                yield from map(json.loads, lines)

    with AtomicFile(job.scratch) as file:
        for line in skipped_lines(records(), files, job.source.base):
            file.write(line)
        return file.publish(job.out / SKIPPED)
