"""The encodings that have a name."""

import isotok
from isotok._files import shipped
from isotok.compat.tiktoken.core import Encoding

ENCODINGS: dict[str, Encoding] = {}

# The core keeps one name for each id.
_SECOND_NAMES = {"o200k_harmony": {"<|reserved_200018|>": 200_018}}


def list_encoding_names() -> list[str]:
    return ["gpt2", *shipped.ENCODINGS]


def get_encoding(encoding_name: str) -> Encoding:
    """The same object for each call with a name."""
    if encoding_name not in list_encoding_names():
        known = ", ".join(list_encoding_names())
        raise ValueError(f"Unknown encoding {encoding_name}. The known ones are {known}")
    if encoding_name not in ENCODINGS:
        # Of two threads that load at once, both get the first one's.
        ENCODINGS.setdefault(encoding_name, _load(encoding_name))
    return ENCODINGS[encoding_name]


def _load(name: str) -> Encoding:
    tokenizer = isotok.load(name) if name == "gpt2" else isotok.from_pretrained(name)
    special = {**tokenizer.special_tokens, **_SECOND_NAMES.get(name, {})}
    encoding = Encoding.__new__(Encoding)
    encoding._use(name, tokenizer, tokenizer._details()["pattern"], special)
    return encoding
