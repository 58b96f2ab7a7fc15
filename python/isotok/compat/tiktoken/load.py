"""Reads and writes the ranks that `Encoding` takes."""

import base64
import os
from collections.abc import Mapping
from pathlib import Path

import isotok
from isotok._files.download import keep
from isotok._runtime import messages
from isotok.compat.tiktoken._cache import fetch, has_digest

Location = str | os.PathLike[str]


def load_tiktoken_bpe(
    tiktoken_bpe_file: Location, expected_hash: str | None = None
) -> dict[bytes, int]:
    """The ranks in a `.tiktoken` file, at a path or a URL."""
    # Any pattern will do, because no text is split.
    tokenizer = isotok.load(_read(tiktoken_bpe_file, expected_hash), pattern="gpt2")
    return _ranks_of(tokenizer)


def data_gym_to_mergeable_bpe_ranks(
    vocab_bpe_file: Location,
    encoder_json_file: Location,
    vocab_bpe_hash: str | None = None,
    encoder_json_hash: str | None = None,
    clobber_one_byte_tokens: bool = False,
) -> dict[bytes, int]:
    """The ranks in a pair of files like GPT-2's. The JSON's ids always hold, also for bytes."""
    merges, vocab = (
        _read(vocab_bpe_file, vocab_bpe_hash),
        _read(encoder_json_file, encoder_json_hash),
    )
    return _ranks_of(isotok.load(merges, vocab=vocab))


def dump_tiktoken_bpe(bpe_ranks: Mapping[bytes, int], tiktoken_bpe_file: Location) -> None:
    path, content = Path(tiktoken_bpe_file), _file_of(bpe_ranks)
    if path.exists() and not path.is_file():
        # A pipe or a device cannot be replaced.
        path.write_bytes(content)
    else:
        # The first lines of a file of ranks would load as a smaller vocabulary.
        keep(content, path.resolve())


def _read(location: Location, sha256: str | None) -> bytes:
    location = os.fspath(location)
    if location.startswith(("http://", "https://")):
        return fetch(location, sha256)
    content = Path(location).read_bytes()
    if not has_digest(content, sha256):
        raise isotok.VocabularyError(messages.wrong_digest(location, sha256))
    return content


def _file_of(ranks: Mapping[bytes, int]) -> bytes:
    # Whisper has an empty token, which its file spells "=".
    return b"".join(
        b"%b %d\n" % (base64.b64encode(token) or b"=", ranks[token])
        for token in sorted(ranks, key=ranks.__getitem__)
    )


def _ranks_of(tokenizer: isotok.Tokenizer) -> dict[bytes, int]:
    ids = sorted({*tokenizer.get_vocab().values()} - {*tokenizer.special_tokens.values()})
    return dict(zip(tokenizer._token_bytes(ids), ids, strict=True))
