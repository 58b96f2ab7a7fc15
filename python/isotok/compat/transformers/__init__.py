"""transformers' `AutoTokenizer`, for versions 4.57 and 5."""

from isotok.compat.transformers.auto import AutoTokenizer

__all__ = ["AutoTokenizer"]
