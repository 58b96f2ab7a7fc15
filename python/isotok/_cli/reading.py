"""Text and ids, from the arguments, a file or standard input."""

import os
import re
import reprlib
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from isotok._cli.output import warn


def read_text(words: Sequence[str], *, raw: bool = False) -> str:
    if words:
        return from_utf8(os.fsencode(" ".join(words)), "the arguments")
    if sys.stdin is None:
        raise click.UsageError("There are no arguments, and standard input is closed.")
    return _as_text(sys.stdin.buffer.read(), "standard input", raw)


def read_file(path: str, *, raw: bool) -> str:
    if path == "-":
        return read_text([], raw=raw)
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise click.ClickException(f"cannot read {path}: {error.strerror}") from None
    return _as_text(data, path, raw)


def point_to_file_option(words: Sequence[str]) -> None:
    """A file's name is a text too, so this only warns."""
    # Unlike `Path`, this takes a text that is too long for a name as no file.
    names = [name for name in [" ".join(words), *words] if os.path.isfile(name)]  # noqa: PTH113
    if names and (names[0] == " ".join(words) or len(names) == len(words)):
        warn(
            f"{names[0]} is a file, but its name was taken as the text; "
            f"to read the file, write --file {shlex.quote(names[0])}"
        )


def _as_text(data: bytes, origin: str, raw: bool) -> str:
    text = from_utf8(data, origin)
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
