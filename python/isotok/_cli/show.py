"""`isotok show`."""

import codecs
import itertools
import sys
from collections.abc import Iterable, Iterator

import click

from isotok import Tokenizer
from isotok._cli.options import TEXT_HELP, json_option, with_text, with_tokenizer
from isotok._cli.output import print_json
from isotok._visible import visible

COLOURS = [f"black on color({number})" for number in (153, 223, 157, 218, 183)]

Span = tuple[str, list[int]]


@click.command(epilog=TEXT_HELP)
@with_tokenizer
@with_text
@json_option('an array of {"text": ..., "ids": [...]}')
def show(
    tokenizer: Tokenizer, text: str, add_special: bool, parse_special: bool, as_json: bool
) -> None:
    """Show coloured tokens above their ids.

    A space is drawn as a dot, and invisible characters are spelled out. Tokens that share the
    bytes of one character stand together, their ids joined by "+".

    Example: isotok show -t gpt2 "Tokenizers are odd"
    """
    ids = tokenizer.encode(text, add_special=add_special, parse_special=parse_special)
    if as_json:
        print_json([{"text": piece, "ids": group} for piece, group in spans(tokenizer, ids)])
    else:
        draw(spans(tokenizer, ids))


def spans(tokenizer: Tokenizer, ids: list[int]) -> Iterator[Span]:
    """Group tokens into the shortest runs that hold whole characters."""
    distinct = set(ids)
    token_bytes = dict(zip(distinct, tokenizer._token_bytes(distinct), strict=True))
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    text, start = "", 0
    for end, token in enumerate(ids, start=1):
        text += decoder.decode(token_bytes[token], final=end == len(ids))
        unfinished, _ = decoder.getstate()
        if not unfinished:
            yield text, ids[start:end]
            text, start = "", end


def draw(pieces: Iterable[Span]) -> None:
    """Print pairs of lines as wide as the terminal: the texts, then the ids."""
    # Importing rich would slow every other subcommand.
    from rich.cells import cell_len
    from rich.console import Console
    from rich.text import Text

    console = Console(soft_wrap=True)
    line_width = console.width
    texts, numbers, used = Text(), Text(style="dim"), 0
    for (text, ids), colour in zip(pieces, itertools.cycle(COLOURS)):
        label = visible(text).replace(" ", "·")
        label = label.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding)
        number = "+".join(map(str, ids))
        width = max(cell_len(label), len(number)) + 1
        if used and used + width > line_width:
            console.print(texts, numbers, sep="\n", end="\n\n")
            texts, numbers, used = Text(), Text(style="dim"), 0
        texts.append(label, colour).append(" " * (width - cell_len(label)))
        numbers.append(number.ljust(width))
        used += width
    if used:
        console.print(texts, numbers, sep="\n")
