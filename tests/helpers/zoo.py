"""The tokenizer files of published models, a folder each."""

from pathlib import PurePosixPath

from helpers.outside import FILES, shared


def _models_in(folder):
    parents = {PurePosixPath(name).parent for name in FILES.names_in(folder)}
    return sorted({it.name for it in parents if str(it.parent) == folder} - {"templates"})


MAIN_MODELS, MORE_MODELS = _models_in("zoo"), _models_in("zoo/more")


def zoo(name):
    """The folder of a published model's files."""
    return shared(f"zoo/more/{name}" if name in MORE_MODELS else f"zoo/{name}")


def zoo_names():
    """Every model whose folder loads with no option. Llama 4's file needs a pattern."""
    return sorted({*MAIN_MODELS, *MORE_MODELS} - {"llama4-tiktoken"})
