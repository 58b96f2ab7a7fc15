"""Chats, tools and templates, from a file, an argument or standard input."""

import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from isotok._cli.reading import from_utf8

_SPACES = re.compile(r"\s*")
# The keys of a chat that reach the template. A request to a server has others, such as "model".
_KEYS = ("messages", "tools", "documents")


def _read(source: str) -> tuple[str, str]:
    """What messages call a source, and its text."""
    if source.lstrip().startswith(("[", "{")) and not os.path.exists(source):  # noqa: PTH110
        origin, data = "the argument", os.fsencode(source)
    elif source != "-":
        origin, data = source, Path(source).read_bytes()
    elif sys.stdin is None:
        raise click.UsageError("There is no CHAT, and standard input is closed.")
    else:
        origin, data = "standard input", sys.stdin.buffer.read()
    return origin, from_utf8(data, origin).removeprefix("\ufeff")


def _values(origin: str, text: str) -> Iterator[tuple[int, Any]]:
    """Each JSON value, with the line on which it starts."""
    decoder, line, start, end = json.JSONDecoder(), 1, 0, 0
    while (at := _SPACES.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line, start = line + text.count("\n", start, at), at
        try:
            value, end = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            place = f"{origin}, line {error.lineno}, column {error.colno}"
            raise click.ClickException(f"{place}: this is not JSON: {error.msg}") from None
        except (RecursionError, ValueError):
            reason = "the JSON is nested too deeply, or has too long a number"
            raise click.ClickException(f"{origin}, line {line}: {reason}") from None
        yield line, value


def read_chats(source: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each chat's place, and its arguments for `render_chat`."""
    origin, text = _read(source)
    values = list(_values(origin, text))
    if not values:
        raise click.ClickException(f"{origin} is empty; give a JSON list of messages")
    if all(isinstance(value, dict) and "role" in value for _, value in values):
        values = [(1, [message for _, message in values])]
    for line, value in values:
        place = origin if len(values) == 1 else f"{origin}, line {line}"
        chat = value if isinstance(value, dict) else {"messages": value}
        if "messages" not in chat:
            raise click.ClickException(f'{place}: the object has neither "messages" nor "role"')
        yield place, {key: chat[key] for key in _KEYS if key in chat}


def read_tools(source: str) -> list[Any]:
    values = (value for _, value in _values(*_read(source)))
    return [tool for value in values for tool in (value if isinstance(value, list) else [value])]


def read_template(source: str) -> str:
    """A file's text. A word that is no file is a template's name."""
    is_text = "{{" in source or "{%" in source
    if is_text or (source.isidentifier() and not Path(source).is_file()):
        return source
    return from_utf8(Path(source).read_bytes(), source).removeprefix("\ufeff")
