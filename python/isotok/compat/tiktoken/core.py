"""tiktoken's `Encoding`."""

from __future__ import annotations

import contextlib
import functools
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import isotok
from isotok._runtime.forks import cached_property
from isotok._runtime.threads import usable_cpus
from isotok.compat.tiktoken import _unstable
from isotok.compat.tiktoken.load import _file_of, _ranks_of

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Tokens = Literal["all"] | Collection[str]

_PICKLE_VERSION = 1


class Encoding:
    """Byte-level BPE, from a split pattern, each token's rank, and the special tokens' ids."""

    def __init__(
        self,
        name: str,
        *,
        pat_str: str,
        mergeable_ranks: Mapping[bytes, int],
        special_tokens: Mapping[str, int],
        explicit_n_vocab: int | None = None,
    ) -> None:
        # The core has one name for an id, and here the first is kept.
        names = {id: token for token, id in reversed([*special_tokens.items()])}
        tokenizer = isotok.load(
            {"mergeable_ranks": _file_of(mergeable_ranks)},
            pattern=pat_str,
            special_tokens={token: id for id, token in names.items()} or None,
        )
        self._use(name, tokenizer, pat_str, special_tokens)
        count = len(mergeable_ranks) + len(special_tokens)
        if explicit_n_vocab and not explicit_n_vocab == count == self.n_vocab:
            # The type is tiktoken's.
            raise AssertionError(
                f"explicit_n_vocab is {explicit_n_vocab}, but there are {count} tokens, "
                f"with ids up to {self.max_token_value}"
            )

    def _use(
        self, name: str, tokenizer: isotok.Tokenizer, pattern: str, special: Mapping[str, int]
    ) -> None:
        self.name = name
        self.max_token_value = tokenizer.vocab_size - 1
        self._tokenizer = tokenizer
        # tiktoken's README extends an encoding through these two and `_mergeable_ranks`.
        self._pat_str = pattern
        self._special_tokens = dict(special)
        self._special_names = frozenset(special)
        self._special_ids = frozenset(special.values())
        self._second_names = self._special_names.difference(tokenizer.special_tokens)

    def __repr__(self) -> str:
        return f"<Encoding {self.name!r}>"

    def __getstate__(self) -> dict[str, Any]:
        return {
            "version": _PICKLE_VERSION,
            "name": self.name,
            "tokenizer": self._tokenizer,
            "pattern": self._pat_str,
            "special": self._special_tokens,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] != _PICKLE_VERSION:
            raise isotok.VocabularyError(
                f"this pickle has format {state['version']}; upgrade isotok"
            )
        self._use(state["name"], state["tokenizer"], state["pattern"], state["special"])

    def encode_ordinary(self, text: str) -> list[int]:
        """The ids of `text`, in which special tokens stay text."""
        return self._tokenizer.encode(text)

    def encode(
        self, text: str, *, allowed_special: Tokens = (), disallowed_special: Tokens = "all"
    ) -> list[int]:
        """The ids of `text`. A special token in it is a `ValueError`, unless an option says not."""
        return self._encode(text, self._checked([text], allowed_special, disallowed_special))

    def _encode(self, text: str, allowed: frozenset[str]) -> list[int]:
        parse_special = self._parse_special(allowed)
        if not (second_names := allowed & self._second_names):
            return self._tokenizer.encode(text, parse_special=parse_special)
        first, *rest = _pattern_of(second_names).split(text)
        ids = self._tokenizer.encode(first, parse_special=parse_special)
        for name, after in zip(rest[::2], rest[1::2], strict=True):
            ids.append(self._special_tokens[name])
            ids += self._tokenizer.encode(after, parse_special=parse_special)
        return ids

    def _encode_batch(
        self, texts: list[str], allowed: frozenset[str], threads: int | None = None
    ) -> isotok.Batch | None:
        """None if a text has a name that only `_encode` reads."""
        if _first_in(texts, allowed & self._second_names):
            return None
        parse_special = self._parse_special(allowed)
        return self._tokenizer.encode_batch(texts, parse_special=parse_special, threads=threads)

    def _parse_special(self, allowed: frozenset[str]) -> bool | frozenset[str]:
        return allowed is self._special_names or allowed - self._second_names or False

    def encode_to_numpy(
        self, text: str, *, allowed_special: Tokens = (), disallowed_special: Tokens = "all"
    ) -> NDArray[np.uint32]:
        import numpy as np

        allowed = self._checked([text], allowed_special, disallowed_special)
        batch = self._encode_batch([text], allowed)
        return batch.ids if batch else np.array(self._encode(text, allowed), np.uint32)

    def encode_ordinary_batch(
        self, text: Iterable[str], *, num_threads: int = 8
    ) -> list[list[int]]:
        return self.encode_batch(text, num_threads=num_threads, disallowed_special=())

    def encode_batch(
        self,
        text: Iterable[str],
        *,
        num_threads: int = 8,
        allowed_special: Tokens = (),
        disallowed_special: Tokens = "all",
    ) -> list[list[int]]:
        texts = list(text)
        allowed = self._checked(texts, allowed_special, disallowed_special)
        threads = num_threads if num_threads and num_threads < usable_cpus() else None
        batch = self._encode_batch(texts, allowed, threads)
        return batch.tolist() if batch else [self._encode(text, allowed) for text in texts]

    def encode_with_unstable(
        self, text: str, *, allowed_special: Tokens = (), disallowed_special: Tokens = "all"
    ) -> tuple[list[int], list[list[int]]]:
        """The ids that no continuation of `text` changes, and the ways in which ids may go on."""
        allowed = self._checked([text], allowed_special, disallowed_special)
        ids = self._encode(text, allowed)
        return _unstable.split(self, ids)

    def encode_single_token(self, text_or_bytes: str | bytes) -> int:
        """The id of one token, special or not. Any other text is a `KeyError`."""
        token = text_or_bytes.encode() if isinstance(text_or_bytes, str) else bytes(text_or_bytes)
        return self._ids_by_bytes[token]

    def _checked(self, texts: list[str], allowed: Tokens, disallowed: Tokens) -> frozenset[str]:
        """Refuses disallowed tokens, and returns the allowed ones that this encoding has."""
        names = self._special_names
        if isinstance(allowed, str) and allowed != "all":
            raise TypeError('allowed_special must be "all" or a set of tokens')
        known = names if allowed == "all" else names.intersection(allowed)
        if disallowed == "all":
            disallowed = names - known if known else names
        if found := _first_in(texts, frozenset(disallowed or ())):
            # Callers match on the first sentence, which is tiktoken's.
            raise ValueError(
                f"Encountered text corresponding to disallowed special token {found!r}.\n"
                f"To read it as a special token, pass allowed_special={{{found!r}}}. "
                "To keep special tokens as text, pass disallowed_special=()."
            )
        return known

    def decode_bytes(self, tokens: Sequence[int]) -> bytes:
        """An unknown id is a `KeyError`."""
        try:
            return self._tokenizer.decode_bytes(tokens)
        except isotok.InputError:
            raise self._unknown_id(tokens) from None

    def decode(self, tokens: Sequence[int], errors: str = "replace") -> str:
        return self.decode_bytes(tokens).decode(errors=errors)

    def decode_single_token_bytes(self, token: int) -> bytes:
        return self.decode_bytes([token])

    def decode_tokens_bytes(self, tokens: Sequence[int]) -> list[bytes]:
        with contextlib.suppress(isotok.InputError):
            # Only a gap in the ids has no bytes.
            if all(spelled := self._tokenizer._token_bytes(tokens)):
                return spelled
        raise self._unknown_id(tokens)

    def _unknown_id(self, tokens: Sequence[int]) -> KeyError:
        unknown = next(id for id in tokens if self._tokenizer.id_to_token(id) is None)
        return KeyError(f"Invalid token for decoding: {unknown}")

    def decode_with_offsets(self, tokens: Sequence[int]) -> tuple[str, list[int]]:
        """The text, and for each token the index of the character in which it begins."""
        parts, begun, offsets = self.decode_tokens_bytes(tokens), 0, []
        for part in parts:
            begins_character = [byte >> 6 != 0b10 for byte in part]
            offsets.append(begun if begins_character[0] else max(0, begun - 1))
            begun += sum(begins_character)
        return b"".join(parts).decode(), offsets

    def decode_batch(
        self, batch: Iterable[Sequence[int]], *, errors: str = "replace", num_threads: int = 8
    ) -> list[str]:
        return [self.decode(tokens, errors) for tokens in batch]

    def decode_bytes_batch(
        self, batch: Iterable[Sequence[int]], *, num_threads: int = 8
    ) -> list[bytes]:
        return [self.decode_bytes(tokens) for tokens in batch]

    def token_byte_values(self) -> list[bytes]:
        """The bytes of each token but the special ones, sorted."""
        return list(self._sorted_tokens)

    @property
    def eot_token(self) -> int:
        return self._special_tokens["<|endoftext|>"]

    @cached_property
    def special_tokens_set(self) -> set[str]:
        return set(self._special_names)

    def is_special_token(self, token: int) -> bool:
        return token in self._special_ids

    @property
    def n_vocab(self) -> int:
        return self.max_token_value + 1

    @cached_property
    def _mergeable_ranks(self) -> dict[bytes, int]:
        return _ranks_of(self._tokenizer)

    @cached_property
    def _sorted_tokens(self) -> list[bytes]:
        return sorted(self._mergeable_ranks)

    @cached_property
    def _ids_by_bytes(self) -> dict[bytes, int]:
        special = {name.encode(): id for name, id in self._special_tokens.items()}
        return special | self._mergeable_ranks


@functools.lru_cache(maxsize=64)
def _pattern_of(tokens: frozenset[str]) -> re.Pattern[str]:
    return re.compile(f"({'|'.join(map(re.escape, sorted(tokens)))})")


@functools.lru_cache(maxsize=64)
def _initials_of(tokens: frozenset[str]) -> set[str]:
    return {token[:1] for token in tokens}


def _first_in(texts: list[str], tokens: frozenset[str]) -> str | None:
    for text in texts if tokens else ():
        for initial in _initials_of(tokens):
            # Looking for one character is many times faster than a regular expression.
            if str.__contains__(text, initial):
                if found := _pattern_of(tokens).search(text):
                    return found[0]
                break
    return None
