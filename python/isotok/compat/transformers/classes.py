"""A subclass of `Tokenizer` for each class of transformers, under the same name.

`save_pretrained` writes the name into the folder, and some of transformers' code reads it. Pickles
find the classes as attributes of this module.
"""

import functools

from transformers import PreTrainedTokenizerBase, PreTrainedTokenizerFast
from transformers.models.auto.tokenization_auto import tokenizer_class_from_name

from isotok.compat.transformers.tokenizer import Tokenizer

_CLASS_SETTINGS = ["model_input_names", "padding_side", "truncation_side"]


def named(name: str) -> type[Tokenizer]:
    """The twin of the fast class if there is one. An unknown name gets the general class."""
    stem = name.removesuffix("Fast")
    for candidate in (f"{stem}Fast", stem):
        original = tokenizer_class_from_name(candidate) if stem.isidentifier() else None
        if isinstance(original, type) and issubclass(original, PreTrainedTokenizerBase):
            return _twin(original)
    return _twin(PreTrainedTokenizerFast)


@functools.cache
def _twin(original: type) -> type[Tokenizer]:
    settings = {name: getattr(original, name) for name in _CLASS_SETTINGS}
    members = {"__module__": __name__, "original": original, **settings}
    return type(original.__name__, (Tokenizer,), members)


def __getattr__(name: str) -> type[Tokenizer]:
    if "Tokenizer" not in name:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return named(name)
