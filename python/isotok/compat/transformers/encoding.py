"""What ties a row's tokens to its text, as `tokenizers.Encoding` does for a `BatchEncoding`."""

from __future__ import annotations

from typing import Any

from isotok._runtime.forks import cached_property
from isotok.compat.transformers import rows

Span = tuple[int, int]


class Alignment:
    """A call's rows with their offsets. Most callers never ask, so they are made on first use."""

    def __init__(self, request: rows.Request, columns: rows.Columns) -> None:
        self.n_sequences = 1 if request.pairs is None else 2
        self._request = request
        if "offsets" in columns:
            self.columns = columns

    @cached_property
    def columns(self) -> rows.Columns:
        return rows.make(self._request, offsets=True)

    @cached_property
    def spellings(self) -> dict[int, Any]:
        ids = {id for row in self.columns["input_ids"] for id in row.tolist()}
        return {id: self._request.core.id_to_token(id) for id in ids}

    def __getstate__(self) -> dict[str, Any]:
        # A batch that leaves a DataLoader's worker must not take the vocabulary along.
        return {name: getattr(self, name) for name in ("n_sequences", "columns", "spellings")}


class Encoding:
    """One row. Markers and padding belong to no word and no sequence."""

    def __init__(self, alignment: Alignment, row: int) -> None:
        self._alignment, self._row = alignment, row

    def _column(self, name: str) -> list[Any]:
        return list(self._alignment.columns[name][self._row].tolist())

    def __len__(self) -> int:
        return len(self._sequences)

    def __repr__(self) -> str:
        return f"Encoding(num_tokens={len(self)})"

    @property
    def n_sequences(self) -> int:
        return self._alignment.n_sequences

    @property
    def ids(self) -> list[int]:
        return self._column("input_ids")

    @property
    def type_ids(self) -> list[int]:
        return self._column("token_type_ids")

    @property
    def attention_mask(self) -> list[int]:
        return self._column("attention_mask")

    @property
    def special_tokens_mask(self) -> list[int]:
        return [int(sequence is None) for sequence in self._sequences]

    @property
    def tokens(self) -> list[str]:
        return [self._alignment.spellings[id] for id in self.ids]

    @property
    def offsets(self) -> list[Span]:
        return list(self._offsets)

    @property
    def word_ids(self) -> list[int | None]:
        return list(self._words)

    @property
    def sequence_ids(self) -> list[int | None]:
        return list(self._sequences)

    @cached_property
    def _offsets(self) -> list[Span]:
        return list(map(tuple, self._column("offsets")))

    @cached_property
    def _words(self) -> list[int | None]:
        return [None if word < 0 else word for word in self._column("word_ids")]

    @cached_property
    def _sequences(self) -> list[int | None]:
        return [None if sequence < 0 else sequence for sequence in self._column("sequence_ids")]

    def token_to_sequence(self, token_index: int) -> int | None:
        return self._sequences[token_index] if token_index < len(self) else None

    def token_to_word(self, token_index: int) -> int | None:
        return self._words[token_index] if token_index < len(self) else None

    def token_to_chars(self, token_index: int) -> Span | None:
        return None if self.token_to_sequence(token_index) is None else self._offsets[token_index]

    def word_to_tokens(self, word_index: int, sequence_index: int = 0) -> Span | None:
        origins = enumerate(zip(self._words, self._sequences, strict=True))
        places = [place for place, origin in origins if origin == (word_index, sequence_index)]
        return (places[0], places[-1] + 1) if places else None

    def word_to_chars(self, word_index: int, sequence_index: int = 0) -> Span | None:
        tokens = self.word_to_tokens(word_index, sequence_index)
        return tokens and (self._offsets[tokens[0]][0], self._offsets[tokens[1] - 1][1])

    def char_to_token(self, char_pos: int, sequence_index: int = 0) -> int | None:
        for place, (start, end) in enumerate(self._offsets):
            if start <= char_pos < end and self._sequences[place] == sequence_index:
                return place
        return None

    def char_to_word(self, char_pos: int, sequence_index: int = 0) -> int | None:
        token = self.char_to_token(char_pos, sequence_index)
        return None if token is None else self._words[token]
