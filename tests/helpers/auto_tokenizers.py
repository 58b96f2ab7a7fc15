"""isotok's AutoTokenizer and that of the installed transformers, as a pair to compare."""

import copy
import functools
import json

import pytest

from helpers.tiny import added, tokenizer_json

transformers = pytest.importorskip("transformers")
from isotok.compat.transformers import AutoTokenizer  # noqa: E402

IS_4 = transformers.__version__.startswith("4.")
BERT, ROBERTA = "google-bert/bert-base-uncased", "FacebookAI/roberta-base"
T5, CHAT = "google-t5/t5-small", "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXTS = [
    "Hello, world! Unbelievably long sentences don't fit in a row of twelve tokens.",
    "",
    "Café crème",
    "a [SEP] b <mask> c</s> <|im_end|> d",
]


def tiny_folder(folder, class_name, markers=(), words=(), **settings):
    """The 256 bytes, then the special `markers`, then the ordinary added `words`."""
    tokens = [added(name, special=name in markers) for name in [*markers, *words]]
    tokens = [{**token, "id": id_} for id_, token in enumerate(tokens, 256)]
    document = tokenizer_json(added_tokens=tokens)
    document["model"]["vocab"].update({token["content"]: token["id"] for token in tokens})
    folder.mkdir(exist_ok=True)
    (folder / "tokenizer.json").write_text(json.dumps(document))
    config = {"tokenizer_class": class_name, **settings}
    (folder / "tokenizer_config.json").write_text(json.dumps(config))
    return folder


def load_both(name, **options):
    return [
        auto.from_pretrained(name, **options)
        for auto in (AutoTokenizer, transformers.AutoTokenizer)
    ]


@functools.cache
def both(name):
    return load_both(name)


def fresh(name):
    return copy.deepcopy(both(name))


def plain(value):
    if hasattr(value, "items"):
        return [(key, plain(item)) for key, item in value.items()]
    return (type(value), value.dtype, value.tolist()) if hasattr(value, "dtype") else value


def same(tokenizers, call):
    got, wanted = (plain(call(tokenizer)) for tokenizer in tokenizers)
    assert got == wanted
    return got
