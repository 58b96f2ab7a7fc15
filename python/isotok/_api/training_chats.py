"""A data set's chats, to ids and the marks of those that are trained on."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from isotok._api.chat import Chats, chat_json, chat_options
from isotok._api.slices import row_ranges
from isotok._errors import InputError
from isotok._runtime import messages
from isotok._runtime.protocol import CHAT_COLUMNS, ENCODE_CHATS, RENDER_CHATS
from isotok._runtime.values import encoding_request, given_options, text_bytes

if TYPE_CHECKING:
    from isotok._runtime.instance import Instance


class Encoded(NamedTuple):
    """One chat."""

    ids: bytes = b""
    """Each is 32 bits, with `TRAINED` set if it is trained on."""
    cause: str = ""
    """Why the chat is bad. It then has no ids."""
    unprinted: int = 0
    """How many messages have text that the template left out."""
    turns: int = 0
    is_too_long: bool = False


def rows_of(chats: Any) -> Sequence[Any]:
    """The rows of a table, or of a dict of columns such as `datasets.map` gives with `batched`."""
    if hasattr(chats, "to_pylist"):
        chats = chats.to_pylist()
    elif hasattr(type(chats), "columns"):
        chats = {name: list(chats[name]) for name in chats.columns}
    if isinstance(chats, Mapping):
        columns = list(chats.values())
        if not all(_is_list(it) and len(it) == len(columns[0]) for it in columns):
            raise TypeError(messages.not_chats())
        return [dict(zip(chats, row, strict=True)) for row in zip(*columns, strict=True)]
    if isinstance(chats, (str, bytes)) or not isinstance(chats, Iterable):
        raise TypeError(messages.not_chats())
    return chats if isinstance(chats, (list, tuple)) else list(chats)


def _is_list(column: object) -> bool:
    return isinstance(column, (list, tuple)) or hasattr(column, "__array__")


def row_json(row: Any) -> bytes:
    """The other columns may hold what JSON cannot, such as images, so only their names are sent."""
    if hasattr(row, "items"):
        row = {
            str(key): it if str(key).lower() in CHAT_COLUMNS else None for key, it in row.items()
        }
    return chat_json(row)


class ChatEncoder:
    """Holds one call's options. Threads may share it."""

    def __init__(
        self,
        chats: Chats,
        rows: Mapping[str, object],
        train_on: str,
        options: Mapping[str, Any],
        *,
        now: datetime | None = None,
    ) -> None:
        """`rows` are the options of the arrays, and `options` those of `encode_chat`.

        `now` is the time that templates see in place of the clock's.
        """
        variables = dict(options)
        self._flags, self._markers = encoding_request(False, variables.pop("parse_special", False))
        if (template := variables.pop("template", None)) is not None:
            text_bytes(template, "template")
        adds_prompt = variables.pop("add_generation_prompt", False)
        continues = variables.pop("continue_final_message", False)
        tools = variables.pop("tools", None)
        self._options = chat_options(adds_prompt, continues, tools, variables)
        self._options |= {"template": template, "train_on": train_on}
        if now:
            self._options["now"] = int(now.timestamp() * 1e6)
            self._options["utc_offset"] = int((now.utcoffset() or timedelta()).total_seconds())
        self._chats, self._drops_turns = chats, rows.get("truncation") == "turns"
        self.row_options = given_options(
            **{**rows, "truncation": False} if self._drops_turns else rows
        )

    def encode(self, rows: Sequence[bytes]) -> list[Encoded]:
        """`rows` are JSON. Long ones go to the modules a few at a time."""
        parts = (rows[it.start : it.stop] for it in row_ranges(rows)[0] or [range(0)])
        chats = chain.from_iterable(map(self._encode, parts))
        return [
            self._first_turns(row, chat) if chat.is_too_long and self._drops_turns else chat
            for row, chat in zip(rows, chats, strict=True)
        ]

    def encode_values(self, rows: Sequence[Any]) -> list[Encoded]:
        data, failures = [], {}
        for index, row in enumerate(rows):
            try:
                data.append(row_json(row))
            except (TypeError, InputError) as error:
                failures[index] = Encoded(cause=str(error))
        encoded = iter(self.encode(data))
        return [failures.get(index) or next(encoded) for index in range(len(rows))]

    def _first_turns(self, row: bytes, whole: Encoded) -> Encoded:
        """As many as fit. They are rendered anew, since a template may treat the last one apart."""
        fitting, too_many, best = 0, whole.turns, None
        while fitting + 1 < too_many:
            [chat] = self._encode([row], turns := (fitting + too_many) // 2)
            if chat.is_too_long:
                too_many = turns
            else:
                fitting, best = turns, chat
        return best or Encoded(cause=messages.first_turn_too_long())

    def _encode(self, rows: Sequence[bytes], turns: int | None = None) -> list[Encoded]:
        def both_parts(
            instance: Instance, op: int, parts: list[bytes], flags: int
        ) -> tuple[bytes, Any]:
            instance.request(op, parts, flags)
            return bytes(instance.part(0)), json.loads(bytes(instance.part(1)))

        request = [chat_json({**self._options, "turns": turns}), *rows]
        records, notes = self._chats.templates.run(
            lambda it: both_parts(it, RENDER_CHATS, request, 0)
        )
        request = [self.row_options, records, *self._markers]
        ids, counts = self._chats.tokenizer.run(
            lambda it: both_parts(it, ENCODE_CHATS, request, self._flags)
        )
        chats, outcomes, at = [], iter(counts), 0
        for note in notes:
            if isinstance(note, str):
                chats.append(Encoded(cause=note))
            elif isinstance(outcome := next(outcomes), int):
                chats.append(Encoded(ids[at : (at := at + 4 * outcome)], "", note[1], note[0]))
            else:
                chats.append(Encoded(cause=outcome[1], turns=note[0], is_too_long=outcome[0]))
        return chats
