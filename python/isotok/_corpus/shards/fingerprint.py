"""How a corpus knows its tokenizer."""

import hashlib
import json
import operator
from typing import Any

from isotok._api.tokenizer import Tokenizer
from isotok._files.shipped import ENCODINGS, VOCABULARIES
from isotok._runtime.protocol import EMBEDDER_FILES, GENERATION_CONFIG, TEMPLATE_FOLDER

# How the names start of a model's files that decide no id of a document. A release that begins to
# read such a file lists it here, and so finds the fingerprints that earlier releases stored. A file
# that is not listed counts, so an oversight refuses the right tokenizer and accepts no wrong one.
WITHOUT_IDS = (
    "chat_template.",
    f"{TEMPLATE_FOLDER}/",
    *EMBEDDER_FILES,
    GENERATION_CONFIG,
)


def fingerprint(tokenizer: Tokenizer) -> str:
    """Covers the vocabulary's files and the options of `load`. Limits decide no id."""
    files, options, _ = tokenizer._pool.source
    return _digest(
        {name: it for name, it in files.items() if not name.startswith(WITHOUT_IDS)}, options
    )


def template_fingerprint(tokenizer: Tokenizer) -> str:
    """Covers the chat templates, and the special tokens that they read as variables."""
    files, options, _ = tokenizer._chats.templates.source
    return _digest(files, options)


def _digest(files: dict[str, bytes], options: dict[str, Any]) -> str:
    digests = dict(_file_digest(name, content) for name, content in files.items())
    text = json.dumps([digests, options], sort_keys=True, default=operator.index)
    return hashlib.sha256(text.encode()).hexdigest()


def _file_digest(name: str, content: bytes) -> tuple[str, str]:
    # A shipped encoding counts as OpenAI's file, however a release has packed it.
    if name in ENCODINGS and content == VOCABULARIES[name].read_bytes():
        return f"{name}.tiktoken", ENCODINGS[name]
    return name, hashlib.sha256(content).hexdigest()
