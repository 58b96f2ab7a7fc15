"""`isotok corpus`."""

import contextlib
import os
import re
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click

import isotok
from isotok._cli.options import json_option, with_tokenizer
from isotok._cli.output import print_json, print_text
from isotok._visible import visible

_ESCAPES = {"\\n": "\n", "\\r": "\r", "\\t": "\t", "\\f": "\f", "\\\\": "\\"}
_OFFSETS_AT_ONCE = 1 << 18


def _unescape(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    return text and re.sub(r"\\[nrtf\\]", lambda escape: _ESCAPES[escape[0]], text)


def _read_size(_context: click.Context, _option: click.Parameter, text: str | None) -> int | None:
    from isotok._corpus.reading.options import parse_size

    try:
        return None if text is None else parse_size(text)
    except isotok.InputError as error:
        raise click.BadParameter(f"{error}.") from None


def _read_bos(_context: click.Context, _option: click.Parameter, token: str | None) -> bool | str:
    # An input's name, such as "data", may well be a token too.
    if token and os.path.lexists(token):
        raise click.BadParameter(f"{token!r} is a file or folder; write --bos after the inputs.")
    return token is not None and (token or True)


@click.command()
@with_tokenizer
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option("-o", "--out", required=True, metavar="DIR", help="The folder for the shards.")
@click.option(
    "--format",
    type=click.Choice(["text", "jsonl", "parquet", "csv", "tsv"]),
    help="The format of every input, whatever its name says.",
)
@click.option(
    "--field",
    metavar="NAME",
    help="The field or column with the text, if not 'text'; a number, if a table has no header.",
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
@click.option("--raw", is_flag=True, help="Keep every byte of plain text, and the quotes in TSV.")
@click.option(
    "--bos",
    is_flag=False,
    flag_value="",
    callback=_read_bos,
    metavar="[TOKEN]",
    help="Start each document with the tokenizer's start marker, or with this token.",
)
@click.option("--eos", metavar="TOKEN", help="End each document with this token.")
@click.option("--no-eos", is_flag=True, help="Put no end marker after a document.")
@click.option("--skip-bad", is_flag=True, help="List bad records in DIR/skipped.jsonl, and go on.")
@click.option(
    "--shard-size", callback=_read_size, metavar="SIZE", help="Input per shard, such as 64M."
)
@click.option("--overwrite", is_flag=True, help="Replace another run in DIR.")
@click.option(
    "--workers", type=click.IntRange(1), metavar="N", help="Processes; one per CPU by default."
)
@click.option("--dask", metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
@json_option("the summary")
def corpus(
    tokenizer: isotok.Tokenizer,
    inputs: tuple[str, ...],
    out: str,
    eos: str | None,
    no_eos: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Tokenize a training corpus into shards of ids.

    Each INPUT is a file, a folder or a glob, of plain text, JSON Lines, a JSON array, Parquet, CSV
    or TSV. Text may be packed as .gz, .xz, .bz2 or .zst. Repeat the command to resume a run that
    was stopped, or to repair a damaged folder.

    Example: isotok corpus -t gpt2 'data/*.jsonl.gz' --out tokens
    """
    for names, clash in [
        ("--eos and --no-eos", no_eos and eos is not None),
        ("--lines and --separator", options["lines"] and options["separator"] is not None),
        ("--workers and --dask", options["workers"] and options["dask"] is not None),
    ]:
        if clash:
            raise click.UsageError(f"Choose one of {names}.")
    from isotok._corpus.running.local import LEAN_LIBRARIES

    os.environ.update({**LEAN_LIBRARIES, **os.environ})
    started = time.perf_counter()
    with _reported_warnings(), _progress_bar() as progress:
        marker = not no_eos if eos is None else eos
        made = isotok.tokenize_corpus(
            tokenizer, inputs, out, eos=marker, progress=progress, **options
        )
    manifest = made.manifest
    summary = {
        **{name: manifest[name] for name in ("documents", "tokens", "skipped", "dtype")},
        "shards": len(manifest["shards"]),
        "files": len(manifest["inputs"]),
        "bytes": sum(manifest["inputs"].values()),
        "seconds": round(time.perf_counter() - started, 3),
    }
    _note_empty_documents(made)
    if as_json:
        print_json(summary)
    else:
        print_text(_describe(summary, out))


def _describe(summary: dict[str, Any], out: str) -> str:
    def counted(name: str) -> str:
        return f"{summary[name]:,} {name.removesuffix('s') if summary[name] == 1 else name}"

    dtype = "uint16" if summary["dtype"] == "<u2" else "uint32"
    lines = [
        f"read:    {counted('files')}, {counted('bytes')}, in {summary['seconds']:.1f} s",
        f"corpus:  {counted('documents')}, {counted('tokens')}",
        f"output:  {counted('shards')} of {dtype} in {out}",
    ]
    if summary["skipped"]:
        lines.append(f"skipped: {summary['skipped']:,}, listed in {Path(out, 'skipped.jsonl')}")
    return "\n".join(map(visible, lines))


def _warn(message: object, *_details: object) -> None:
    click.echo(f"isotok: warning: {visible(str(message))}", err=True)


def _note_empty_documents(made: "isotok.Corpus") -> None:
    markers = sum(made.manifest.get(key) is not None for key in ("start_marker", "end_marker"))
    count = 0
    for first in range(0, len(made), _OFFSETS_AT_ONCE):
        offsets = made.offsets[first : first + _OFFSETS_AT_ONCE + 1]
        count += int((offsets[1:] - offsets[:-1] == markers).sum())
    if count:
        _warn(
            f"{count:,} of the documents {'is' if count == 1 else 'are'} empty; a record with an "
            "empty text gives one, such as a table's row of units or totals"
        )


@contextlib.contextmanager
def _reported_warnings() -> Iterator[None]:
    from isotok._corpus.errors import NothingKept

    with warnings.catch_warnings():
        warnings.showwarning = _warn  # type: ignore[assignment]
        warnings.simplefilter("error", NothingKept)
        try:
            yield
        except NothingKept as warning:
            raise click.ClickException(str(warning)) from None


@contextlib.contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    if not (sys.stderr and sys.stderr.isatty()):
        yield None
        return
    # Importing rich would slow every other subcommand.
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.DownloadColumn(),
        progress.TransferSpeedColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
