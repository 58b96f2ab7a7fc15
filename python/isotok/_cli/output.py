"""Output and warnings, with no commands for a terminal in users' text. Output is always UTF-8."""

import json
import re
import sys

import click

from isotok._visible import visible

# Every control character but the tab and the line feed.
TERMINAL_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def print_text(text: str) -> None:
    """Print a line: unchanged to a file or a pipe, with its controls spelled out on a terminal."""
    if sys.stdout.isatty():
        text = TERMINAL_CONTROLS.sub(lambda control: visible(control[0]), text)
    click.echo(text.encode())


def print_json(value: object) -> None:
    click.echo(json.dumps(value))


def warn(message: object, *_details: object) -> None:
    print(f"isotok: warning: {visible(str(message))}", file=sys.stderr)
