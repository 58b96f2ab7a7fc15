"""Ids to text, as transformers' general class does it."""

from typing import Any

from transformers import PreTrainedTokenizer, PreTrainedTokenizerBase

from isotok.compat.transformers.calling import refuse
from isotok.compat.transformers.installed import IS_VERSION_4


def id_list(token_ids: Any) -> list[int]:
    """`decode` also takes one id, and the result of a call."""
    ids = token_ids["input_ids"] if isinstance(token_ids, dict) else token_ids
    return [ids] if isinstance(ids, int) else ids


class Decoding(PreTrainedTokenizerBase):  # type: ignore[misc]
    def _decode(
        self,
        token_ids: Any,
        skip_special_tokens: bool = False,
        clean_up_tokenization_spaces: bool | None = None,
        spaces_between_special_tokens: bool = True,
        # Marian's chooses between two models that join pieces alike.
        use_source_tokenizer: bool = False,
        **others: Any,
    ) -> str:
        refuse(others, "decode")
        ids, backend = id_list(token_ids), self._backend_for_ids()
        cleans = clean_up_tokenization_spaces
        # Only the slow classes of version 4 put spaces around added tokens.
        if IS_VERSION_4 and backend.family and not spaces_between_special_tokens:
            return self._decode_by_tokens(
                ids, skip_special_tokens, cleans, spaces_between_special_tokens=False
            )
        text = backend.core.decode(ids, skip_special=skip_special_tokens, skip_unknown=True)
        cleans = self.clean_up_tokenization_spaces if cleans is None else cleans
        if cleans and backend.details["is_bpe"] and not IS_VERSION_4:
            cleans = self.clean_up_tokenization_spaces_for_bpe_even_though_it_will_corrupt_output
        return str(self.clean_up_tokenization(text) if cleans else text)

    def _decode_by_tokens(self, ids: list[int], *arguments: Any, **options: Any) -> str:
        """Lets transformers' slow base class join the tokens."""
        known = [id for id in ids if self._convert_id_to_token(id) is not None]
        return str(PreTrainedTokenizer._decode(self, known, *arguments, **options))
