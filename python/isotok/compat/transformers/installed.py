"""Facts about the installed transformers."""

import functools
import inspect
from typing import Any

import transformers

IS_VERSION_4 = transformers.__version__.startswith("4.")


@functools.cache
def parameters_of(original: type) -> dict[str, Any]:
    """Each argument that a class names, with what it assumes where its files are silent."""
    parameters = inspect.signature(original).parameters.values()
    return {it.name: None if it.default is it.empty else it.default for it in parameters}


def is_written_in_python(original: type) -> bool:
    """Whether a class splits text with code of its own, and not by a tokenizer.json."""
    return not issubclass(original, transformers.PreTrainedTokenizerFast)
