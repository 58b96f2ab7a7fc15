"""tiktoken's public names, in modules named like its own."""

from isotok.compat.tiktoken import core, load, model, registry
from isotok.compat.tiktoken.core import Encoding
from isotok.compat.tiktoken.model import encoding_for_model, encoding_name_for_model
from isotok.compat.tiktoken.registry import get_encoding, list_encoding_names

# The release that this follows. Libraries read it to decide which encodings they may ask for.
__version__ = "0.14.0"

__all__ = [
    "Encoding",
    "core",
    "encoding_for_model",
    "encoding_name_for_model",
    "get_encoding",
    "list_encoding_names",
    "load",
    "model",
    "registry",
]
