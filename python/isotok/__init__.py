"""Exact, sandboxed tokenizers: one WebAssembly module for Python, Node and the browser."""

from isotok._batch import Batch
from isotok._errors import InputError, IsotokError, LimitError, SandboxError, VocabularyError
from isotok._limits import Limits
from isotok._load import from_pretrained, load
from isotok._stream import DecodeStream
from isotok._tokenizer import Tokenizer

__version__ = "0.1.0"
__all__ = [
    "Batch",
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
]

# Tracebacks and pickles name the public place, so private modules can move.
for _name in __all__:
    globals()[_name].__module__ = __name__
