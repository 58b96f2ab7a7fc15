"""The steps of a run: find the files, plan the tasks, do them, and write the manifest."""

import errno
import os
import warnings
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from isotok._api.tokenizer import Tokenizer
from isotok._corpus.errors import NothingKept, printable, some_paths
from isotok._corpus.reading.discover import Inputs, discover
from isotok._corpus.reading.fruitless import warn_of_fruitless
from isotok._corpus.reading.inputs import Name, check_unchanged, is_bookkeeping
from isotok._corpus.reading.plan import Task, plan_tasks
from isotok._corpus.reading.skipped import SKIPPED, nothing_kept
from isotok._corpus.reading.source import File
from isotok._corpus.running.runner import Runner
from isotok._corpus.shards import folder, resume
from isotok._corpus.shards.corpus import Corpus
from isotok._corpus.shards.job import Job, TaskResult
from isotok._corpus.shards.manifest import write_manifest
from isotok._errors import InputError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_MARKERS = {
    "bos": ("start", "name one with --bos TOKEN"),
    "eos": ("end", "name one with --eos, or add --no-eos"),
}


def tokenize_corpus(
    tokenizer: Tokenizer,
    inputs: Name | Iterable[Name],
    out: Name,
    *,
    format: str | None = None,
    field: str | None = None,
    delimiter: str | None = None,
    lines: bool = False,
    separator: str | None = None,
    raw: bool = False,
    bos: bool | str = False,
    eos: bool | str = True,
    skip_bad: bool = False,
    shard_size: int | str | None = None,
    overwrite: bool = False,
    workers: int | None = None,
    dask: Any = None,
    progress: Callable[[int, int], object] | None = None,
) -> Corpus:
    """Tokenize files, folders and globs into shards in the folder `out`, and open the result.

    Calling it again resumes a run that was stopped, and repairs a finished folder. docs/corpus.md
    has the options.
    """
    corpus, found = make_corpus(
        tokenizer,
        inputs,
        out,
        bos=bos,
        eos=eos,
        overwrite=overwrite,
        workers=workers,
        dask=dask,
        progress=progress,
        format=format,
        field=field,
        delimiter=delimiter,
        lines=lines,
        separator=separator,
        raw=raw,
        skip_bad=skip_bad,
        shard_size=shard_size,
    )
    if paths := [path for path in found.left_out if not is_bookkeeping(path)]:
        message = f"left out as no data: {some_paths(paths)}; to read one, name it as an input too"
        warnings.warn(message, stacklevel=2)
    return corpus


def make_corpus(
    tokenizer: Tokenizer,
    inputs: Name | Iterable[Name],
    out: Name,
    *,
    bos: bool | str,
    eos: bool | str,
    overwrite: bool,
    workers: int | None,
    dask: Any,
    progress: Callable[[int, int], object] | None,
    **reading: Any,
) -> tuple[Corpus, Inputs]:
    """Also gives what was read, for a summary. `reading` has the options of `discover`."""
    if not isinstance(tokenizer, Tokenizer):
        raise TypeError("tokenizer must come from isotok.load")
    if not os.fspath(out):
        raise InputError("the output folder must not be empty")
    start_marker, end_marker = _marker(tokenizer, "bos", bos), _marker(tokenizer, "eos", eos)
    runner, out = Runner(workers, dask, progress), Path(out).resolve()
    found = discover(tokenizer, inputs, out, **reading)
    job = Job(
        source=found.source,
        start_marker=start_marker,
        end_marker=end_marker,
        overwrite=overwrite,
        out=out,
        scratch=folder.new_scratch(out),
    )
    try:
        with folder.locked(out):
            tasks = plan_tasks(found.source, found.files)
            results = _run(job, found.files, tasks, runner)
            corpus = Corpus(out)
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        advice = f"{error.strerror} in {printable(out)}; make room, and repeat the run to resume it"
        raise OSError(error.errno, advice) from error
    if corpus.manifest["skipped"] and not len(corpus):
        _warn_that_nothing_was_kept(corpus.manifest["skipped"], out)
    else:
        by_task = (result.fruitless if result else () for result in results)
        warn_of_fruitless(found, tasks, by_task, stacklevel=3)
    return corpus, found


def _run(job: Job, files: list[File], tasks: list[Task], runner: Runner) -> list[TaskResult | None]:
    """A task that a finished corpus did not need again has no result."""
    # Imported late, so that a run that is refused does not wait for NumPy.
    from isotok._corpus.shards.task import repair_shard, write_shard

    settings = resume.settings_of(job, files)
    if finished := None if job.overwrite else resume.finished_run(job.out, settings, tasks):
        results = runner.run(partial(repair_shard, job, finished), tasks)
    else:
        resume.prepare(job, settings, tasks)
        results = runner.run(partial(write_shard, job), tasks)
    if not finished or not finished.has_index:
        check_unchanged(files, job.source.base)
        job.scratch.mkdir(parents=True, exist_ok=True)
        write_manifest(job, settings, files, [result for result in results if result])
    folder.remove_partial(job.out)
    return results


def _warn_that_nothing_was_kept(skipped: int, out: Path) -> None:
    with (out / SKIPPED).open("rb") as lines:
        warnings.warn(nothing_kept(skipped, lines.readline()), NothingKept, stacklevel=4)


def _marker(tokenizer: Tokenizer, option: str, value: bool | str) -> int | None:
    if not isinstance(value, bool | str):
        raise TypeError(f"{option} must be True, False or a token")
    place, cure = _MARKERS[option]
    if value is False:
        return None
    if value is True:
        description = tokenizer._pool.description
        own = description.get(f"{place}_marker")
        # GPT-2 puts nothing before a text, but it has a token for that role.
        own = description.get(f"{option}_id") if own is None else own
        if own is None:
            raise InputError(f"this tokenizer has no {place} marker; {cure}")
        return int(own)
    if (named := tokenizer.token_to_id(value)) is None:
        raise InputError(f"the {place} marker {value!r} is not in the vocabulary")
    return named


tokenize_corpus.__module__ = "isotok"
