"""A torchtext tokenizer's files and options as a tensor, which is all that TorchScript can save."""

import hashlib
import json
from typing import Any, NamedTuple

import isotok
from isotok.compat._torch import torch

_VERSION = 1


class Recipe(NamedTuple):
    files: dict[str, bytes]
    options: dict[str, Any]
    """Those of `isotok.load`."""
    added: list[str]
    """The special tokens, in the order of their ids."""


def pack(recipe: Recipe) -> tuple[torch.Tensor, str]:
    """A line of JSON and then the files, with the digest of it all."""
    header = {
        "version": _VERSION,
        "sizes": {name: len(content) for name, content in recipe.files.items()},
        "options": recipe.options,
        "added": recipe.added,
    }
    data = bytearray().join([json.dumps(header).encode(), b"\n", *recipe.files.values()])
    return torch.frombuffer(data, dtype=torch.uint8).clone(), hashlib.sha256(data).hexdigest()


def unpack(packed: torch.Tensor, digest: str) -> Recipe:
    data = packed.cpu().numpy().tobytes()
    # Tokenizers are looked up by digest, so one saved model must not pass for another.
    if hashlib.sha256(data).hexdigest() != digest:
        raise isotok.VocabularyError("the vocabulary in this saved tokenizer is damaged")
    line, _, rest = data.partition(b"\n")
    header = json.loads(line)
    if header["version"] != _VERSION:
        raise isotok.VocabularyError(
            f"this saved tokenizer has format {header['version']}; upgrade isotok"
        )
    files = {}
    for name, size in header["sizes"].items():
        files[name], rest = rest[:size], rest[size:]
    return Recipe(files, header["options"], header["added"])
