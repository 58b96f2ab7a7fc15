"""The classes of transformers that encode or decode in a way of their own."""

from pathlib import Path

import isotok
from isotok.compat.transformers.backend import Backend
from isotok.compat.transformers.installed import is_written_in_python, parameters_of
from isotok.compat.transformers.own.byt5 import ByT5
from isotok.compat.transformers.own.clip import Clip
from isotok.compat.transformers.own.code_llama import CodeLlama
from isotok.compat.transformers.own.translation import Languages, Marian, Seamless
from isotok.compat.transformers.own.wav2vec2 import Wav2Vec2
from isotok.compat.transformers.own.whisper import Whisper
from isotok.compat.transformers.tokenizer import Tokenizer

_REPLACEMENTS: dict[str, type[Tokenizer]] = {
    "ByT5": ByT5,
    "CLIP": Clip,
    "CodeLlama": CodeLlama,
    "Marian": Marian,
    "SeamlessM4T": Seamless,
    "Wav2Vec2CTC": Wav2Vec2,
    "Whisper": Whisper,
}
# What these encode besides text.
_OTHER_INPUTS = {
    **dict.fromkeys(["LayoutLMv2", "LayoutLMv3", "LayoutXLM", "Udop"], "boxes"),
    **dict.fromkeys(["Luke", "MLuke"], "entities"),
    "MarkupLM": "XPaths",
}


def _stem(original: type) -> str:
    return original.__name__.removesuffix("Fast").removesuffix("Tokenizer")


def replacements_for(original: type) -> type[Tokenizer]:
    usual = Languages if "tgt_lang" in parameters_of(original) else Tokenizer
    return _REPLACEMENTS.get(_stem(original), usual)


def hides_model_file(original: type, folder: Path) -> bool:
    """Whether the core would read the tokenizer.json, where the slow class reads a `.model`."""
    has_both = all((folder / name).is_file() for name in ("tokenizer.json", "tokenizer.model"))
    return has_both and _stem(original) in ("Gemma", "Llama")


def check(original: type, backend: Backend) -> None:
    """Refuses a class whose rows the core cannot make."""
    stem = _stem(original)
    if stem in _OTHER_INPUTS:
        reason = f"encodes {_OTHER_INPUTS[stem]} with the text"
    elif (
        is_written_in_python(original)
        and not backend.family
        and stem not in ("ByT5", "Wav2Vec2CTC")
    ):
        reason = "splits text with Python code of its own"
    else:
        return
    raise isotok.VocabularyError(
        f"the tokenizer class {original.__name__} {reason}; use transformers for it, "
        "or isotok.load for the ids that its files alone give"
    )
