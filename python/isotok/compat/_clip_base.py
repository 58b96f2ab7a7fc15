"""What OpenAI's `SimpleTokenizer` and open_clip's have in common."""

import os
from pathlib import Path

import isotok
from isotok._runtime.forks import cached_property

BpePath = str | os.PathLike[str] | None

_MOST_MERGES = 48_894
_MOST_IDS = 49_408


def source_of(bpe_path: BpePath) -> str | dict[str, Path]:
    """Both projects read the merges alone, whatever vocabulary lies beside them."""
    return "clip" if bpe_path is None else {Path(bpe_path).name: Path(bpe_path)}


def load_merges(bpe_path: BpePath) -> isotok.Tokenizer:
    """Both projects stop at OpenAI's number of merges, whatever the file."""
    tokenizer = isotok.load(source_of(bpe_path), clean="openai")
    if tokenizer.vocab_size <= _MOST_IDS:
        return tokenizer
    return isotok.load(source_of(bpe_path), num_merges=_MOST_MERGES)


class Tables:
    _tokenizer: isotok.Tokenizer

    @cached_property
    def encoder(self) -> dict[str, int]:
        """Each token's id. Changing it does not change the tokenizer."""
        return self._tokenizer.get_vocab()

    @cached_property
    def decoder(self) -> dict[int, str]:
        """Each id's token."""
        return {id: token for token, id in self.encoder.items()}
