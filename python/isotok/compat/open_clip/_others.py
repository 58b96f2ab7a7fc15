"""open_clip's tokenizers for models whose vocabulary is not CLIP's: the hub's, and tiktoken's."""

import functools
import json
import os
import warnings
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import Any

import isotok
from isotok.compat import tiktoken
from isotok.compat._torch import torch
from isotok.compat.open_clip.tokenizer import Decoding, clean_up_named

Location = str | os.PathLike[str]


@functools.cache
def _cleaner(clean: str) -> isotok.Tokenizer:
    """CLIP with no merges, which is all that a clean-up needs."""
    return isotok.load("clip", clean=clean_up_named(clean), num_merges=0)


class _Rows(Decoding):
    """The call, for a subclass that makes the unpadded rows."""

    context_length: int | None
    pad_token_id: int | None

    def __call__(
        self,
        texts: str | Iterable[str],
        context_length: int | None = None,
        pad: bool = True,
        output_mask: bool = False,
        add_special_tokens: bool = True,
    ) -> Any:
        """An int64 row for each text, and if asked a boolean mask. Without `pad`, a list."""
        length = context_length or self.context_length
        if not length:
            raise isotok.InputError("give a context_length")
        if output_mask and not pad:
            raise isotok.InputError("output_mask needs pad=True")
        texts = [texts] if isinstance(texts, str) else list(texts)
        rows = self._rows(texts, length, add_special_tokens)
        if not pad:
            return [torch.tensor(row, dtype=torch.long) for row in rows]
        ids, mask = self._padded(rows, length)
        return (ids, mask) if output_mask else ids

    def _rows(self, texts: list[str], length: int, add_special: bool) -> list[list[int]]:
        raise NotImplementedError

    def _padded(self, rows: list[list[int]], length: int) -> tuple[Any, Any]:
        if self.pad_token_id is None:
            raise isotok.InputError("this tokenizer has no pad token; give pad=False")
        padded = [row + [self.pad_token_id] * (length - len(row)) for row in rows]
        lengths = torch.tensor([len(row) for row in rows], dtype=torch.long)
        ids = torch.tensor(padded, dtype=torch.long).reshape(len(rows), length)
        return ids, torch.arange(length) < lengths[:, None]


class HFTokenizer(_Rows):
    """A tokenizer from the hub or a folder, behind one of open_clip's clean-ups."""

    def __init__(
        self,
        tokenizer_name: Location,
        context_length: int | None = 77,
        clean: str = "whitespace",
        strip_sep_token: bool = False,
        language: str | None = None,
        cache_dir: str | None = None,
        tokenizer_mode: str | None = None,
        **options: Any,
    ) -> None:
        from isotok.compat.transformers import AutoTokenizer

        if tokenizer_mode:
            raise NotImplementedError(f"isotok does not support tokenizer_mode={tokenizer_mode!r}")
        self.clean_fn = _cleaner(clean).normalize
        self.context_length, self.strip_sep_token = context_length, strip_sep_token
        inner = AutoTokenizer.from_pretrained(tokenizer_name, cache_dir=cache_dir, **options)
        inner.padding_side = "right"
        self.tokenizer = inner
        self.pad_token_id = inner.pad_token_id
        start = inner.cls_token_id if inner.bos_token is None else inner.bos_token_id
        end = inner.sep_token_id if inner.eos_token is None else inner.eos_token_id
        self.sot_token_id = self.bos_token_id = start
        self.eot_token_id = self.eos_token_id = end
        self.all_special_ids, self.vocab_size = inner.all_special_ids, len(inner)
        if language is not None:
            self.set_language(language)

    def set_language(self, src_lang: str) -> None:
        if hasattr(self.tokenizer, "set_src_lang_special_tokens"):
            self.tokenizer.set_src_lang_special_tokens(src_lang)
        else:
            warnings.warn("this tokenizer has no languages, so none is set", stacklevel=2)

    def save_pretrained(self, dest: Location) -> None:
        self.tokenizer.save_pretrained(dest)

    def encode(self, text: str, add_special_tokens: bool = False) -> list[int]:
        ids = self.tokenizer.encode(self.clean_fn(text), add_special_tokens=add_special_tokens)
        return self._without_separators(ids)

    def _without_separators(self, ids: list[int]) -> list[int]:
        separator = self.tokenizer.sep_token_id if self.strip_sep_token else None
        return [(self.pad_token_id or 0) if id == separator else id for id in ids]

    def _rows(self, texts: list[str], length: int, add_special: bool) -> list[list[int]]:
        cleaned = list(map(self.clean_fn, texts))
        batch = self.tokenizer(
            cleaned, max_length=length, truncation=True, add_special_tokens=add_special
        )
        return list(map(self._without_separators, batch["input_ids"]))

    def _padded(self, rows: list[list[int]], length: int) -> tuple[Any, Any]:
        ids, mask = super()._padded(rows, length)
        return ids, mask & (ids != self.pad_token_id) if self.strip_sep_token else mask

    def _decode(self, ids: list[int], skip_special: bool) -> str:
        return str(self.tokenizer.decode(ids, skip_special_tokens=skip_special))


