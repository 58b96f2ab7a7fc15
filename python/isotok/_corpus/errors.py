"""What goes wrong with an input, and how to say it."""

from importlib import import_module
from typing import Any

from isotok._errors import InputError, IsotokError
from isotok._visible import visible

# The most bytes of one record, or of a text with no safe boundary, that are held at once.
MAX_RECORD_BYTES = 16 << 20
_MOST_PATHS = 20

CODE_FENCE = "this is a Markdown code fence; remove it, and the one at the end"


class BadFile(Exception):
    """Nothing more can be read from this file."""


class NothingKept(UserWarning):
    """Every record was skipped. The command makes it an error."""


def printable(name: object) -> str:
    """Safe for a terminal, also in a traceback."""
    return visible(str(name))


def listed(names: list[str]) -> str:
    some = ", ".join(repr(name[:60]) for name in names[:10])
    return (some or "none") + (", ..." if len(names) > 10 else "")


def some_paths(paths: list[str]) -> str:
    more = f" and {len(paths) - _MOST_PATHS:,} more" if len(paths) > _MOST_PATHS else ""
    return printable(", ".join(paths[:_MOST_PATHS]) + more)


def not_utf8(error: UnicodeDecodeError) -> str:
    return f"byte {error.object[error.start]:#04x} is not UTF-8; convert the file to UTF-8"


def changed(path: str) -> InputError:
    return InputError(f"{printable(path)} changed while it was being read")


def require(module: str, purpose: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        raise IsotokError(f"{purpose} needs {package}; install the extra [{extra}]") from error
