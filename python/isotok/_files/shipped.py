"""The modules and the vocabularies that ship with the package."""

import os
from pathlib import Path

from isotok._runtime.protocol import SHIPPED_VOCABULARIES

_PACKAGE = Path(__file__).parents[1]

MODULE_PATH = _PACKAGE / "isotok.wasm"
CHAT_MODULE_PATH = _PACKAGE / "chat.wasm"
VOCABULARIES = {name: _PACKAGE / "vocabularies" / file for name, file in SHIPPED_VOCABULARIES}

_P50K = "94b5ca7dff4d00767bc256fdd1b27e5b17361d7b8a5f968547f9f23eb70d2069"
_O200K = "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d"
ENCODINGS = {
    "r50k_base": "306cd27f03c1a714eca7108e03d66b7dc042abe8c258b44c199a7ed9838dd930",
    "p50k_base": _P50K,
    "p50k_edit": _P50K,
    "cl100k_base": "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7",
    "o200k_base": _O200K,
    "o200k_harmony": _O200K,
}
"""tiktoken's encodings, each with the SHA-256 of the `.tiktoken` file that OpenAI publishes."""


def by_model(table: list[list[str]]) -> dict[str, str]:
    return {model: encoding for encoding, models in table for model in models.split()}


def encoding_of(model: str, by_name: dict[str, str], by_prefix: dict[str, str]) -> str | None:
    """The name of the encoding that one of OpenAI's models uses."""
    prefixed = (encoding for start, encoding in by_prefix.items() if model.startswith(start))
    return by_name.get(model) or next(prefixed, None)


def shipped_files(source: object) -> dict[str, Path] | None:
    """What `load` reads for a vocabulary's name. An encoding's name yields to a path that exists,
    since a tokenizer that was made from one is often saved under its name."""
    if not isinstance(source, str) or source not in VOCABULARIES:
        return None
    path = VOCABULARIES[source]
    if source not in ENCODINGS:
        return {path.name: path}
    return None if os.path.lexists(source) else {source: path}
