"""Caps on what a file or a text may cost. The module enforces them."""

from dataclasses import dataclass, fields


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Past any of these, isotok raises `LimitError`."""

    file_size: int = 128 << 20
    """Bytes in one file, after decompression."""
    entries: int = 1_000_000
    """Tokens or merges in a vocabulary, and so the highest id."""
    token_length: int = 4096
    """Bytes in one token, as the vocabulary spells it."""
    text_size: int = 256 << 20
    """Bytes in one text, to encode or decoded."""
    memory: int = 2 << 30
    """Bytes of memory for one running call, the vocabulary included."""
    work: int = 256
    """Steps per byte of input."""

    def __post_init__(self) -> None:
        for field in fields(self):
            if type(getattr(self, field.name)) is not int:
                raise TypeError(f"the limit {field.name} must be an integer")
