"""`isotok count`."""

import click

from isotok import Tokenizer
from isotok._cli.options import TEXT_HELP, json_option, with_text, with_tokenizer
from isotok._cli.output import print_json


@click.command(epilog=TEXT_HELP)
@with_tokenizer
@with_text
@json_option('{"count": N}')
def count(
    tokenizer: Tokenizer, text: str, add_special: bool, parse_special: bool, as_json: bool
) -> None:
    """Print how many tokens a text has.

    Example: isotok count -t gpt2 --file book.txt
    """
    total = tokenizer.count(text, add_special=add_special, parse_special=parse_special)
    if as_json:
        print_json({"count": total})
    else:
        click.echo(total)
