"""What `corpus` and `train` share: the options for reading and running, progress and warnings."""

import contextlib
import functools
import os
import re
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import isotok
from isotok._cli.options import Command
from isotok._cli.output import print_text, warn
from isotok._visible import visible

if TYPE_CHECKING:
    from isotok._corpus.reading.discover import Inputs

INPUTS_HELP = """Each INPUT is a file, a folder or a glob, of plain text, JSON Lines, a JSON array,
Parquet, CSV or TSV. Text may be packed as .gz, .xz, .bz2 or .zst. A data set's README, licence and
metadata are left out, unless they are named too."""

Progress = Callable[[int, int], None]
"""Told what is done, and what there is in all."""

_ESCAPES = {"\\n": "\n", "\\r": "\r", "\\t": "\t", "\\f": "\f", "\\\\": "\\"}


def _unescape(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    return text and re.sub(r"\\[nrtf\\]", lambda escape: _ESCAPES[escape[0]], text)


def _read_size(_context: click.Context, _option: click.Parameter, text: str | None) -> int | None:
    from isotok._corpus.reading.options import parse_size

    try:
        return None if text is None else parse_size(text)
    except isotok.InputError as error:
        raise click.BadParameter(f"{error}.") from None


def with_inputs(command: Command) -> Command:
    """Add INPUT, and the options of `tokenize_corpus` that say how and where it is read."""

    @click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
    @click.option(
        "--format",
        type=click.Choice(["text", "jsonl", "parquet", "csv", "tsv"]),
        help="The format of every input, whatever its name says.",
    )
    @click.option(
        "--field",
        metavar="NAME",
        help="The field or column with the text, if not 'text'; a number, if there is no header.",
    )
    @click.option(
        "--delimiter",
        callback=_unescape,
        metavar="CHAR",
        help=r"What stands between a table's cells, such as ';' or '\t', if no header shows it.",
    )
    @click.option("--lines", is_flag=True, help="Plain text has a document per line, not per file.")
    @click.option(
        "--separator",
        callback=_unescape,
        metavar="TEXT",
        help=r"Plain text has this between its documents, such as '\n\n'.",
    )
    @click.option("--raw", is_flag=True, help="Keep every byte of plain text, and quotes in TSV.")
    @click.option(
        "--skip-bad", is_flag=True, help="List bad records in DIR/skipped.jsonl, and go on."
    )
    @click.option(
        "--shard-size", callback=_read_size, metavar="SIZE", help="Input per task, such as 64M."
    )
    @click.option(
        "--workers", type=click.IntRange(1), metavar="N", help="Processes; one per CPU by default."
    )
    @click.option("--dask", metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
    @functools.wraps(command)
    def run(**options: Any) -> None:
        if options["lines"] and options["separator"] is not None:
            raise click.UsageError("Choose one of --lines and --separator.")
        if options["workers"] and options["dask"] is not None:
            raise click.UsageError("Choose one of --workers and --dask.")
        from isotok._corpus.running.local import LEAN_LIBRARIES

        os.environ.update({**LEAN_LIBRARIES, **os.environ})
        with _reported_warnings():
            command(**options)

    return run


def counted(summary: dict[str, Any], name: str) -> str:
    return f"{summary[name]:,} {name.removesuffix('s') if summary[name] == 1 else name}"


def summary_of(inputs: "Inputs") -> dict[str, Any]:
    return {
        "files": len(inputs.files),
        "bytes": sum(file.size for file in inputs.files),
        "left_out": inputs.left_out,
    }


def _formats(inputs: "Inputs") -> list[str]:
    """A line, if a file's contents gave its format, or if plain text stands among records."""
    from isotok._corpus.errors import some_paths

    counts = Counter(file.format for file in inputs.files)
    texts = [file.path for file in inputs.files if file.format == "text"] if len(counts) > 1 else []
    if not texts and not any(file.is_detected for file in inputs.files):
        return []
    parts = [f"{count:,} {format}" for format, count in counts.items() if format != "text"]
    parts += [f"{len(texts):,} text ({some_paths(texts)})"] if texts else []
    return [f"formats: {', '.join(parts)}"]


def print_summary(summary: dict[str, Any], inputs: "Inputs", out: str, lines: list[str]) -> None:
    """`lines` come between what was read and what was not."""
    from isotok._corpus.errors import some_paths

    read = f"{counted(summary, 'files')}, {counted(summary, 'bytes')}"
    lines = [f"read:    {read}, in {summary['seconds']:.1f} s", *_formats(inputs), *lines]
    if inputs.left_out:
        lines.append(f"left out: {some_paths(inputs.left_out)}")
    if summary["skipped"]:
        lines.append(f"skipped: {summary['skipped']:,}, listed in {Path(out, 'skipped.jsonl')}")
    print_text("\n".join(map(visible, lines)))


@contextlib.contextmanager
def _reported_warnings() -> Iterator[None]:
    from isotok._corpus.errors import NothingKept

    with warnings.catch_warnings():
        warnings.showwarning = warn  # type: ignore[assignment]
        warnings.simplefilter("error", NothingKept)
        try:
            yield
        except NothingKept as warning:
            raise click.ClickException(str(warning)) from None


@contextlib.contextmanager
def progress_bars() -> Iterator[Callable[[str, str], Progress]]:
    """Gives a function that makes a bar from a label and a unit. A bar shows from its first use."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda _label, _unit: lambda _done, _total: None
        return
    # Importing rich would slow every other subcommand.
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        "{task.description}",
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        "{task.completed:,} of {task.total:,} {task.fields[unit]}",
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=4,
    ) as bars:

        def new_bar(label: str, unit: str) -> Progress:
            task = functools.cache(lambda total: bars.add_task(label, total=total, unit=unit))
            return lambda done, total: bars.update(task(total), completed=done)

        yield new_bar