class TikTokenTokenizer(_Rows):
    """One of tiktoken's encodings. The end, the pad and the start take the three next ids."""

    def __init__(
        self,
        encoding_name: str = "cl100k_base",
        context_length: int | None = 256,
        add_bos: bool = True,
        add_eos: bool = True,
        clean: str | None = None,
        bpe_path: Location | None = None,
        encoding_config_path: Location | None = None,
    ) -> None:
        if bpe_path is None:
            self.enc = tiktoken.get_encoding(encoding_name)
        elif encoding_config_path is None:
            raise isotok.InputError("bpe_path needs an encoding_config_path")
        else:
            config = json.loads(Path(encoding_config_path).read_bytes())
            self.enc = tiktoken.Encoding(
                config.get("name", encoding_name),
                pat_str=config["pat_str"],
                mergeable_ranks=tiktoken.load.load_tiktoken_bpe(bpe_path),
                special_tokens=config.get("special_tokens", {}),
            )
        self.encoding_name, self.context_length = self.enc.name, context_length
        self.add_bos, self.add_eos = add_bos, add_eos
        self.clean_fn = _cleaner(clean).normalize if clean else None
        end, pad, start, self.vocab_size = range(self.enc.n_vocab, self.enc.n_vocab + 4)
        self.eot_token_id = self.eos_token_id = end
        self.pad_token_id = pad
        self.sot_token_id = self.bos_token_id = start
        self._markers = {end: "<|eos|>", pad: "<|pad|>", start: "<|bos|>"}
        self.all_special_ids = [*self._markers, *sorted(self.enc._special_ids)]

    def encode(self, text: str, add_special_tokens: bool = False) -> list[int]:
        ids = self.enc.encode_ordinary(self.clean_fn(text) if self.clean_fn else text)
        if not add_special_tokens:
            return ids
        return [self.bos_token_id] * self.add_bos + ids + [self.eos_token_id] * self.add_eos

    def _rows(self, texts: list[str], length: int, add_special: bool) -> list[list[int]]:
        end = [self.eos_token_id] * (add_special and self.add_eos)
        rows = (self.encode(text, add_special) for text in texts)
        return [row[: length - len(end)] + end if len(row) > length else row for row in rows]

    def _decode(self, ids: list[int], skip_special: bool) -> str:
        decode = functools.partial(self.enc._tokenizer.decode, skip_unknown=True)
        if skip_special:
            return decode(ids, skip_special=True)
        return "".join(
            "".join(self._markers[id] for id in run) if is_marker else decode(list(run))
            for is_marker, run in groupby(ids, self._markers.__contains__)
        )
