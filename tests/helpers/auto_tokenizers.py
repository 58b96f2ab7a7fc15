"""isotok's AutoTokenizer and that of the installed transformers, as a pair to compare."""

import copy
import functools

import pytest

transformers = pytest.importorskip("transformers")
from isotok.compat.transformers import AutoTokenizer  # noqa: E402

BERT, ROBERTA = "google-bert/bert-base-uncased", "FacebookAI/roberta-base"
T5, CHAT = "google-t5/t5-small", "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXTS = [
    "Hello, world! Unbelievably long sentences don't fit in a row of twelve tokens.",
    "",
    "Café crème",
    "a [SEP] b <mask> c</s> <|im_end|> d",
]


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
