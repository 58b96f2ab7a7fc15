"""Wav2Vec2. transformers' code joins its tokens, since it also gives each one's frames."""

from collections.abc import Iterable, Mapping
from typing import Any

from isotok.compat.transformers.calling import refuse
from isotok.compat.transformers.decoding import id_list
from isotok.compat.transformers.tokenizer import Tokenizer


class Wav2Vec2(Tokenizer):
    def _own_attributes(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        names = ["replace_word_delimiter_char", "target_lang"]
        delimiter = {"_word_delimiter_token": settings["word_delimiter_token"]}
        return {name: settings[name] for name in names} | delimiter

    def set_target_lang(self, target_lang: str) -> None:
        refuse(["set_target_lang"], type(self).__name__)

    def tokenize(self, *arguments: Any, **options: Any) -> list[str]:
        """A slow class gives a token without the whitespace that it swallows."""
        return [token.strip() or token for token in super().tokenize(*arguments, **options)]

    def _convert_id_to_token(self, index: int) -> str | None:
        return super()._convert_id_to_token(index) or self.unk_token

    def convert_tokens_to_string(
        self, tokens: Iterable[str], *arguments: Any, **options: Any
    ) -> Any:
        return self.original.convert_tokens_to_string(self, tokens, *arguments, **options)

    def _decode(self, token_ids: Any, skip_special_tokens: bool = False, **options: Any) -> Any:
        ids = id_list(token_ids)
        if skip_special_tokens:
            # The pad is CTC's blank. transformers drops it before it merges repeats, and so makes
            # HELO of HEL<pad>LO. Here each marker becomes a blank, which also keeps the frames.
            markers = {*self.all_special_ids} - {self.word_delimiter_token_id}
            blank = self.pad_token_id
            ids = [blank if id in markers else id for id in ids]
        return super()._decode(ids, **options)
