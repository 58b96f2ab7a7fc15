"""The steps of a run: find the files, plan the tasks, do them, and write the manifest."""

import dataclasses
import errno
import operator
import os
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import isotok
from isotok._api.slices import usable_cpus
from isotok._api.tokenizer import Tokenizer
from isotok._corpus import folder
from isotok._corpus.files import is_intact
from isotok._corpus.inputs import Name, check_unchanged, find_files, portable_names
from isotok._corpus.job import File, Job, Options, Task, fingerprint
from isotok._corpus.local import run_locally
from isotok._corpus.manifest import read_manifest, write_manifest
from isotok._corpus.plan import plan, usual_shard_size
from isotok._corpus.problems import shown
from isotok._corpus.progress import Progress
from isotok._corpus.reader import Corpus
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
    if dask is not None and workers is not None:
        raise InputError("choose one of workers and dask")
    if not os.fspath(out) or dask == "":
        raise InputError("the output folder and a Dask address must not be empty")
    end_marker, processes = _end_marker(tokenizer, eos), _process_count(workers)
    out = Path(out).resolve()
    files = find_files(inputs, out, format)
    options = Options(
        format=format,
        field=field,
        lines=bool(lines),
        separator=separator,
        raw=bool(raw),
        skip_bad=bool(skip_bad),
        shard_size=usual_shard_size(files) if shard_size is None else operator.index(shard_size),
    )
    job = Job(
        tokenizer=tokenizer,
        options=options,
        end_marker=end_marker,
        overwrite=overwrite,
        version=isotok.__version__,
        base=Path.cwd(),
        out=out,
        scratch=folder.new_scratch(out),
    )

    def perform(tasks: list[Task]) -> list[Any]:
        if dask is None:
            return run_locally(job, tasks, Progress(tasks, progress), processes)
        from isotok._corpus.cluster import run_on_dask

        return run_on_dask(job, tasks, Progress(tasks, progress), dask)

    try:
        with folder.locked(out):
            _run(job, files, perform)
            return Corpus(out)
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        advice = f"{error.strerror} in {shown(out)}; make room, and repeat the run to resume it"
        raise OSError(error.errno, advice) from error


def _run(job: Job, files: list[File], perform: Callable[[list[Task]], list[Any]]) -> None:
    tasks = plan(files, job.options, not job.tokenizer._pool.description["uncuttable"])
    recipe = {
        "end_marker": job.end_marker,
        "tokenizer": {
            "fingerprint": fingerprint(job.tokenizer),
            "vocab_size": job.tokenizer.vocab_size,
        },
        "options": dataclasses.asdict(job.options),
        "inputs": dict(zip(portable_names(files), (file.size for file in files), strict=True)),
    }
    if (job.out / folder.MANIFEST).exists() and not job.overwrite:
        perform(_checks(job.out, recipe, tasks))
    else:
        folder.prepare(job.out, job.scratch, _resumable(recipe, tasks), job.overwrite)
        receipts = perform(tasks)
        check_unchanged(files, job.base)
        write_manifest(job, recipe, files, receipts)
    folder.remove_notes(job.out)


def _resumable(recipe: dict[str, Any], tasks: list[Task]) -> dict[str, Any]:
    """What two runs must share to be one. A run that a bad record stopped may go on, skipping."""
    names, division = list(recipe["inputs"]), 0
    for task in tasks:
        shares = [(names[file.number], start, stop) for file, start, stop in task.pieces]
        division = zlib.crc32(ascii(shares).encode(), division)
    options = {name: value for name, value in recipe["options"].items() if name != "skip_bad"}
    return {**recipe, "options": options, "isotok": isotok.__version__, "division": division}


def _checks(out: Path, recipe: dict[str, Any], tasks: list[Task]) -> list[Task]:
    """Tasks that only confirm that the finished corpus is the one that this run would make."""
    manifest = read_manifest(out)
    earlier = {**manifest, "order": list(manifest["inputs"]), "tasks": len(manifest["input_crc32"])}
    wanted = {**recipe, "order": list(recipe["inputs"]), "tasks": len(tasks)}
    if any(earlier.get(part) != wanted[part] for part in wanted):
        raise folder.other_run(out, earlier, wanted)
    for name in (folder.OFFSETS, folder.SKIPPED):
        if name in manifest["sha256"] and not is_intact(out / name, manifest["sha256"][name]):
            raise InputError(
                f"{shown(out / name)} is missing or damaged; add --overwrite to make it again"
            )
    shards = {shard["file"]: shard["sha256"] for shard in manifest["shards"]}
    return [
        task._replace(expected=(crc32, shards.get(folder.shard_name(task.number), "")))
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


def _process_count(workers: int | None) -> int:
    if workers is None:
        return usable_cpus()
    if operator.index(workers) < 1:
        raise InputError(f"workers must be at least 1, not {workers}")
    return workers


tokenize_corpus.__module__ = "isotok"
