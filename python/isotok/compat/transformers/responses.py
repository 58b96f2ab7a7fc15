"""Version 5's parsing of a model's response, which tells markers from text by their ids."""

import weakref
from typing import Any

import tokenizers
from transformers import PreTrainedTokenizerBase

import isotok
from isotok.compat.transformers.backend import Backend


class Responses(PreTrainedTokenizerBase):  # type: ignore[misc]
    def parse_response(self, *arguments: Any, **options: Any) -> Any:
        return PreTrainedTokenizerBase.parse_response(_ForParser(self), *arguments, **options)

    def get_response_parser(self, *arguments: Any, **options: Any) -> Any:
        return PreTrainedTokenizerBase.get_response_parser(_ForParser(self), *arguments, **options)

    def _get_control_tokens(self, chat_template: str) -> tuple[str, ...]:
        """The base class would compile the template with Jinja, which computes its constants."""
        added, listed = self._tokenizer.details["added_tokens"], self.chat_control_tokens
        if listed is None:
            literals = self._renderer().literals(chat_template)
            names = (token["content"] for token in added if not token["special"])
            listed = [name for name in names if name.strip() and name in literals]
        listed = set(listed)
        return tuple(it["content"] for it in added if it["special"] or it["content"] in listed)


class _ForParser:
    """A tokenizer whose backend suits `tokenizers.DecodeStream`, which takes no other class."""

    def __init__(self, tokenizer: Responses) -> None:
        self._real = tokenizer

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    @property
    def backend_tokenizer(self) -> Any:
        backend = self._real.backend_tokenizer
        if backend not in _STAND_INS:
            _STAND_INS[backend] = _stand_in(backend.core)
        return _STAND_INS[backend]


_STAND_INS: weakref.WeakKeyDictionary[Backend, Any] = weakref.WeakKeyDictionary()


def _stand_in(core: isotok.Tokenizer) -> Any:
    """Its tokens are the ids in digits, and the core decodes them. It never sees the files."""
    digits = {str(id): id for id in core.get_vocab().values()}
    stand_in = tokenizers.Tokenizer(tokenizers.models.WordLevel(digits, "0"))
    stand_in.decoder = tokenizers.decoders.Decoder.custom(_CoreDecoder(core))
    return stand_in


class _CoreDecoder:
    def __init__(self, core: isotok.Tokenizer) -> None:
        self._core = core

    def decode_chain(self, tokens: list[str]) -> list[str]:
        return [self._core.decode(map(int, tokens))]
