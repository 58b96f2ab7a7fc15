"""Options that several subcommands share."""

import functools
from collections.abc import Callable
from typing import Any

import click

import isotok
from isotok._cli.reading import read_text

Command = Callable[..., None]

TEXT_HELP = """Several TEXT arguments are joined by spaces; put -- before one that starts with a
dash. With none, standard input is one text in UTF-8. Its byte order mark and final newlines are
dropped and CRLF becomes LF, so a file gives the same result however it was saved. Use --raw to
tokenize every byte."""


def with_tokenizer(command: Command) -> Command:
    """Add -t, and pass what it loads as `tokenizer`."""

    @click.option(
        "-t",
        "--tokenizer",
        "source",
        required=True,
        metavar="SOURCE",
        help="What isotok.load takes, such as gpt2 or clip.",
    )
    @functools.wraps(command)
    def run(source: str, **options: Any) -> None:
        command(tokenizer=isotok.load(source), **options)

    return run


def with_text(command: Command) -> Command:
    """Add TEXT and how to encode it, and pass `text`, `add_special` and `parse_special`."""

    @click.argument("words", nargs=-1, metavar="[TEXT]...")
    @click.option("--add-special", is_flag=True, help="Add the model's start and end tokens.")
    @click.option(
        "--parse-special",
        is_flag=True,
        help="Read markers such as <|endoftext|> as special tokens, not as text.",
    )
    @click.option("--raw", is_flag=True, help="Take standard input exactly as it is.")
    @functools.wraps(command)
    def run(words: tuple[str, ...], raw: bool, **options: Any) -> None:
        command(text=read_text(words, raw=raw), **options)

    return run


def json_option(shape: str) -> Callable[[Command], Command]:
    return click.option("--json", "as_json", is_flag=True, help=f"Print JSON: {shape}.")
