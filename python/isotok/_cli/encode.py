"""`isotok encode`."""

import click

from isotok import Tokenizer
from isotok._cli.options import TEXT_HELP, json_option, with_text, with_tokenizer
from isotok._cli.output import print_json


@click.command(epilog=TEXT_HELP)
@with_tokenizer
@with_text
@json_option("an array of ids")
def encode(
    tokenizer: Tokenizer, text: str, add_special: bool, parse_special: bool, as_json: bool
) -> None:
    """Print the ids of a text.

    Example: isotok encode -t clip "a photo of a cat"
    """
    ids = tokenizer.encode(text, add_special=add_special, parse_special=parse_special)
    if as_json:
        print_json(ids)
    else:
        click.echo(" ".join(map(str, ids)))
