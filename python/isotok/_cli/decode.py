"""`isotok decode`."""

import sys
from typing import Any

import click

from isotok import Tokenizer
from isotok._cli.options import json_option, with_tokenizer
from isotok._cli.output import print_json, print_text
from isotok._cli.reading import read_ids


@click.command()
@with_tokenizer
@click.argument("words", nargs=-1, metavar="[ID]...")
@click.option("--skip-special", is_flag=True, help="Leave out special tokens.")
@click.option(
    "--skip-unknown", is_flag=True, help="Leave out ids that have no token, such as -100."
)
@click.option(
    "--raw", is_flag=True, help="Write the exact bytes to a file or pipe, adding no newline."
)
@json_option("a string")
def decode(
    tokenizer: Tokenizer, words: tuple[str, ...], raw: bool, as_json: bool, **skips: Any
) -> None:
    """Print the text of some ids.

    The ids come from the arguments or else from standard input, in either form that encode
    prints: 15496 995 or [15496, 995]. Bytes that are no whole character become U+FFFD. On a
    terminal, control characters are spelled out.

    Example: isotok decode -t gpt2 15496 995
    """
    if raw and as_json:
        raise click.UsageError("Choose one of --raw and --json.")
    ids = read_ids(words, signed=skips["skip_unknown"])
    if as_json:
        print_json(tokenizer.decode(ids, **skips))
    elif raw and not sys.stdout.isatty():
        click.echo(tokenizer.decode_bytes(ids, **skips), nl=False)
    else:
        print_text(tokenizer.decode(ids, **skips))
