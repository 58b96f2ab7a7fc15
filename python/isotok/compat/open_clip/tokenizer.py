"""`tokenize`, `decode`, `batch_decode` and `SimpleTokenizer` of open_clip."""

import functools
import json
import operator
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import isotok
from isotok.compat._clip_base import BpePath, Tables, load_merges, source_of
from isotok.compat._torch import torch

__all__ = ["SimpleTokenizer", "batch_decode", "decode", "tokenize"]

_MARKERS = {"<|startoftext|>": "<start_of_text>", "<|endoftext|>": "<end_of_text>"}
_CLEANS = {
    "lower": "openai",
    "whitespace": "whitespace",
    "whitespace_underscore": "whitespace_underscore",
    "canonicalize": "canonicalize",
}


def clean_up_named(clean: str) -> str:
    """isotok's name for one of open_clip's clean-ups."""
    if clean not in _CLEANS:
        raise isotok.InputError(f"clean must be one of {list(_CLEANS)}, not {clean!r}")
    return _CLEANS[clean]


class Decoding:
    """What all of open_clip's tokenizers have in common."""

    eot_token_id: int

    def _decode(self, ids: list[int], skip_special: bool) -> str:
        raise NotImplementedError

    def decode(
        self, tokens: Any, skip_special_tokens: bool = False, stop_at_eos: bool = True
    ) -> str:
        """The text of a list, array or tensor of ids, by default up to the first end marker."""
        ids = tokens.tolist() if hasattr(tokens, "tolist") else list(tokens)
        if stop_at_eos and self.eot_token_id in ids:
            del ids[ids.index(self.eot_token_id) + 1 :]
        return self._decode(ids, skip_special_tokens)

    def batch_decode(
        self, batch_tokens: Any, skip_special_tokens: bool = False, stop_at_eos: bool = True
    ) -> list[str]:
        """`decode` for each row."""
        return [self.decode(row, skip_special_tokens, stop_at_eos) for row in batch_tokens]


class SimpleTokenizer(Tables, Decoding):
    """`bpe_path` is a merges file. By default it is the shipped one."""

    def __init__(
        self,
        bpe_path: BpePath = None,
        additional_special_tokens: Sequence[str] | None = None,
        context_length: int | None = 77,
        clean: str = "lower",
        reduction_mask: str = "",
    ) -> None:
        if reduction_mask:
            raise NotImplementedError("isotok does not support reduction_mask")
        openai_vocab = load_merges(bpe_path).get_vocab()
        vocab = {_MARKERS.get(token, token): id for token, id in openai_vocab.items()}
        added = _number(additional_special_tokens or [], vocab)
        self._tokenizer = isotok.load(
            source_of(bpe_path),
            vocab=json.dumps(vocab, ensure_ascii=False).encode(),
            clean=clean_up_named(clean),
            special_tokens=added or None,
        )
        self.context_length = context_length
        self.vocab_size = self._tokenizer.vocab_size
        self.sot_token_id = self.bos_token_id = vocab["<start_of_text>"]
        self.eot_token_id = self.eos_token_id = vocab["<end_of_text>"]
        self.pad_token_id = None
        self.all_special_ids = [self.sot_token_id, self.eot_token_id, *added.values()]

    def encode(self, text: str, add_special_tokens: bool = False) -> list[int]:
        """The ids of `text`. Markers that are written in it count as markers."""
        return self._tokenizer.encode(text, add_special=add_special_tokens, parse_special=True)

    def _decode(self, ids: list[int], skip_special: bool) -> str:
        return self._tokenizer.decode(ids, skip_special=skip_special)

    def __call__(
        self,
        texts: str | Iterable[str],
        context_length: int | None = None,
        pad: bool = True,
        output_mask: bool = False,
        add_special_tokens: bool = True,
    ) -> Any:
        """An int64 row for each text, truncated or padded with 0, and if asked a boolean mask."""
        length = context_length or self.context_length
        if not length:
            raise isotok.InputError("give a context_length")
        if not pad:
            raise isotok.InputError("pad=False is not supported, as in open_clip")
        width = operator.index(length) + (0 if add_special_tokens else len(_MARKERS))
        rows = self._tokenizer(texts, max_length=width, truncation=True, parse_special=True)
        ids, mask = rows["input_ids"], rows["attention_mask"]
        if not add_special_tokens:
            # Drops the first column and the last, and blanks an end marker that is between.
            mask = mask[:, 2:]
            ids = ids[:, 1:-1] * mask
        if output_mask:
            return torch.from_numpy(ids), torch.from_numpy(mask.astype(bool))
        return torch.from_numpy(ids)


def _number(tokens: Sequence[str], vocab: Mapping[str, int]) -> dict[str, int]:
    """Ids for additional tokens. Refuses those that open_clip cannot encode, or renumbers."""
    if isinstance(tokens, str):
        raise TypeError("additional_special_tokens must be a list of strings")
    ids: dict[str, int] = {}
    for token in tokens:
        if not re.fullmatch("[!-~]+", token):
            raise isotok.InputError(
                f"the special token {token!r} must be printable ASCII without spaces"
            )
        if token in vocab or token in ids:
            raise isotok.InputError(f"the special token {token!r} is already in the vocabulary")
        ids[token] = len(vocab) + len(ids)
    return ids


@functools.cache
def _shipped() -> SimpleTokenizer:
    return SimpleTokenizer()


def tokenize(
    texts: str | Iterable[str], context_length: int = 77, add_special_tokens: bool = True
) -> torch.Tensor:
    """Calls the default `SimpleTokenizer`."""
    return _shipped()(texts, context_length, add_special_tokens=add_special_tokens)


def decode(output_ids: Any, skip_special_tokens: bool = False, stop_at_eos: bool = True) -> str:
    """`decode` of the default `SimpleTokenizer`."""
    return _shipped().decode(output_ids, skip_special_tokens, stop_at_eos)


def batch_decode(
    output_ids: Any, skip_special_tokens: bool = False, stop_at_eos: bool = True
) -> list[str]:
    """`batch_decode` of the default `SimpleTokenizer`."""
    return _shipped().batch_decode(output_ids, skip_special_tokens, stop_at_eos)
