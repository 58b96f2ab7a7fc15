"""Whether the output folder holds this very run, and what of it can be kept."""

import dataclasses
import json
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from isotok._api.tokenizer import Tokenizer
from isotok._corpus.errors import printable
from isotok._corpus.reading.inputs import format_by_name, is_bookkeeping, portable_names
from isotok._corpus.reading.options import TABLES
from isotok._corpus.reading.plan import Task
from isotok._corpus.reading.skipped import SKIPPED
from isotok._corpus.reading.source import File
from isotok._corpus.shards import folder
from isotok._corpus.shards.atomic import is_intact
from isotok._corpus.shards.fingerprint import fingerprint, template_fingerprint
from isotok._corpus.shards.job import REVISION, Job, TaskResult
from isotok._corpus.shards.manifest import read_manifest
from isotok._errors import InputError

_COMPARED = ("inputs", "options", "tokenizer", "end_marker", "start_marker", "formats", "templates")


class FinishedRun(NamedTuple):
    checksums: list[tuple[int, str, str]]
    """For each task, the CRC-32 of its inputs, and the SHA-256 of its shard and mask, if any."""
    has_index: bool
    """Whether `offsets.npy` and `skipped.jsonl` are intact."""
    time: str | None
    """That of its `ChatSettings`."""


def settings_of(job: Job, files: list[File]) -> dict[str, Any]:
    """All that decides the output, as the manifest records it."""
    tokenizer, names = job.source.tokenizer, portable_names(files)
    named = list(zip(names, files, strict=True))
    options, of_chats = dataclasses.asdict(job.source.options), {}
    if job.chats:
        options.update(field=options["field"] or None, train_on=job.chats.train_on)
        of_chats = {"templates": template_fingerprint(tokenizer), "time": job.chats.time}
    else:
        # Earlier releases compare all options, and have no such one.
        del options["chat"]
    return {
        "start_marker": job.start_marker,
        "end_marker": job.end_marker,
        "tokenizer": {"fingerprint": fingerprint(tokenizer), "vocab_size": tokenizer.vocab_size},
        **of_chats,
        "options": options,
        "inputs": {name: file.size for name, file in named},
        "formats": {name: file.format for name, file in named if file.is_detected},
    }


def finished_run(out: Path, settings: dict[str, Any], tasks: list[Task]) -> FinishedRun | None:
    """None if the folder has no corpus to lose. Raises if it has another one."""
    if not (out / folder.MANIFEST).exists():
        return None
    manifest = read_manifest(out)
    if not manifest["documents"]:
        return None
    earlier, wanted = _comparable(manifest), _comparable(settings)
    earlier.update(order=list(earlier["inputs"]), tasks=len(manifest["input_crc32"]))
    wanted.update(order=list(wanted["inputs"]), tasks=len(tasks))
    if earlier != wanted:
        raise _other_run(out, earlier, wanted)
    shards = {
        shard["file"]: (shard["sha256"], shard.get("mask", {}).get("sha256", ""))
        for shard in manifest["shards"]
    }
    checksums = [
        (crc32, *shards.get(folder.shard_name(number), ("", "")))
        for number, crc32 in enumerate(manifest["input_crc32"])
    ]
    index = [name for name in (folder.OFFSETS, SKIPPED) if name in manifest["sha256"]]
    has_index = all(is_intact(out / name, manifest["sha256"][name]) for name in index)
    return FinishedRun(checksums, has_index, manifest.get("time"))


def prepare(job: Job, settings: dict[str, Any], tasks: list[Task]) -> str | None:
    """Keeps the work of an unfinished run with the same plan, and clears any other if allowed.

    Returns the time for chat templates, which is the earlier run's if its work is kept.
    """
    folder.remove_scratches(job.out)
    plan, stored = _plan(settings, tasks), folder.read_plan(job.out)
    earlier = stored and {**_comparable(stored), "division": stored.get("division")}
    wanted = {**_comparable(plan), "division": plan["division"]}
    if earlier == wanted and not (job.out / folder.MANIFEST).exists():
        job.scratch.mkdir()
        return stored.get("time")
    if folder.shard_paths(job.out) and not job.overwrite:
        raise _other_run(job.out, earlier, wanted)
    folder.start_again(job.out, job.scratch, plan)
    return plan.get("time")


