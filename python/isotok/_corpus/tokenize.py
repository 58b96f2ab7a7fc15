"""The steps of a run: find the files, plan the tasks, do them, and write the manifest."""

import dataclasses
import errno
import os
import warnings
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, Literal

from isotok._api.tokenizer import Tokenizer
from isotok._corpus.errors import NothingKept, printable, some_paths
from isotok._corpus.reading.discover import Inputs, discover
from isotok._corpus.reading.fruitless import warn_of_fruitless
from isotok._corpus.reading.inputs import Name, check_unchanged, is_bookkeeping
from isotok._corpus.reading.options import CHAT_FORMATS
from isotok._corpus.reading.plan import Task, plan_tasks
from isotok._corpus.reading.skipped import SKIPPED, nothing_kept, place_in_words
from isotok._corpus.reading.source import File
from isotok._corpus.running.runner import Runner
from isotok._corpus.shards import folder, resume
from isotok._corpus.shards.chat_settings import new_chat_settings
from isotok._corpus.shards.corpus import Corpus
from isotok._corpus.shards.job import Job, TaskResult
from isotok._corpus.shards.manifest import write_manifest
from isotok._errors import InputError
from isotok._runtime import messages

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
    chat: bool = False,
    train_on: Literal["assistant", "last", "all"] | None = None,
    skip_bad: bool = False,
    shard_size: int | str | None = None,
    overwrite: bool = False,
    workers: int | None = None,
    dask: Any = None,
    progress: Callable[[int, int], object] | None = None,
) -> Corpus:
    """Tokenize files, folders and globs into shards in the folder `out`, and open the result.

    Calling it again resumes a run that was stopped, and repairs a finished folder. With `chat`,
    each record is a chat, and gets a mask by `train_on`, which is "assistant" by default.
    docs/corpus.md has the options.
    """
    corpus, found = make_corpus(
        tokenizer,
        inputs,
        out,
        bos=bos,
        eos=eos,
        chat=bool(chat),
        train_on=train_on,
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
    chat: bool,
    train_on: str | None,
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
    check_chat_options(chat=chat, train_on=train_on, bos=bos, eos=eos, **reading)
    if chat:
        chats = new_chat_settings(tokenizer, "assistant" if train_on is None else train_on)
        start_marker = end_marker = None
    else:
        chats = None
        start_marker, end_marker = _marker(tokenizer, "bos", bos), _marker(tokenizer, "eos", eos)
    runner, out = Runner(workers, dask, progress), Path(out).resolve()
    found = discover(tokenizer, inputs, out, chat=chat, **reading)
    job = Job(
        source=found.source,
        start_marker=start_marker,
        end_marker=end_marker,
        chats=chats,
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
    if unprinted := corpus.manifest.get("unprinted"):
        place = printable(place_in_words(unprinted))
        warnings.warn(messages.unprinted(f"{unprinted['messages']:,}", place), stacklevel=3)
    return corpus, found


def check_chat_options(*, chat: bool, train_on: str | None, **options: Any) -> None:
    """Refuses the options of `tokenize_corpus` that are only for chats, or only for texts."""
    if not chat:
        if train_on is not None:
            raise InputError("--train-on is for chats; add --chat")
        return
    if options["bos"] is not False or not isinstance(options["eos"], bool):
        marker = "--eos" if options["bos"] is False else "--bos"
        raise InputError(f"{marker} does not go with --chat: the chat template writes all markers")
    given = [f"--{name}" for name in ("lines", "raw") if options[name]]
    given += [f"--{name}" for name in ("separator", "delimiter") if options[name] is not None]
    if options["format"] not in (None, *CHAT_FORMATS):
        given.append(f"--format {printable(options['format'])}")
    if given:
        raise InputError(
            f"{given[0]} does not go with --chat, which reads JSON Lines, JSON and Parquet"
        )
    if options["field"] == "":
        raise InputError("--field must not be empty")


def _run(job: Job, files: list[File], tasks: list[Task], runner: Runner) -> list[TaskResult | None]:
    """A task that a finished corpus did not need again has no result."""
    # Imported late, so that a run that is refused does not wait for NumPy.
    from isotok._corpus.shards.task import repair_shard, write_shard

    settings = resume.settings_of(job, files)
    if finished := None if job.overwrite else resume.finished_run(job.out, settings, tasks):
        job = _at_time(job, finished.time)
        results = runner.run(partial(repair_shard, job, finished), tasks)
    else:
        job = _at_time(job, resume.prepare(job, settings, tasks))
        results = runner.run(partial(write_shard, job), tasks)
    if not finished or not finished.has_index:
        check_unchanged(files, job.source.base)
        job.scratch.mkdir(parents=True, exist_ok=True)
        if job.chats:
            settings["time"] = job.chats.time
        write_manifest(job, settings, files, [result for result in results if result])
    folder.remove_partial(job.out)
    return results


def _at_time(job: Job, time: str | None) -> Job:
    """A template may print the date, which must not change when a run goes on the next day."""
    return dataclasses.replace(job, chats=job.chats._replace(time=time)) if job.chats else job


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
