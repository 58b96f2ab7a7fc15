"""The tokenizers of open_clip, in modules named like its own."""

from isotok.compat.open_clip.factory import get_tokenizer
from isotok.compat.open_clip.tokenizer import SimpleTokenizer, batch_decode, decode, tokenize

__all__ = ["SimpleTokenizer", "batch_decode", "decode", "get_tokenizer", "tokenize"]

# Pickles name the public place.
SimpleTokenizer.__module__ = __name__
