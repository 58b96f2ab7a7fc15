"""Turns files, folders and globs into a list of files, in an order that no machine changes."""

# A corpus may have a million files, and `Path` objects for them cost too much.
# ruff: noqa: PTH112, PTH113, PTH114, PTH116, PTH119, PTH118, PTH100, PTH120, PTH122, PTH207, PTH208

import glob
import os
import re
import stat
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from isotok._corpus.errors import changed, printable
from isotok._corpus.reading.signatures import SUFFIXES
from isotok._corpus.reading.source import File
from isotok._errors import InputError

Name = str | os.PathLike[str]

# This file marks a folder as a run's output, which is never searched for inputs.
LOCK = ".isotok-lock"
_COMPRESSIONS = {".zstd": "zstd", **{suffix: kind for kind, suffix in SUFFIXES.items()}}
_FORMATS = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".jsonlines": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
    ".csv": "csv",
    ".tsv": "tsv",
}
# What Spark, Hadoop, Dask and Databricks write beside their data.
_BOOKKEEPING = re.compile(r"_SUCCESS|_(common_)?metadata|_(started|committed)_(vacuum)?[0-9]+")


class Search(NamedTuple):
    """The files that one folder or glob gave."""

    name: str
    numbers: list[int]


def find_files(
    inputs: Name | Iterable[Name], out: Path, format: str | None
) -> tuple[list[File], list[Search]]:
    """A file that is reached twice counts once."""
    names = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    patterns = [os.fspath(name) for name in names]
    if not all(isinstance(pattern, str) for pattern in patterns):
        raise TypeError("inputs must be strings or paths")
    if not patterns:
        raise InputError("there are no inputs")
    files: dict[str, File] = {}
    searches: dict[str, list[int]] = {}
    real_folder, starred = cache(os.path.realpath), _starred_folders(patterns, out)
    for pattern in patterns:
        parent = os.path.dirname(pattern)
        search = os.path.join(parent, "*") if parent in starred else pattern
        is_found = False
        for path in _expand(pattern):
            is_found, (folder, leaf) = True, os.path.split(path)
            is_link = os.path.islink(path)
            real = os.path.realpath(path) if is_link else os.path.join(real_folder(folder), leaf)
            if real.startswith(f"{out}{os.sep}"):
                raise InputError(
                    f"the input {printable(path)} is in the output folder; choose another"
                )
            if real not in files:
                files[real] = _describe(len(files), path, format)
            if path == search:
                files[real] = files[real]._replace(is_named=True)
            else:
                searches.setdefault(search, []).append(files[real].number)
        if not is_found:
            raise InputError(f"found no file at '{printable(pattern)}'")
    return list(files.values()), [Search(*each) for each in searches.items()]


def _starred_folders(patterns: list[str], out: Path) -> set[str]:
    """The folders of which every entry is named, as a shell names them for `data/*`."""
    named: dict[str, set[str]] = {}
    for folder, leaf in map(os.path.split, patterns):
        named.setdefault(folder, set()).add(leaf)

    def is_starred(folder: str, leaves: set[str]) -> bool:
        try:
            entries = [name for name in os.listdir(folder or ".") if not name.startswith(".")]
        except OSError:
            return False
        # The output folder appears only with the first run, and the second must find the same.
        unnamed = (os.path.join(folder, name) for name in entries if name not in leaves)
        is_whole = all(_is_output(path) or os.path.realpath(path) == str(out) for path in unnamed)
        return is_whole and any(os.path.isfile(os.path.join(folder, leaf)) for leaf in leaves)

    return {
        folder for folder, leaves in named.items() if len(leaves) > 1 and is_starred(folder, leaves)
    }


def suffix_of(path: str) -> str:
    """In lower case, and without that of a compression: ".jsonl" for "A.JSONL.gz"."""
    stem, suffix = os.path.splitext(path.lower())
    return os.path.splitext(stem)[1] if suffix in _COMPRESSIONS else suffix


def format_by_name(path: str) -> str:
    return _FORMATS.get(suffix_of(path), "text")


def is_bookkeeping(path: str) -> bool:
    return bool(_BOOKKEEPING.fullmatch(os.path.basename(path)))


def portable_names(files: list[File]) -> list[str]:
    """Paths from the folder that holds them all, so that a corpus may move."""
    absolute = cache(lambda folder: os.path.join(os.path.abspath(folder), ""))
    folders = {absolute(os.path.dirname(file.path)) for file in files}
    has_one_drive = len({os.path.splitdrive(folder)[0] for folder in folders}) == 1
    root = os.path.join(os.path.commonpath(list(folders)), "") if has_one_drive else ""
    places = (os.path.split(file.path) for file in files)
    return [absolute(folder)[len(root) :].replace(os.sep, "/") + leaf for folder, leaf in places]


def check_unchanged(files: list[File], base: Path) -> None:
    for file in files:
        status = os.stat(os.path.join(base, file.path))
        if (status.st_size, status.st_mtime_ns) != (file.size, file.modified):
            raise changed(file.path)


def _expand(pattern: str) -> Iterator[str]:
    if os.path.lexists(pattern):
        yield from _walk(pattern, set())
        return
    matches = glob.glob(pattern, recursive=True)
    outputs = {folder for folder in set(map(os.path.dirname, matches)) if _is_output(folder)}
    walked: set[str] = set()
    for path in sorted(matches, key=lambda path: path.split(os.sep)):  # noqa: PTH206
        if os.path.dirname(path) not in outputs:
            yield from _walk(path, walked)


def _walk(path: str, walked: set[str]) -> Iterator[str]:
    if not os.path.isdir(path):
        yield path
    elif (real := os.path.realpath(path)) not in walked and not _is_output(path):
        walked.add(real)
        for name in sorted(os.listdir(path)):
            if not name.startswith("."):
                yield from _walk(os.path.join(path, name), walked)


def _is_output(folder: str) -> bool:
    return os.path.lexists(os.path.join(folder, LOCK))


def _describe(number: int, path: str, format: str | None) -> File:
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        raise InputError(
            f"{printable(path)} is a pipe or a device; save its contents as a file first"
        )
    compression = _COMPRESSIONS.get(os.path.splitext(path)[1].lower(), "")
    format = format or format_by_name(path)
    return File(number, path, status.st_size, status.st_mtime_ns, format, compression)
