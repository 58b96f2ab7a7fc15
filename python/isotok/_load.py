"""Finds a vocabulary's files and hands their bytes to the module."""

from pathlib import Path

from isotok._errors import VocabularyError
from isotok._pool import Source
from isotok._tokenizer import Tokenizer

_SHIPPED = {
    name: Path(__file__).parent / f"vocabularies/{name}.txt.gz" for name in ("gpt2", "clip")
}


def load(source: str) -> Tokenizer:
    """Load "gpt2" or "clip"."""
    if not isinstance(source, str):
        raise TypeError("source must be a string")
    if source not in _SHIPPED:
        raise VocabularyError(f'{source!r} is neither "gpt2" nor "clip"')
    path = _SHIPPED[source]
    return Tokenizer(Source({path.name: path.read_bytes()}, {}, {}))
