"""Text and ids, from the arguments or from standard input."""

import os
import re
import reprlib
import sys
from collections.abc import Sequence

import click


def read_text(words: Sequence[str], *, raw: bool = False) -> str:
    if words:
        return from_utf8(os.fsencode(" ".join(words)), "the arguments")
    if sys.stdin is None:
        raise click.UsageError("There are no arguments, and standard input is closed.")
    text = from_utf8(sys.stdin.buffer.read(), "standard input")
    return text if raw else text.removeprefix("\ufeff").replace("\r\n", "\n").rstrip("\n")


def from_utf8(data: bytes, origin: str) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise click.ClickException(
            f"{origin}, line {line}: byte {data[error.start]:#04x} is not UTF-8; "
            "convert the text to UTF-8 first"
        ) from None


def read_ids(words: Sequence[str], *, signed: bool = False) -> list[int]:
    """Read numbers apart by spaces or commas, perhaps in one pair of square brackets."""
    text = read_text(words).strip()
    if text.startswith("[") and text.endswith("]"):
        text = text[1:-1]
    fields = text.replace(",", " ").split()
    for place, field in enumerate(fields, start=1):
        if not re.fullmatch("[0-9]{1,10}", field.removeprefix("-") if signed else field):
            raise click.ClickException(
                f"item {place}: {reprlib.repr(field)} is not a token id; "
                "write ids as 15496 995 or [15496, 995]"
            )
    return [int(field) for field in fields]
