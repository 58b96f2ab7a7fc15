"""From what a user asks for to the files, each with its format, and the way to read them."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from isotok._api.tokenizer import Tokenizer
from isotok._corpus.errors import printable, some_paths
from isotok._corpus.reading.detection import UNSURE, detect_format
from isotok._corpus.reading.inputs import Name, find_files
from isotok._corpus.reading.options import CHAT_FORMATS, TABLES, ReadOptions, parse_size
from isotok._corpus.reading.plan import default_shard_size
from isotok._corpus.reading.side_files import side_files
from isotok._corpus.reading.source import File, Source
from isotok._errors import InputError

_DEFAULT_FIELD = "text"


class Inputs(NamedTuple):
    source: Source
    files: list[File]
    left_out: list[str]
    """The paths of the files that came with the data, and are not read."""
    fruitless: list[str]
    """The folders and globs of which every file was left out."""


def discover(
    tokenizer: Tokenizer,
    inputs: Name | Iterable[Name],
    out: Path,
    *,
    format: str | None = None,
    field: str | None = None,
    delimiter: str | None = None,
    lines: bool = False,
    separator: str | None = None,
    raw: bool = False,
    skip_bad: bool = False,
    shard_size: int | str | None = None,
    chat: bool = False,
    wanted_tasks: int | None = None,
) -> Inputs:
    """No input may lie in `out`. docs/corpus.md has the options.

    Without `shard_size`, it is chosen for up to `wanted_tasks` tasks.
    """
    found, searches = find_files(inputs, out, format)
    options = ReadOptions(
        format=format,
        field=("" if chat else _DEFAULT_FIELD) if field is None else field,
        delimiter=delimiter,
        lines=bool(lines),
        separator=separator,
        raw=bool(raw),
        skip_bad=bool(skip_bad),
        shard_size=default_shard_size(found, wanted_tasks)
        if shard_size is None
        else parse_size(shard_size),
        chat=chat,
    )
    source = Source(options, tokenizer, Path.cwd())
    # Whoever names a field or a delimiter expects records, whatever the files are called.
    expects_records = chat or field is not None or delimiter is not None
    unsure = set()
    for file in found if format is None else ():
        if file.format == "text":
            detected = detect_format(file, source, expects_records=expects_records)
            if detected == UNSURE:
                unsure.add(file.path)
            elif detected != "text":
                found[file.number] = file._replace(format=detected, is_detected=True)
    aside = side_files(found, searches, source)
    kept = (file for file in found if file.number not in aside)
    files = [file._replace(number=number) for number, file in enumerate(kept)] if aside else found
    if chat:
        _refuse_formats_without_chats(files)
    else:
        _check_options_apply(options, {file.format for file in files})
    if not expects_records:
        _refuse_records_as_text(options, files)
    _warn_of_tables([file.path for file in files if file.path in unsure])
    return Inputs(
        source,
        files,
        [found[number].path for number in sorted(aside)],
        [search.name for search in searches if aside.issuperset(search.numbers)],
    )


def _refuse_records_as_text(options: ReadOptions, files: list[File]) -> None:
    """With `--lines`, a file of JSON Lines may be meant either way."""
    detected = next((file for file in files if file.is_detected), None)
    if detected and options.separator_bytes:
        option = "--lines" if options.lines else "--separator"
        raise InputError(
            f"{printable(detected.path)} looks like {detected.format}, but {option} is for plain "
            "text; add --field to read its records, or --format text to read it as text"
        )


def _refuse_formats_without_chats(files: list[File]) -> None:
    """An empty file shows no format, and is in no task."""
    if paths := [file.path for file in files if file.size and file.format not in CHAT_FORMATS]:
        raise InputError(
            f"chats are read from JSON Lines, JSON and Parquet, not from plain text or a table: "
            f"{some_paths(paths)}; name only the files with chats, or add --format jsonl"
        )


def _warn_of_tables(paths: list[str]) -> None:
    if paths:
        warnings.warn(
            f"what looks like a table is read as plain text: {some_paths(paths)}; add --format csv "
            "and --field to read a column, or --format text if it is meant so",
            stacklevel=3,
        )


def _check_options_apply(options: ReadOptions, formats: set[str]) -> None:
    if options.delimiter is not None and formats.isdisjoint(TABLES):
        raise InputError(
            "--delimiter is for CSV and TSV, and no input is known to be either; add --format csv, "
            "or for what stands between documents of plain text, use --separator"
        )
    if formats == {"text"} and options.format is None and options.field != _DEFAULT_FIELD:
        problem = "every input is read as plain text, which has no fields; add --format"
        if options.column_number is not None:
            raise InputError(f"--field names a column, but {problem} csv or tsv")
        warnings.warn(f"--field has no effect: {problem}", stacklevel=3)
