"""The choices that decide which documents the files hold, and how they are divided into tasks."""

import operator
import re
from dataclasses import dataclass

from isotok._corpus.reading.chat_rows import message_fields
from isotok._errors import InputError

FORMATS = ("text", "jsonl", "parquet", "csv", "tsv")
TABLES = ("csv", "tsv")
CHAT_FORMATS = ("jsonl", "parquet")
_MIN_SHARD_SIZE = 1024
_MAX_SEPARATOR = 256
_UNITS = {"": 0, "K": 10, "M": 20, "G": 30}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """A corpus's manifest records these."""

    format: str | None
    field: str
    """Empty for chats whose messages have one of the usual names."""
    delimiter: str | None
    lines: bool
    separator: str | None
    raw: bool
    skip_bad: bool
    shard_size: int
    chat: bool

    def __post_init__(self) -> None:
        if not isinstance(self.field, str) or not isinstance(self.separator, str | None):
            raise TypeError("field and separator must be strings")
        if not isinstance(self.delimiter, str | None):
            raise TypeError("delimiter must be a string")
        if self.delimiter is not None and not re.fullmatch('[^"\r\n\0]', self.delimiter):
            raise InputError(
                "the delimiter must be one character, and no quote or newline, "
                f"not {self.delimiter!r}"
            )
        if self.format not in (None, *FORMATS):
            raise InputError(f"format must be one of {', '.join(FORMATS)}, not {self.format!r}")
        if self.lines and self.separator is not None:
            raise InputError("choose one of lines and separator")
        if self.separator is not None and not 0 < len(self.separator_bytes) <= _MAX_SEPARATOR:
            raise InputError(f"a separator must have 1 to {_MAX_SEPARATOR} bytes")
        if b"\r" in self.separator_bytes and not self.raw:
            raise InputError("a separator's \\n also matches CRLF; to match \\r itself, add --raw")
        if self.shard_size < _MIN_SHARD_SIZE:
            raise InputError(f"the shard size must be at least {_MIN_SHARD_SIZE} bytes")

    @property
    def fields(self) -> list[str]:
        """The names under which a record may have its text or its messages."""
        return message_fields(self.field) if self.chat else [self.field]

    @property
    def column_number(self) -> int | None:
        """Set if the field is a number, which means that tables have no header."""
        return int(self.field) if re.fullmatch("[0-9]{1,9}", self.field) else None

    @property
    def separator_bytes(self) -> bytes:
        """What stands between the documents of plain text. Empty if a file is one document."""
        return b"\n" if self.lines else (self.separator or "").encode(errors="surrogateescape")


def parse_size(size: int | str) -> int:
    if not isinstance(size, str):
        return operator.index(size)
    if not (match := re.fullmatch("([0-9]{1,15}) ?(?:([KMG])I?)?B?", size.upper())):
        raise InputError(f"{size!r} is not a size such as 64M")
    return int(match[1]) << _UNITS[match[2] or ""]
