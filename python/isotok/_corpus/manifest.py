"""Writes the files that describe the shards, the manifest last, and reads it back."""

import io
import json
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from isotok._corpus.files import Draft, sync_folder
from isotok._corpus.folder import MANIFEST, OFFSETS, SKIPPED, note_path, shard_name
from isotok._corpus.job import File, Job, Receipt
from isotok._corpus.problems import shown
from isotok._corpus.streams import BLOCK, LineCounter
from isotok._errors import InputError

_FORMAT = "isotok-corpus"
_VERSION = 1


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    try:
        manifest = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(
            f"{shown(folder)} has no {MANIFEST}; if a run was stopped, repeat it to finish"
        ) from None
    except (ValueError, RecursionError):
        manifest = None
    if not isinstance(manifest, dict) or manifest.get("format") != _FORMAT:
        raise InputError(f"{shown(path)} is damaged, or is not the manifest of a corpus")
    if (version := manifest.get("version")) != _VERSION:
        raise InputError(
            f"{shown(path)} has format version {version!r}, and this release reads {_VERSION}; "
            "upgrade isotok"
        )
    return manifest


def write_manifest(
    job: Job, recipe: dict[str, Any], files: list[File], receipts: list[Receipt]
) -> None:
    skipped = sum(receipt.skipped for receipt in receipts)
    checksums = {OFFSETS: _write_offsets(job, receipts)}
    if skipped:
        checksums[SKIPPED] = _write_skipped(job, files, list(recipe["inputs"]), receipts)
    manifest = {
        "format": _FORMAT,
        "version": _VERSION,
        "dtype": job.dtype,
        "documents": sum(receipt.documents for receipt in receipts),
        "tokens": sum(receipt.tokens for receipt in receipts),
        "skipped": skipped,
        **recipe,
        "input_crc32": [receipt.input_crc32 for receipt in receipts],
        "shards": [
            {"file": shard_name(receipt.number), "tokens": receipt.tokens, "sha256": receipt.sha256}
            for receipt in receipts
            if receipt.tokens
        ],
        "sha256": checksums,
    }
    sync_folder(job.out)
    with Draft(job.scratch) as draft:
        parts = json.JSONEncoder(indent=1).iterencode(manifest)
        while text := "".join(islice(parts, 4096)):
            draft.write(text.encode())
        draft.write(b"\n")
        draft.publish(job.out / MANIFEST)
    sync_folder(job.out)


def _write_offsets(job: Job, receipts: list[Receipt]) -> str:
    import numpy as np

    header, length = io.BytesIO(), sum(receipt.documents for receipt in receipts) + 1
    layout = {"descr": "<i8", "fortran_order": False, "shape": (length,)}
    np.lib.format.write_array_header_1_0(header, layout)
    with Draft(job.scratch) as draft:
        draft.write(header.getvalue() + bytes(8))
        tokens = 0
        for receipt in receipts:
            with note_path(job.out, receipt.number, "ends").open("rb") as ends:
                for block in iter(partial(ends.read, BLOCK), b""):
                    draft.write(np.frombuffer(block, "<i8") + tokens)
            tokens += receipt.tokens
        return draft.publish(job.out / OFFSETS)


def _write_skipped(job: Job, files: list[File], names: list[str], receipts: list[Receipt]) -> str:
    counter = LineCounter(job.base)
    with Draft(job.scratch) as draft:
        for receipt in receipts:
            with note_path(job.out, receipt.number, "skipped").open("rb") as notes:
                for number, offset, unit, line, reason in map(json.loads, notes):
                    line += counter.lines_before(files[number].path, offset)
                    entry = {"file": names[number], unit: line, "reason": reason}
                    draft.write(json.dumps(entry).encode() + b"\n")
        return draft.publish(job.out / SKIPPED)
