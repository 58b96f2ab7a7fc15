"""Caps on what a file or a text may cost. The module enforces them."""

from dataclasses import dataclass, fields

from isotok._runtime import messages, protocol


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Past any of these, isotok raises `LimitError`."""

    file_size: int = protocol.DEFAULT_FILE_SIZE
    """Bytes in one file, after decompression."""
    entries: int = protocol.DEFAULT_ENTRIES
    """Tokens or merges in a vocabulary, and so the highest id."""
    token_length: int = protocol.DEFAULT_TOKEN_LENGTH
    """Bytes in one token, as the vocabulary spells it."""
    text_size: int = protocol.DEFAULT_TEXT_SIZE
    """Bytes in one text, to encode or decoded."""
    memory: int = protocol.DEFAULT_MEMORY
    """Bytes of memory for one running call, the vocabulary included."""
    work: int = protocol.DEFAULT_WORK
    """Steps per byte of input."""

    def __post_init__(self) -> None:
        for field in fields(self):
            if type(getattr(self, field.name)) is not int:
                raise TypeError(messages.not_an_integer(f"the limit {field.name}"))
