"""The modules and the vocabularies that ship with the package."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]

MODULE_PATH = _PACKAGE / "isotok.wasm"
CHAT_MODULE_PATH = _PACKAGE / "chat.wasm"
VOCABULARIES = {name: _PACKAGE / f"vocabularies/{name}.txt.gz" for name in ("gpt2", "clip")}