def is_current(result: TaskResult, task: Task, tokenizer: Tokenizer) -> bool:
    """Whether this release would do a task as the one that wrote `result` did."""
    if result.revision >= REVISION:
        return result.revision == REVISION
    # Up to revision 2, Unigram and WordLevel could take a document's "</s>" for the marker, and a
    # token from `with_tokens` could share its id with another.
    pool = tokenizer._pool
    found_markers = any(model in pool.description["model"] for model in ("Unigram", "WordLevel"))
    if found_markers or pool.source.options.get("new_tokens"):
        return False
    if result.revision == 2:
        return True
    # The first release could lose text from these, and skipped records that are now read.
    files = [segment.file for segment in task.segments]
    is_affected = any(file.format in TABLES or file.compression == "xz" for file in files)
    return not is_affected and not result.skipped


def _plan(settings: dict[str, Any], tasks: list[Task]) -> dict[str, Any]:
    """What two runs must share to be one. A run that a bad record stopped may go on, skipping."""
    names, division = list(settings["inputs"]), 0
    for task in tasks:
        shares = [(names[file.number], start, stop) for file, start, stop in task.segments]
        division = zlib.crc32(ascii(shares).encode(), division)
    options = {name: value for name, value in settings["options"].items() if name != "skip_bad"}
    return {**settings, "options": options, "division": division}


def _comparable(settings: dict[str, Any]) -> dict[str, Any]:
    # The first release listed an empty `_SUCCESS` among the inputs.
    sizes = settings.get("inputs", {}).items()
    inputs = {name: size for name, size in sizes if size or not is_bookkeeping(name)}
    # Earlier releases wrote `delimiter`, `formats` and `start_marker` only where they were used.
    options = {"delimiter": None, **settings.get("options", {})}
    detected = settings.get("formats", {})
    # Each input's format counts, and not whether its name, its contents or --format gave it.
    given = options.pop("format", None)
    formats = {name: given or detected.get(name) or format_by_name(name) for name in inputs}
    compared = {key: settings.get(key) for key in _COMPARED}
    return {**compared, "inputs": inputs, "options": options, "formats": formats}


def _other_run(out: Path, earlier: dict[str, Any], wanted: dict[str, Any]) -> InputError:
    return InputError(
        f"{printable(out)} holds another run ({printable(_difference(earlier, wanted))}); "
        "choose another folder, or add --overwrite"
    )


def _difference(earlier: dict[str, Any], wanted: dict[str, Any]) -> str:
    if not earlier:
        return "its shards have no manifest"
    if (had_chats := "chat" in earlier["options"]) != ("chat" in wanted["options"]):
        return "it read chats, as --chat does" if had_chats else "it read texts, not chats"
    for part in ("inputs", "options"):
        before, now = earlier[part] or {}, wanted[part]
        for name in [*now, *before]:
            if part == "inputs" and before.get(name) != now.get(name):
                if name not in now:
                    return f"the input {name} is gone, or is left out now unless it is named too"
                return f"the input {name} {'changed' if name in before else 'is new'}"
            if before.get(name) != now.get(name):
                return f"its option {name} was {json.dumps(before.get(name))}"
    for name, format in earlier["formats"].items():
        if format != wanted["formats"][name]:
            return (
                f"it read an input in another format: {name} as {format}, as --format {format} does"
            )
    part = next(part for part in wanted if earlier.get(part) != wanted[part])
    reasons = {
        "tokenizer": "it had another tokenizer",
        "templates": "it had another chat template",
        "end_marker": "it had another end marker",
        "start_marker": "it had another start marker",
    }
    return reasons.get(part, "its inputs were in another order, or divided in another way")
