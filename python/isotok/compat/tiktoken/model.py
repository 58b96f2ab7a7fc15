"""Which of OpenAI's models uses which encoding."""

from isotok._files.shipped import by_model, encoding_of
from isotok._runtime.protocol import ENCODINGS_OF_MODELS, ENCODINGS_OF_PREFIXES
from isotok.compat.tiktoken.core import Encoding
from isotok.compat.tiktoken.registry import get_encoding

# Programs add their own models to these two, so the function below reads them.
MODEL_TO_ENCODING = by_model(ENCODINGS_OF_MODELS)
MODEL_PREFIX_TO_ENCODING = by_model(ENCODINGS_OF_PREFIXES)


def encoding_name_for_model(model_name: str) -> str:
    """An unknown model is a `KeyError`."""
    if name := encoding_of(model_name, MODEL_TO_ENCODING, MODEL_PREFIX_TO_ENCODING):
        return name
    raise KeyError(
        f"Could not automatically map {model_name} to a tokeniser. "
        "Give its encoding's name to get_encoding."
    )


def encoding_for_model(model_name: str) -> Encoding:
    return get_encoding(encoding_name_for_model(model_name))
