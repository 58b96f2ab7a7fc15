"""`GPT2BPETokenizer` and `CLIPTokenizer` of `torchtext.transforms`.

Importing this registers the operators that a scripted tokenizer calls.
"""

import codecs
import contextlib
import copy
import itertools
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import Any, ClassVar, TypeVar

import isotok
from isotok.compat._assets import Location, fetched
from isotok.compat._recipe import Recipe, pack, unpack
from isotok.compat._torch import torch

__all__ = ["CLIPTokenizer", "GPT2BPETokenizer"]

_T = TypeVar("_T")

_SPACES = tuple(" \t\n\v\f\r")
# libstdc++'s hash of each role's name, modulo 2 * 3 * 5 * 7: see `_in_torchtext_order`.
_ROLE_HASHES = {
    "bos_token": 121,
    "eos_token": 42,
    "unk_token": 83,
    "sep_token": 52,
    "pad_token": 197,
    "cls_token": 143,
    "mask_token": 8,
}
_MOST_SCRIPTED = 16


class _Bpe:
    """What torchtext calls `tokenizer.bpe`. It never changes."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self._tokenizer = isotok.load(recipe.files, **recipe.options)
        # CLIP always reads its markers, and GPT-2 only those that were added.
        self._parse_special = "clean" in recipe.options
        self._index_added()

    def _index_added(self) -> None:
        new_ids = itertools.count(self._tokenizer.vocab_size)
        known = {token: self._tokenizer.token_to_id(token) for token in self.recipe.added}
        self._ids = {token: next(new_ids) if id is None else id for token, id in known.items()}
        self._names = {id: token for token, id in self._ids.items()}
        self.new_count = sum(id is None for id in known.values())
        # Sorted as in torchtext, so a token wins over a longer one that begins with it.
        self._finder = re.compile(f"({'|'.join(map(re.escape, sorted(known)))})")

    def with_added(self, tokens: Iterable[str]) -> "_Bpe":
        other = copy.copy(self)
        other.recipe = self.recipe._replace(added=[*dict.fromkeys([*self.recipe.added, *tokens])])
        other._index_added()
        return other

    @property
    def bpe_encoder_(self) -> dict[str, int]:
        """Every token of the files, with its id."""
        return self._tokenizer.get_vocab()

    def encode(self, text: str) -> list[int]:
        return self._split(text, self._tokenizer.encode, self._ids.__getitem__)

    def tokenize(self, text: str) -> list[str]:
        return self._split(text, self._tokenizer.tokenize, str)

    def _split(
        self, text: str, of_text: Callable[..., list[_T]], of_added: Callable[[str], _T]
    ) -> list[_T]:
        """An added token swallows one space on each side."""
        parts = self._finder.split(text) if self._ids else [text]
        result = []
        for place in range(0, len(parts), 2):
            part, is_last = parts[place], place == len(parts) - 1
            if place and part.startswith(_SPACES):
                part = part[1:]
            if not is_last and part.endswith(_SPACES):
                part = part[:-1]
            result += of_text(part, parse_special=self._parse_special)
            if not is_last:
                result.append(of_added(parts[place + 1]))
        return result

    def strings(self, texts: list[str], as_tokens: bool) -> list[list[str]]:
        if as_tokens:
            return [self.tokenize(text) for text in texts]
        if self._ids or len(texts) == 1:
            return [list(map(str, self.encode(text))) for text in texts]
        batch = self._tokenizer.encode_batch(texts, parse_special=self._parse_special)
        return [list(map(str, ids)) for ids in batch.tolist()]

    def decode(self, ids: Iterable[int]) -> str:
        """An added token gets a space on each side, whether or not it swallowed one."""
        parts: list[str] = []
        for is_added, run in itertools.groupby(ids, self._names.__contains__):
            if is_added:
                parts += [self._names[id] for id in run]
            else:
                # torchtext drops part of a character.
                parts.append(self._tokenizer.decode(run, errors="ignore"))
        return " ".join(parts)


_scripted: dict[str, _Bpe] = {}


def _bpe_of_script(packed: torch.Tensor, digest: str) -> _Bpe:
    """An operator has no state, so the latest tokenizers are kept here."""
    if not (bpe := _scripted.get(digest)):
        bpe = _scripted[digest] = _Bpe(unpack(packed, digest))
        for oldest in list(_scripted)[:-_MOST_SCRIPTED]:
            _scripted.pop(oldest, None)
    return bpe


def _encode_operator(
    packed: torch.Tensor, digest: str, texts: list[str], as_tokens: bool
) -> list[list[str]]:
    return _bpe_of_script(packed, digest).strings(texts, as_tokens)


def _decode_operator(packed: torch.Tensor, digest: str, ids: list[int]) -> str:
    return _bpe_of_script(packed, digest).decode(ids)


# Saved models name these operators, so their signatures can never change.
_operators = torch.library.Library("isotok", "DEF")
_operators.define("encode(Tensor packed, str digest, str[] texts, bool as_tokens) -> str[][]")
_operators.define("decode(Tensor packed, str digest, int[] ids) -> str")
_operators.impl("encode", _encode_operator, "CompositeExplicitAutograd")
_operators.impl("decode", _decode_operator, "CompositeExplicitAutograd")


class _Transform(torch.nn.Module):  # type: ignore[misc]
    __jit_ignored_attributes__: ClassVar = ["bpe"]

    def __init__(self, bpe: _Bpe, return_tokens: bool) -> None:
        super().__init__()
        self._return_tokens = bool(return_tokens)
        self._use(bpe)

    def _use(self, bpe: _Bpe) -> None:
        self.bpe = bpe
        # Not a registered buffer: that would enter checkpoints, move to the GPU and be broadcast.
        self._packed, self._digest = pack(bpe.recipe)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "bpe"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self.bpe = _Bpe(unpack(self._packed, self._digest))

    def _strings(self, texts: list[str]) -> list[list[str]]:
        if torch.jit.is_scripting():
            rows: list[list[str]] = torch.ops.isotok.encode(
                self._packed, self._digest, texts, self._return_tokens
            )
        else:
            rows = self.bpe.strings(texts, self._return_tokens)
        return rows

    def forward(self, input: Any) -> Any:
        """The ids as strings, or the tokens, of a string or of each string in a list."""
        if isinstance(input, str):
            return self._strings([input])[0]
        if not torch.jit.is_scripting():
            # Outside a script, PyTorch's own check warns about an empty list.
            if isinstance(input, list) and all(isinstance(text, str) for text in input):
                return self._strings(input)
        elif torch.jit.isinstance(input, list[str]):
            return self._strings(input)
        raise TypeError("Input type not supported")


class GPT2BPETokenizer(_Transform):
    """GPT-2's byte-level BPE. Each file is a path or a URL."""

    SPECIAL_TOKENS_ATTRIBUTES: ClassVar = [*_ROLE_HASHES, "additional_special_tokens"]

    def __init__(
        self, encoder_json_path: Location, vocab_bpe_path: Location, return_tokens: bool = False
    ) -> None:
        with fetched(encoder_json_path) as encoder, fetched(vocab_bpe_path) as merges:
            files = {
                _name(encoder_json_path, "encoder_json_path"): encoder,
                _name(vocab_bpe_path, "vocab_bpe_path"): merges,
            }
            super().__init__(_Bpe(Recipe(files, {"pattern": "gpt2"}, [])), return_tokens)

    def add_special_tokens(self, special_tokens_dict: Mapping[str, str | Sequence[str]]) -> int:
        """Keep these tokens whole from now on. Returns how many are new to the vocabulary."""
        if unknown := [*special_tokens_dict.keys() - self.SPECIAL_TOKENS_ATTRIBUTES]:
            # The type is torchtext's.
            raise AssertionError(f"{unknown[0]!r} is not one of {self.SPECIAL_TOKENS_ATTRIBUTES}")
        additional = special_tokens_dict.get("additional_special_tokens", [])
        if isinstance(additional, str):
            raise TypeError("additional_special_tokens must be a list of strings")
        roles = _in_torchtext_order([role for role in special_tokens_dict if role in _ROLE_HASHES])
        tokens: list[Any] = [*(special_tokens_dict[role] for role in roles), *additional]
        if not all(isinstance(token, str) for token in tokens):
            raise TypeError("a special token must be a string")
        if "" in tokens:
            raise isotok.InputError("a special token is empty")
        before = self.bpe.new_count
        self._use(self.bpe.with_added(tokens))
        return self.bpe.new_count - before

    @torch.jit.export  # type: ignore[untyped-decorator]
    def decode(self, tokens: list[str]) -> str:
        """The text of ids that are given as strings."""
        ids = [int(token) for token in tokens]
        if torch.jit.is_scripting():
            text: str = torch.ops.isotok.decode(self._packed, self._digest, ids)
        else:
            text = self.bpe.decode(ids)
        return text


