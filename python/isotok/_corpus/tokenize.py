"""The steps of a run: find the files, plan the tasks, do them, and write the manifest."""

import dataclasses
import errno
import operator
import os
import zlib
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import isotok
from isotok._api.tokenizer import Tokenizer
from isotok._corpus.errors import printable
from isotok._corpus.reading.inputs import Name, check_unchanged, find_files, portable_names
from isotok._corpus.reading.options import ReadOptions
from isotok._corpus.reading.plan import Task, default_shard_size, plan_tasks
from isotok._corpus.reading.source import File, Source
from isotok._corpus.running.runner import Runner
from isotok._corpus.shards import folder
from isotok._corpus.shards.atomic import is_intact
from isotok._corpus.shards.corpus import Corpus
from isotok._corpus.shards.job import Job, fingerprint
from isotok._corpus.shards.manifest import read_manifest, write_manifest
from isotok._errors import InputError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def tokenize_corpus(
    tokenizer: Tokenizer,
    inputs: Name | Iterable[Name],
    out: Name,
    *,
    format: str | None = None,
    field: str = "text",
    lines: bool = False,
    separator: str | None = None,
    raw: bool = False,
    eos: bool | str = True,
    skip_bad: bool = False,
    shard_size: int | None = None,
    overwrite: bool = False,
    workers: int | None = None,
    dask: Any = None,
    progress: Callable[[int, int], object] | None = None,
) -> Corpus:
    """Tokenize files, folders and globs into shards in the folder `out`, and open the result.

    Calling it again resumes a run that was stopped. docs/corpus.md has the options.
    """
    if not isinstance(tokenizer, Tokenizer):
        raise TypeError("tokenizer must come from isotok.load")
    if not os.fspath(out):
        raise InputError("the output folder must not be empty")
    end_marker, runner = _end_marker(tokenizer, eos), Runner(workers, dask, progress)
    out = Path(out).resolve()
    files = find_files(inputs, out, format)
    options = ReadOptions(
        format=format,
        field=field,
        lines=bool(lines),
        separator=separator,
        raw=bool(raw),
        skip_bad=bool(skip_bad),
        shard_size=default_shard_size(files) if shard_size is None else operator.index(shard_size),
    )
    job = Job(
        source=Source(options, tokenizer, Path.cwd()),
        end_marker=end_marker,
        overwrite=overwrite,
        out=out,
        scratch=folder.new_scratch(out),
    )

    try:
        with folder.locked(out):
            _run(job, files, runner)
            return Corpus(out)
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        advice = f"{error.strerror} in {printable(out)}; make room, and repeat the run to resume it"
        raise OSError(error.errno, advice) from error


def _run(job: Job, files: list[File], runner: Runner) -> None:
    # Imported late, so that a run that is refused does not wait for NumPy.
    from isotok._corpus.shards.task import check_shard, write_shard

    tasks = plan_tasks(job.source, files)
    settings = {
        "end_marker": job.end_marker,
        "tokenizer": {
            "fingerprint": fingerprint(job.source.tokenizer),
            "vocab_size": job.source.tokenizer.vocab_size,
        },
        "options": dataclasses.asdict(job.source.options),
        "inputs": dict(zip(portable_names(files), (file.size for file in files), strict=True)),
    }
    if (job.out / folder.MANIFEST).exists() and not job.overwrite:
        runner.run(partial(check_shard, job, _stored_checksums(job.out, settings, tasks)), tasks)
    else:
        folder.prepare(job.out, job.scratch, _resumable(settings, tasks), job.overwrite)
        results = runner.run(partial(write_shard, job), tasks)
        check_unchanged(files, job.source.base)
        write_manifest(job, settings, files, results)
    folder.remove_partial(job.out)


def _resumable(settings: dict[str, Any], tasks: list[Task]) -> dict[str, Any]:
    """What two runs must share to be one. A run that a bad record stopped may go on, skipping."""
    names, division = list(settings["inputs"]), 0
    for task in tasks:
        shares = [(names[file.number], start, stop) for file, start, stop in task.segments]
        division = zlib.crc32(ascii(shares).encode(), division)
    options = {name: value for name, value in settings["options"].items() if name != "skip_bad"}
    return {**settings, "options": options, "isotok": isotok.__version__, "division": division}


def _stored_checksums(
    out: Path, settings: dict[str, Any], tasks: list[Task]
) -> list[tuple[int, str]]:
    """Those of each task's inputs and shard, if the finished corpus has these settings."""
    manifest = read_manifest(out)
    earlier = {**manifest, "order": list(manifest["inputs"]), "tasks": len(manifest["input_crc32"])}
    wanted = {**settings, "order": list(settings["inputs"]), "tasks": len(tasks)}
    if any(earlier.get(part) != wanted[part] for part in wanted):
        raise folder.other_run(out, earlier, wanted)
    for name in (folder.OFFSETS, folder.SKIPPED):
        if name in manifest["sha256"] and not is_intact(out / name, manifest["sha256"][name]):
            raise InputError(
                f"{printable(out / name)} is missing or damaged; add --overwrite to make it again"
            )
    shards = {shard["file"]: shard["sha256"] for shard in manifest["shards"]}
    return [
        (crc32, shards.get(folder.shard_name(task.number), ""))
        for task, crc32 in zip(tasks, manifest["input_crc32"], strict=True)
    ]


def _end_marker(tokenizer: Tokenizer, eos: bool | str) -> int | None:
    if not isinstance(eos, bool | str):
        raise TypeError("eos must be True, False or a token")
    if eos is False:
        return None
    marker = (
        tokenizer._pool.description["end_marker"] if eos is True else tokenizer.token_to_id(eos)
    )
    if marker is None and eos is True:
        raise InputError("this tokenizer has no end marker; name one with --eos, or add --no-eos")
    if marker is None:
        raise InputError(f"the end marker {eos!r} is not in the vocabulary")
    return int(marker)


tokenize_corpus.__module__ = "isotok"
