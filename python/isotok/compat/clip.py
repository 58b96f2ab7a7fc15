"""`clip.tokenize` and `clip.simple_tokenizer.SimpleTokenizer` of OpenAI's CLIP."""

import functools
import operator
from collections.abc import Iterable
from typing import SupportsIndex

import isotok
from isotok.compat._clip_base import BpePath, Tables, load_merges
from isotok.compat._torch import torch

__all__ = ["SimpleTokenizer", "tokenize"]


class SimpleTokenizer(Tables):
    """`bpe_path` is a merges file. By default it is the shipped one."""

    def __init__(self, bpe_path: BpePath = None) -> None:
        self._tokenizer = load_merges(bpe_path)

    def encode(self, text: str) -> list[int]:
        """The ids of `text`, with no markers but those that are written in it."""
        return self._tokenizer.encode(text, parse_special=True)

    def decode(self, tokens: Iterable[SupportsIndex]) -> str:
        """The text of the ids, markers included, with a space after each word."""
        return self._tokenizer.decode(tokens)


@functools.cache
def _shipped() -> isotok.Tokenizer:
    return isotok.load("clip")


def tokenize(
    texts: str | Iterable[str], context_length: int = 77, truncate: bool = False
) -> torch.Tensor:
    """An int32 row for each text: its ids between the markers, then zeros.

    A text that does not fit is a `RuntimeError`, unless `truncate` is set.
    """
    tokenizer, length = _shipped(), operator.index(context_length)
    texts = [texts] if isinstance(texts, str) else list(texts)
    try:
        rows = tokenizer(
            texts, max_length=length, truncation=bool(truncate), parse_special=True, dtype="int32"
        )
    except isotok.InputError:
        for text in [] if truncate else texts:
            if tokenizer.count(text, add_special=True, parse_special=True) > length:
                # Callers match on OpenAI's wording.
                raise RuntimeError(
                    f"Input {text} is too long for context length {length}"
                ) from None
        raise
    return torch.from_numpy(rows["input_ids"])