class CLIPTokenizer(_Transform):
    """CLIP's BPE with OpenAI's clean-up. Each file is a path or a URL.

    With `encoder_json_path`, its size decides how many merges are read, and not `num_merges`.
    """

    def __init__(
        self,
        merges_path: Location,
        encoder_json_path: Location | None = None,
        num_merges: int | None = None,
        return_tokens: bool = False,
    ) -> None:
        with contextlib.ExitStack() as stack:
            merges = stack.enter_context(fetched(merges_path))
            files = {_name(merges_path, "merges_path"): merges}
            options: dict[str, Any] = {"clean": "openai"}
            if encoder_json_path:
                name = _name(encoder_json_path, "encoder_json_path")
                files[name] = stack.enter_context(fetched(encoder_json_path))
            else:
                options["num_merges"] = _merges_to_read(merges, num_merges)
            super().__init__(_Bpe(Recipe(files, options, [])), return_tokens)


def _name(location: Location, argument: str) -> str:
    """For error messages. It is saved too, so it leaves out folders and a URL's query."""
    return f"{PurePath(location).name.partition('?')[0]} ({argument})"


def _merges_to_read(merges: bytes, wanted: int | None) -> int | None:
    """torchtext reads all that there are, unless fewer are wanted."""
    if merges.startswith(b"\x1f\x8b"):
        # torchtext reads no gzip, so there is nothing to match.
        return wanted or None
    lines = list(filter(bytes.strip, merges.removeprefix(codecs.BOM_UTF8).splitlines()))
    count = len(lines) - any(b"#version" in line for line in lines[:1])
    return min(wanted or count, count)


def _in_torchtext_order(roles: list[str]) -> list[str]:
    """torchtext numbers new tokens in the order of a C++ hash map, and trained models rely on it.

    In libstdc++'s map, a key goes before the others of its bucket, or else before all keys.
    """
    buckets = next(prime for prime in (2, 3, 5, 7) if prime >= len(roles))
    by_bucket: dict[int, list[str]] = {}
    for role in roles:
        by_bucket.setdefault(_ROLE_HASHES[role] % buckets, []).append(role)
    return [role for bucket in by_bucket.values() for role in bucket][::-1]
