"""The call: from transformers' arguments to a request for rows, and from rows to its result."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from transformers import BatchEncoding, PreTrainedTokenizerBase
from transformers.tokenization_utils_base import TruncationStrategy
from transformers.utils import PaddingStrategy

from isotok.compat.transformers import rows
from isotok.compat.transformers.encoding import Alignment, Encoding
from isotok.compat.transformers.installed import IS_VERSION_4


def refuse(arguments: Iterable[str], call: str) -> None:
    if names := ", ".join(sorted(arguments)):
        raise TypeError(f"isotok's {call} does not implement {names}")


class Calling(PreTrainedTokenizerBase):  # type: ignore[misc]
    """The methods to which the base class hands a call, once it has settled the strategies."""

    def tokenize(
        self, text: Any, pair: Any = None, add_special_tokens: bool = False, **options: Any
    ) -> Any:
        if text is None:
            raise TypeError("tokenize needs a text")
        if isinstance(text, str) and not pair and not options:
            return self._core_for_texts().tokenize(
                text, add_special=add_special_tokens, parse_special=not self.split_special_tokens
            )
        # Not `self(...)`, since SeamlessM4T's call pads by default.
        row = super().__call__(text, pair, add_special_tokens=add_special_tokens, **options)
        return list(row.tokens())

    def _encode_plus(self, text: Any, text_pair: Any = None, **options: Any) -> BatchEncoding:
        """Version 4 gives one text, and version 5 a batch too."""
        if not isinstance(text, (str, list, tuple)):
            error = TypeError if IS_VERSION_4 else ValueError
            raise error("text input must be of type `str`, `list[str]` or `list[list[str]]`")
        if options.get("is_split_into_words"):
            is_batch = bool(text) and isinstance(text[0], (list, tuple))
        else:
            is_batch = not isinstance(text, str)
        if is_batch and IS_VERSION_4:
            # Version 4's `encode` and `encode_plus` make one row, so two texts are a pair.
            if len(text) != 2 or text_pair:
                raise TypeError(
                    "encode takes a text or a pair; call the tokenizer for a batch, "
                    "or convert_tokens_to_ids for tokens"
                )
            return self._call([text[0]], [text[1]], False, **options)
        if not is_batch:
            pairs = [text_pair] if text_pair else None
            return self._call([text], pairs, False, **options)
        if text_pair is None:
            return self._batch_encode_plus(text, **options)
        if isinstance(text_pair, str):
            raise TypeError("a batch of texts needs a list as `text_pair`")
        return self._call(text, text_pair, True, **options)

    def _batch_encode_plus(self, batch_text_or_text_pairs: Any, **options: Any) -> BatchEncoding:
        batch = batch_text_or_text_pairs
        if not isinstance(batch, (list, tuple)):
            raise TypeError(f"a batch must be a list or a tuple, not {type(batch).__name__}")
        first = batch[0] if batch else ""
        if options.get("is_split_into_words"):
            first = first[0] if first else ""
        if not isinstance(first, (list, tuple)):
            return self._call(batch, None, True, **options)
        if any(isinstance(pair, str) or len(pair) != 2 for pair in batch):
            raise TypeError(
                "a batch holds only texts or only pairs; for words give is_split_into_words"
            )
        texts, pairs = zip(*batch, strict=True)
        return self._call(texts, pairs, True, **options)

    def _call(
        self,
        texts: Sequence[Any],
        pairs: Sequence[Any] | None,
        is_batch: bool,
        *,
        add_special_tokens: bool = True,
        padding_strategy: Any = PaddingStrategy.DO_NOT_PAD,
        truncation_strategy: Any = TruncationStrategy.DO_NOT_TRUNCATE,
        max_length: int | None = None,
        stride: int = 0,
        is_split_into_words: bool = False,
        pad_to_multiple_of: int | None = None,
        padding_side: str | None = None,
        return_tensors: Any = None,
        return_token_type_ids: bool | None = None,
        return_attention_mask: bool | None = None,
        return_overflowing_tokens: bool = False,
        return_special_tokens_mask: bool = False,
        return_offsets_mapping: bool = False,
        return_length: bool = False,
        verbose: bool = True,
        split_special_tokens: bool | None = None,
        **others: Any,
    ) -> BatchEncoding:
        if others:
            # Version 5's processors pass this one on with every chat.
            refuse(
                [key for key in others if others[key] or key != "sanitize_control_tokens"], "call"
            )
        if split_special_tokens is None:
            split_special_tokens = self.split_special_tokens
        pads = padding_strategy is not PaddingStrategy.DO_NOT_PAD
        cuts = truncation_strategy is not TruncationStrategy.DO_NOT_TRUNCATE
        request = rows.Request(
            self._core_for_texts(),
            _copy(texts, is_split_into_words),
            None if pairs is None else _copy(pairs, is_split_into_words),
            bool(add_special_tokens),
            not split_special_tokens,
            bool(is_split_into_words),
            truncation_strategy.value if cuts else None,
            self.truncation_side,
            max_length,
            return_overflowing_tokens,
            stride,
            padding_strategy.value if pads else None,
            padding_side or self.padding_side,
            self.pad_token_id if pads else None,
            pad_to_multiple_of,
        )
        if return_token_type_ids is None:
            return_token_type_ids = "token_type_ids" in self.model_input_names
        if return_attention_mask is None:
            return_attention_mask = "attention_mask" in self.model_input_names
        offsets = return_offsets_mapping or return_special_tokens_mask
        extras = offsets or return_length or return_overflowing_tokens or return_tensors
        row = None if is_batch or extras else rows.plain_row(request)
        if row is not None and not self._tokenizer.has_typed_markers:
            self._eventual_warn_about_too_long_sequence(row, max_length, verbose)
            one = {"input_ids": row}
            if return_token_type_ids:
                one["token_type_ids"] = [0] * len(row)
            if return_attention_mask:
                one["attention_mask"] = [1] * len(row)
            return BatchEncoding(one, [Encoding(Alignment(request, {}), 0)])

        columns = rows.make(request, offsets)
        ids = columns["input_ids"]
        data = {"input_ids": ids}
        if return_token_type_ids:
            data["token_type_ids"] = columns["token_type_ids"]
        if return_attention_mask:
            data["attention_mask"] = columns["attention_mask"]
        if return_special_tokens_mask:
            is_special = _each(lambda part: (part < 0).astype(np.int64), columns["sequence_ids"])
            data["special_tokens_mask"] = is_special
        if return_offsets_mapping:
            data["offset_mapping"] = columns["offsets"]
        if return_length:
            data["length"] = np.array([len(row) for row in ids], np.int64)
        if return_overflowing_tokens:
            data["overflow_to_sample_mapping"] = columns.get("rows", np.arange(len(ids)))
        if max_length is None and len(ids):
            self._eventual_warn_about_too_long_sequence(max(ids, key=len), max_length, verbose)

        alignment = Alignment(request, columns)
        encodings = [Encoding(alignment, row) for row in range(len(ids))]
        if return_tensors is not None:
            return BatchEncoding(_arrays(data, return_tensors), encodings, return_tensors)
        lists = {name: _lists(name, column) for name, column in data.items()}
        if not is_batch and not return_overflowing_tokens:
            lists = {name: rows if name == "length" else rows[0] for name, rows in lists.items()}
        return BatchEncoding(lists, encodings)


def _copy(texts: Sequence[Any], are_words: bool) -> list[Any]:
    """Offsets are made later, when the caller may have changed the list."""
    if not are_words:
        return list(texts)
    return [text if isinstance(text, str) else list(text) for text in texts]


def _each(function: Any, column: Any) -> Any:
    return function(column) if isinstance(column, np.ndarray) else list(map(function, column))


def _lists(name: str, column: Any) -> list[Any]:
    lists = column.tolist() if isinstance(column, np.ndarray) else [row.tolist() for row in column]
    return [list(map(tuple, row)) for row in lists] if name == "offset_mapping" else lists


def _arrays(data: dict[str, Any], kind: Any) -> dict[str, Any]:
    """Rows of unequal length stay lists, and transformers says what becomes of them."""
    if len({len(row) for row in data["input_ids"]}) > 1:
        return {name: _lists(name, column) for name, column in data.items()}
    arrays = {name: np.array(column, np.int64) for name, column in data.items()}
    if kind != "pt":
        return arrays
    from isotok.compat._torch import torch

    return {name: torch.from_numpy(array) for name, array in arrays.items()}
