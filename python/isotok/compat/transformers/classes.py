"""A twin for each tokenizer class of transformers: a subclass of it, under the same name.

What a class does on top of its vocabulary, such as Whisper's timestamps, stays transformers' own
code. isotok's classes go on both sides of it, so that a method is looked for in this order:

    own.whisper.Whisper      replaces those of the class's methods that need its insides
    Tokenizer                replaces what any class has: loading, the vocabulary, chats, saving
    WhisperTokenizerFast     transformers' class, whose `decode` calls `super()`
    Decoding, Calling        answer that call, and ask the core
    PreTrainedTokenizerFast

A method that is left, and reaches for the `tokenizers` library, gets an error from `Backend`.
`save_pretrained` writes the name into the folder. Pickles find the twins in this module.
"""

import functools

# A class that was imported by its name would hide its twin from pickle.
import transformers
from transformers.models.auto.tokenization_auto import tokenizer_class_from_name

from isotok.compat.transformers import own
from isotok.compat.transformers.calling import Calling
from isotok.compat.transformers.decoding import Decoding
from isotok.compat.transformers.responses import Responses
from isotok.compat.transformers.tokenizer import Tokenizer

_GENERAL = (transformers.PreTrainedTokenizerFast, transformers.PreTrainedTokenizer)
_GENERAL_MODULES = "transformers.tokenization_"


def named(name: str) -> type[Tokenizer]:
    """The twin of the fast class if there is one. An unknown name gets the general class."""
    stem = name.removesuffix("Fast")
    for candidate in (f"{stem}Fast", stem):
        original = tokenizer_class_from_name(candidate) if stem.isidentifier() else None
        if isinstance(original, type) and issubclass(original, _GENERAL):
            return _twin(original)
    return _twin(transformers.PreTrainedTokenizerFast)


@functools.cache
def _twin(original: type) -> type[Tokenizer]:
    general = next(it for it in original.__mro__ if it.__module__.startswith(_GENERAL_MODULES))
    bases = [own.replacements_for(original)]
    bases += [Responses] if hasattr(original, "get_response_parser") else []
    bases += [] if original is general else [original]
    members = {"__module__": __name__, "original": original}
    return type(original.__name__, (*bases, Decoding, Calling, general), members)


def __getattr__(name: str) -> type[Tokenizer]:
    if "Tokenizer" not in name:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return named(name)
