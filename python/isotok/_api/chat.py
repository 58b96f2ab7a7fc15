"""Chats: `chat.wasm` renders one, and the tokenizer's module encodes the result."""

import dataclasses
import json
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from isotok._errors import InputError
from isotok._files.shipped import CHAT_MODULE_PATH
from isotok._runtime import messages as words
from isotok._runtime import protocol
from isotok._runtime.instance import Instance
from isotok._runtime.pool import Pool, Source
from isotok._runtime.values import Markers, encoding_request, given_options, text_bytes

T = TypeVar("T")
Dicts = Sequence[Mapping[str, Any]]
Messages = Sequence[object]
"""Each is a mapping, a dataclass or a pydantic model."""


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    # pydantic's models, such as the messages that OpenAI's client returns.
    if callable(dump := getattr(value, "model_dump", None)) and not isinstance(value, type):
        return dump()
    # NumPy's arrays and numbers, which pandas gives for a column of chats.
    if hasattr(value, "tolist"):
        return value.tolist()
    # Arrow's scalars, and what pandas has for a missing value.
    if hasattr(value, "as_py"):
        return value.as_py()
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, Sequence) and not isinstance(value, (bytes, bytearray)):
        return list(value)
    raise TypeError(words.not_json(type(value).__name__))


_JSON = json.JSONEncoder(
    ensure_ascii=True, check_circular=False, separators=(",", ":"), default=_plain
)


def chat_json(value: object) -> bytes:
    try:
        return _JSON.encode(value).encode()
    except RecursionError:
        raise InputError(words.endless_chat()) from None


def chat_options(
    add_generation_prompt: bool,
    continue_final_message: bool | str,
    tools: Dicts | None,
    variables: Mapping[str, object],
) -> dict[str, object]:
    now = time.time()
    is_field = isinstance(continue_final_message, str)
    return {
        "tools": tools,
        "add_generation_prompt": bool(add_generation_prompt),
        "continue_final_message": continue_final_message
        if is_field
        else bool(continue_final_message),
        "variables": variables,
        "now": int(now * 1e6),
        "utc_offset": time.localtime(now).tm_gmtoff,
    }


def chat_request(
    messages: Messages,
    add_generation_prompt: bool,
    continue_final_message: bool | str,
    tools: Dicts | None,
    template: str | None,
    variables: Mapping[str, object],
) -> list[bytes]:
    options = chat_options(add_generation_prompt, continue_final_message, tools, variables)
    # transformers also takes an object that holds the messages.
    data = chat_json({"messages": getattr(messages, "messages", messages), **options})
    return [data] if template is None else [data, text_bytes(template, "template")]


def chat_budget(max_length: int | None, truncation: bool | str | None) -> bytes:
    if max_length is None and (truncation is False or truncation is None):
        return b""
    return given_options(max_length=max_length, truncation=truncation)


class Chats:
    """What a tokenizer makes when it first gets a chat."""

    def __init__(self, tokenizer: Pool) -> None:
        files, _, limits = tokenizer.source
        starts = tuple(protocol.CHAT_FILES)
        files = {name: data for name, data in files.items() if name.startswith(starts)}
        inside = {name: text.encode() for name, text in tokenizer.description["chat_templates"]}
        files = {**inside, **files}
        options = {"roles": tokenizer.description.get("role_tokens")}
        self.tokenizer = tokenizer
        self.templates = Pool(CHAT_MODULE_PATH, Source(files, options, limits))

    def render(self, request: list[bytes]) -> str:
        return self.templates.ask(protocol.RENDER_CHAT, request).decode()

    def encode(
        self, request: list[bytes], parse_special: Markers, flags: int = 0, budget: bytes = b""
    ) -> tuple[list[int], list[int]]:
        """The ids, and with the flag `MASK` the mask. `budget` is from `chat_budget`."""
        parsing, markers = encoding_request(False, parse_special)

        def render(instance: Instance) -> list[bytes]:
            instance.request(protocol.RENDER_CHAT, request, flags)
            return [bytes(instance.part(index)) for index in range(4)]

        def encode(instance: Instance) -> tuple[list[int], list[int]]:
            instance.request(protocol.ENCODE_CHAT, [*rendered, budget, *markers], flags | parsing)
            return instance.part(0).cast("I").tolist(), instance.part(1).tolist()

        rendered = self.templates.run(render)
        return self.tokenizer.run(encode)

    def fit(
        self,
        messages: Sequence[T],
        request: Callable[[Messages], list[bytes]],
        parse_special: Markers,
        max_length: int | None,
    ) -> list[T]:
        """Tries the last 1, 2, 4, ... turns and then bisects, so no render is much too long."""
        whole = request(messages)
        starts = memoryview(self.templates.ask(protocol.CHAT_TURNS, whole)).cast("I")
        listed, budget = (
            list(getattr(messages, "messages", messages)),
            chat_budget(max_length, True),
        )
        # An iterator would be spent by the first try.
        parsed = list(parse_special) if isinstance(parse_special, Iterator) else parse_special

        def last(turns: int) -> list[T]:
            return listed[: starts[0]] + listed[starts[-turns] :]

        fitting, too_many = 0, len(starts) + 1
        while fitting + 1 < too_many:
            is_growing = too_many > len(starts)
            turns = min(2 * fitting or 1, len(starts)) if is_growing else (fitting + too_many) // 2
            try:
                count, most = self.encode(request(last(turns)), parsed, protocol.FIT, budget)[0]
            except InputError:
                # The whole chat's error names a message by the index that the caller knows.
                self.render(whole)
                raise
            fitting, too_many = (turns, too_many) if count <= most else (fitting, turns)
        if not fitting:
            raise InputError(words.no_turn_fits(count, most))
        return last(fitting)
