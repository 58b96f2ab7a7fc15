"""`tokenizers` 1.0, the reference for version 2.0 of tokenizer.json. `ask` runs one of the
functions below under it."""

from functools import lru_cache

from helpers.other_versions import asker
from helpers.paths import TOKENIZERS_1

VERSION = "1.0.1"


def _start():
    import tokenizers

    assert tokenizers.__version__ == VERSION
    tokenizers.set_max_threads(1)
    return lambda error: Exception(repr(error))


ask = asker("tokenizers 1", TOKENIZERS_1, _start)


@lru_cache(maxsize=1)
def _compiled(file):
    from tokenizers import Tokenizer

    return Tokenizer.from_str(file).compile()


def convert(file):
    """The text of a tokenizer.json as version 2.0."""
    from tokenizers import Tokenizer

    return Tokenizer.from_str(file).to_str()


def vocab(file):
    return _compiled(file).get_vocab()


def encode(file, texts, add_special=False, parse_special=False):
    rows = _compiled(file).encode_batch(
        texts,
        add_special_tokens=add_special,
        encode_special_tokens=not parse_special,
        padding=None,
        truncation=None,
    )
    return [row.ids for row in rows]


def rows(file, inputs):
    """The ids and the token types of texts or pairs, with the file's truncation and padding."""
    encodings = _compiled(file).encode_batch(inputs)
    return [row.ids for row in encodings], [row.type_ids for row in encodings]


def decode(file, lists, skip_special=False):
    """None stands for a list on which a decoder panics, as `Strip` does on an empty token."""

    def one(ids):
        try:
            return _compiled(file).decode(ids, skip_special)
        except BaseException as error:
            if type(error).__name__ != "PanicException":
                raise
            return None

    return list(map(one, lists))
