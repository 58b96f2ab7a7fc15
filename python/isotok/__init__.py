"""Exact, sandboxed tokenizers: one WebAssembly module for Python, Node and the browser."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from isotok._api.batch import Batch
from isotok._api.limits import Limits
from isotok._api.load import from_pretrained, load
from isotok._api.stream import DecodeStream
from isotok._api.tokenizer import Tokenizer
from isotok._api.train import train
from isotok._errors import InputError, IsotokError, LimitError, SandboxError, VocabularyError

__version__ = "0.1.0"
__all__ = [
    "Batch",
    "Corpus",
    "DecodeStream",
    "InputError",
    "IsotokError",
    "LimitError",
    "Limits",
    "SandboxError",
    "Tokenizer",
    "VocabularyError",
    "from_pretrained",
    "load",
    "open_corpus",
    "tokenize_corpus",
    "train",
]
# Imported on first use, so that they cost other programs no start-up time.
_LATE = {"Corpus": "shards.corpus", "open_corpus": "shards.corpus", "tokenize_corpus": "tokenize"}

if _TYPE_CHECKING:
    from isotok._corpus.shards.corpus import Corpus, open_corpus
    from isotok._corpus.tokenize import tokenize_corpus
else:

    def __getattr__(name: str) -> object:
        if name not in _LATE:
            raise AttributeError(f"module 'isotok' has no attribute {name!r}")
        return getattr(_import_module(f"isotok._corpus.{_LATE[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_LATE})


# Tracebacks and pickles name the public place, so private modules can move.
for _name in set(__all__) - set(_LATE):
    globals()[_name].__module__ = __name__
