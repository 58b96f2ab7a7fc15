"""`isotok check`."""

import sys
from typing import Any

import click

import isotok
from isotok._cli.options import json_option, load, with_load_options
from isotok._cli.output import print_json, print_text
from isotok._visible import visible

_MOST_SPECIAL_TOKENS = 20
_LONGEST_TOKEN = 60


@click.command()
@click.argument("path")
@with_load_options
@json_option('an object with "ok", and the description or the error')
def check(path: str, load_options: dict[str, Any], as_json: bool) -> None:
    """Say what a vocabulary is, or why it is refused.

    PATH is a file or a model's folder. The exit status is 0 if it loads, 1 if it is refused, and
    2 for a mistake in the command.

    Example: isotok check models/roberta-base
    """
    try:
        description = load(path, load_options)._pool.description
    except isotok.IsotokError as error:
        if not as_json:
            raise
        print_json({"ok": False, "error": type(error).__name__, "message": str(error)})
        sys.exit(1)
    if as_json:
        special_tokens = dict(description["special_tokens"])
        shown = ("format", "model", "vocab_size", "special_tokens", "missing_bytes")
        facts = {name: description[name] for name in shown}
        print_json({"ok": True, **facts, "special_tokens": special_tokens})
    else:
        print_text("\n".join(map(visible, _lines(description))))


def _lines(description: dict[str, Any]) -> list[str]:
    special, missing = description["special_tokens"], description["missing_bytes"]
    lines = [
        f"format:         {description['format']}",
        f"model:          {description['model']}",
        f"size:           {description['vocab_size']}",
        f"missing bytes:  {missing or 'none'}",
        f"special tokens: {len(special) or 'none'}",
    ]
    for token, id_ in special[:_MOST_SPECIAL_TOKENS]:
        lines.append(f"{id_:>9}  {token[:_LONGEST_TOKEN]}{'...' * (len(token) > _LONGEST_TOKEN)}")
    if len(special) > _MOST_SPECIAL_TOKENS:
        lines.append(f"  and {len(special) - _MOST_SPECIAL_TOKENS} more, which --json lists")
    return lines
