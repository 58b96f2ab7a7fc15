"""`isotok show`."""

import codecs
import itertools
import re
import sys
from collections.abc import Iterable, Iterator

import click

from isotok import Tokenizer
from isotok._cli.options import TEXT_HELP, json_option, with_text, with_tokenizer
from isotok._cli.output import print_json
from isotok._visible import visible

COLOURS = [f"black on color({number})" for number in (153, 223, 157, 218, 183)]
SPACE_MARK = "\u2581"
BYTE_PIECE = re.compile("<0x[0-9A-F]{2}>")
DECODED_UNKNOWN = " \u2047 ".encode()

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


def bytes_of(tokenizer: Tokenizer, token: int) -> bytes:
    """Decoding alone would lose SentencePiece's spaces, single bytes and special tokens."""
    name = tokenizer.id_to_token(token) or ""
    if SPACE_MARK in (name[:1], name[-1:]):
        return name.replace(SPACE_MARK, " ").encode()
    decoded = tokenizer.decode_bytes([token])
    if BYTE_PIECE.fullmatch(name) and decoded != name.encode():
        return bytes.fromhex(name[3:5])
    return name.encode() if decoded in (b"", DECODED_UNKNOWN) else decoded


def spans(tokenizer: Tokenizer, ids: list[int]) -> Iterator[Span]:
    """Group tokens into the shortest runs that hold whole characters."""
    token_bytes = {token: bytes_of(tokenizer, token) for token in set(ids)}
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
