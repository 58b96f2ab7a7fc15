"""ByT5. It spells each byte as the character of that number, and the core as GPT-2 does."""

from collections.abc import Iterable
from typing import Any

from isotok.compat.transformers.calling import refuse
from isotok.compat.transformers.decoding import id_list
from isotok.compat.transformers.tokenizer import Tokenizer

_BYTES = range(3, 3 + 256)


class ByT5(Tokenizer):
    offset = _BYTES.start

    @property
    def vocab_size(self) -> int:
        return len(_BYTES)

    def get_vocab(self) -> dict[str, int]:
        return {chr(byte): id for byte, id in enumerate(_BYTES)} | self.added_tokens_encoder

    def _convert_id_to_token(self, index: int) -> str | None:
        return chr(index - self.offset) if index in _BYTES else super()._convert_id_to_token(index)

    def _convert_token_to_id_with_added_voc(self, token: str) -> int | None:
        is_byte = len(token) == 1 and ord(token) < len(_BYTES)
        return self._tokenizer.added_ids.get(token, _BYTES[ord(token)] if is_byte else None)

    def tokenize(
        self, text: Any, pair: Any = None, add_special_tokens: bool = False, **options: Any
    ) -> Any:
        row = self(text, pair, add_special_tokens=add_special_tokens, **options)
        return self.convert_ids_to_tokens(row["input_ids"])

    def convert_tokens_to_string(self, tokens: Iterable[str]) -> Any:
        return self.original.convert_tokens_to_string(self, tokens)

    def _decode(
        self,
        token_ids: Any,
        skip_special_tokens: bool = False,
        clean_up_tokenization_spaces: bool | None = None,
        **options: Any,
    ) -> Any:
        refuse(options.keys() - {"spaces_between_special_tokens", "use_source_tokenizer"}, "decode")
        ids = id_list(token_ids)
        return self._decode_by_tokens(
            ids, skip_special_tokens, clean_up_tokenization_spaces, **options
        )
