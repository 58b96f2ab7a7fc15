"""`isotok train`."""

import time
from functools import partial
from pathlib import Path
from typing import Any

import click

import isotok
from isotok._cli.jobs import (
    INPUTS_HELP,
    counted,
    print_summary,
    progress_bars,
    summary_of,
    with_inputs,
)
from isotok._cli.options import LOAD_OPTIONS, json_option
from isotok._cli.output import print_json

_SETTINGS = ("vocab_size", "pattern", "special_tokens", "min_frequency", "limits")


@click.command(epilog=INPUTS_HELP)
@click.option("-o", "--out", required=True, metavar="DIR", help="The folder for the tokenizer.")
@click.option(
    "--vocab-size",
    type=int,
    required=True,
    metavar="N",
    help="Tokens in all, with the 256 bytes and the markers.",
)
@click.option(
    "--pattern",
    default="gpt2",
    metavar="NAME",
    help="How to split text: gpt2 (the default), cl100k, o200k, llama3, qwen2 or an expression.",
)
@click.option(
    "--special",
    "special_tokens",
    multiple=True,
    metavar="TOKEN",
    help="A marker, such as '<|end|>'. Can be repeated.",
)
@click.option("--min-frequency", default=0, metavar="N", help="Merge no pair that is rarer.")
@LOAD_OPTIONS["limits"]
@click.option("--overwrite", is_flag=True, help="Replace a tokenizer in DIR.")
@with_inputs
@json_option("the summary")
def train(
    inputs: tuple[str, ...], out: str, overwrite: bool, as_json: bool, **options: Any
) -> None:
    """Train a byte-level BPE vocabulary.

    Example: isotok train data/ --vocab-size 32768 --special '<|end|>' --out my-tokenizer
    """
    from isotok._api.train import Trainer
    from isotok._corpus.running.runner import Runner
    from isotok._corpus.training.folder import check_folder, write_folder
    from isotok._corpus.training.train import train_on_corpus

    started, settings = time.perf_counter(), {name: options.pop(name) for name in _SETTINGS}
    new_trainer = partial(Trainer, **settings)
    try:
        new_trainer().close()
    except isotok.InputError as error:
        raise click.UsageError(f"{error}.") from error
    check_folder(out, overwrite)
    with progress_bars() as new_bar:
        runner = Runner(options.pop("workers"), options.pop("dask"), new_bar("Counting", "bytes"))
        merging = new_bar("Merging", "tokens")
        trained = train_on_corpus(
            new_trainer,
            inputs,
            Path(out).resolve(),
            runner,
            lambda size: merging(size, settings["vocab_size"]),
            **options,
        )
    write_folder(out, trained)
    summary = {
        "vocab_size": trained.tokenizer.vocab_size,
        "bytes_per_token": round(trained.bytes_per_token, 3),
        "documents": trained.documents,
        "pieces": trained.pieces,
        "skipped": len(trained.skipped),
        **summary_of(trained.inputs),
        "seconds": round(time.perf_counter() - started, 3),
    }
    if as_json:
        return print_json(summary)
    lines = [
        f"counted: {counted(summary, 'documents')}, {trained.pieces:,} distinct pieces",
        f"trained: {summary['vocab_size']:,} tokens, in {out}",
        f"sample:  {trained.bytes_per_token:.2f} bytes per token",
    ]
    return print_summary(summary, trained.inputs, out, lines)
