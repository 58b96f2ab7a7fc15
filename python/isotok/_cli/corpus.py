"""`isotok corpus`."""

import os
import time
from collections import Counter
from typing import Any

import click

import isotok
from isotok._cli.chat_summary import chat_lines, chat_summary
from isotok._cli.jobs import (
    INPUTS_HELP,
    counted,
    print_summary,
    progress_bars,
    summary_of,
    with_inputs,
)
from isotok._cli.options import json_option, with_tokenizer
from isotok._cli.output import print_json, warn

_OFFSETS_AT_ONCE = 1 << 18


def _read_bos(_context: click.Context, _option: click.Parameter, token: str | None) -> bool | str:
    # An input's name, such as "data", may well be a token too.
    if token and os.path.lexists(token):
        raise click.BadParameter(f"{token!r} is a file or folder; write --bos after the inputs.")
    return token is not None and (token or True)


@click.command(epilog=INPUTS_HELP)
@with_tokenizer
@click.option("-o", "--out", required=True, metavar="DIR", help="The folder for the shards.")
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
@click.option(
    "--chat",
    is_flag=True,
    help="Each record is a chat: apply the chat template, and write a mask beside each shard. "
    "--field then names the messages.",
)
@click.option(
    "--train-on",
    type=click.Choice(["assistant", "last", "all"]),
    help="What a chat's mask marks: the assistant's turns (the default), the last one, or all.",
)
@click.option("--overwrite", is_flag=True, help="Replace another run in DIR.")
@with_inputs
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

    Repeat the command to resume a run that was stopped, or to repair a damaged folder.

    Example: isotok corpus -t gpt2 'data/*.jsonl.gz' --out tokens
    """
    from isotok._corpus.tokenize import check_chat_options, make_corpus

    if no_eos and eos is not None:
        raise click.UsageError("Choose one of --eos and --no-eos.")
    started, marker = time.perf_counter(), not no_eos if eos is None else eos
    try:
        check_chat_options(eos=marker, **options)
    except isotok.InputError as error:
        raise click.UsageError(f"{error}.") from None
    with progress_bars() as new_bar:
        progress = new_bar("Tokenizing", "bytes")
        made, found = make_corpus(tokenizer, inputs, out, eos=marker, progress=progress, **options)
    manifest, lengths, has_chats = made.manifest, _count_lengths(made), options["chat"]
    summary = {
        **{name: manifest[name] for name in ("documents", "tokens", "skipped", "dtype")},
        "shards": len(manifest["shards"]),
        **(chat_summary(manifest, lengths) if has_chats else {}),
        **summary_of(found),
        "seconds": round(time.perf_counter() - started, 3),
    }
    _note_empty_documents(manifest, lengths)
    if as_json:
        return print_json(summary)
    dtype = "uint16" if summary["dtype"] == "<u2" else "uint32"
    masks = ", with masks," if has_chats else ""
    lines = [
        f"corpus:  {counted(summary, 'documents')}, {counted(summary, 'tokens')}",
        *(chat_lines(summary) if has_chats else []),
        f"output:  {counted(summary, 'shards')} of {dtype}{masks} in {out}",
    ]
    return print_summary(summary, found, out, lines)


def _count_lengths(made: "isotok.Corpus") -> Counter[int]:
    """How many documents have each length. The offsets of a large corpus do not fit in memory."""
    import numpy as np

    counts: Counter[int] = Counter()
    for first in range(0, len(made), _OFFSETS_AT_ONCE):
        some = np.diff(made.offsets[first : first + _OFFSETS_AT_ONCE + 1])
        lengths, times = np.unique(some, return_counts=True)
        counts.update(dict(zip(lengths.tolist(), times.tolist(), strict=True)))
    return counts


def _note_empty_documents(manifest: dict[str, Any], lengths: Counter[int]) -> None:
    markers = sum(manifest.get(key) is not None for key in ("start_marker", "end_marker"))
    if count := lengths[markers]:
        warn(
            f"{count:,} of the documents {'is' if count == 1 else 'are'} empty; a record with an "
            "empty text gives one, such as a table's row of units or totals"
        )
