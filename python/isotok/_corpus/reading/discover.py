"""From what a user asks for to the files, each with its format, and the way to read them."""

import re
import warnings
from collections.abc import Iterable
from pathlib import Path

from isotok._api.tokenizer import Tokenizer
from isotok._corpus.reading.csv_layout import has_header
from isotok._corpus.reading.inputs import Name, find_files, without_bookkeeping
from isotok._corpus.reading.options import TABLES, ReadOptions, parse_size
from isotok._corpus.reading.plan import default_shard_size
from isotok._corpus.reading.signatures import SIGNATURE_BYTES, identify
from isotok._corpus.reading.source import File, Source
from isotok._corpus.reading.streams import read_head
from isotok._errors import InputError

_DEFAULT_FIELD = "text"
# An object that starts on one line, or an array of objects.
_JSON_RECORDS = re.compile(rb'\s*(\{[ \t]*|\[\s*\{\s*)"')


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
    wanted_tasks: int | None = None,
) -> tuple[Source, list[File]]:
    """No input may lie in `out`. docs/corpus.md has the options.

    Without `shard_size`, it is chosen for up to `wanted_tasks` tasks.
    """
    files = find_files(inputs, out, format)
    options = ReadOptions(
        format=format,
        field=_DEFAULT_FIELD if field is None else field,
        delimiter=delimiter,
        lines=bool(lines),
        separator=separator,
        raw=bool(raw),
        skip_bad=bool(skip_bad),
        shard_size=default_shard_size(files, wanted_tasks)
        if shard_size is None
        else parse_size(shard_size),
    )
    source = Source(options, tokenizer, Path.cwd())
    # Whoever names a field or a delimiter expects records, whatever the files are called.
    if format is None and (field is not None or delimiter is not None):
        files = [_with_detected_format(file, source) for file in files]
    files = without_bookkeeping(files)
    _check_options_apply(options, {file.format for file in files})
    return source, files


def _with_detected_format(file: File, source: Source) -> File:
    if file.format != "text":
        return file
    head = read_head(source.base, file)
    if _JSON_RECORDS.match(head):
        return file._replace(format="jsonl", is_detected=True)
    if head and source.options.column_number is None:
        lines = head.decode(errors="replace").split("\n")
        if has_header([f"{line}\n" for line in lines], source.options):
            return file._replace(format="csv", is_detected=True)
    with source.open(file) as stream:
        is_parquet = identify(stream.read(SIGNATURE_BYTES)) == "Parquet"
    return file._replace(format="parquet", is_detected=True) if is_parquet else file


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
