"""Runs a chat template in `chat.wasm`, where transformers would run it in the caller's process."""

import functools
import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import isotok
from isotok._api.chat import chat_request
from isotok._files.shipped import CHAT_MODULE_PATH
from isotok._runtime import protocol
from isotok._runtime.instance import Instance
from isotok._runtime.pool import Pool, Source

try:
    from jinja2 import TemplateError
except ImportError:
    TemplateError = Exception  # type: ignore[assignment,misc,unused-ignore]

_MEDIA = ("image", "audio", "video")


class ChatError(isotok.InputError, TemplateError):  # type: ignore[misc,unused-ignore]
    """Libraries catch Jinja's error, for example to find out that a model has no system role."""


class Rendered(NamedTuple):
    """The parts of the reply to `RENDER_CHAT`."""

    text: bytes
    authors: bytes
    assistant_spans: bytes
    literals: bytes


class Renderer:
    """For a tokenizer as it is now. Its template and special tokens are attributes that change."""

    def __init__(self, core: isotok.Tokenizer, special_tokens: Mapping[str, Any]) -> None:
        self._core = core
        self._templates = _pool(json.dumps([special_tokens, core._pool.source.limits]))

    def render(
        self,
        template: str,
        chat: Any,
        *,
        add_generation_prompt: bool = False,
        continue_final_message: bool | str = False,
        tools: Any = None,
        variables: Mapping[str, Any] | None = None,
        with_mask: bool = False,
    ) -> Rendered:
        messages = getattr(chat, "messages", chat)
        if isinstance(messages, (list, tuple)):
            messages = list(map(_without_media, messages))
        request = chat_request(
            messages,
            add_generation_prompt,
            continue_final_message,
            tools,
            template,
            variables or {},
        )

        def job(instance: Instance) -> Rendered:
            instance.request(protocol.RENDER_CHAT, request, protocol.MASK if with_mask else 0)
            return Rendered(*(bytes(instance.part(index)) for index in range(4)))

        try:
            return self._templates.run(job)
        except isotok.InputError as error:
            failure = ChatError(str(error))
            failure.code = error.code
            raise failure from None

    def encode(
        self, chat: Rendered, reads_markers: bool, more_markers: Iterable[str] = ()
    ) -> tuple[list[int], list[int]]:
        """The ids and the mask. `more_markers` count as if the template held them."""
        literals = "\n".join([chat.literals.decode(), *more_markers]).encode()
        flags = protocol.MASK | (protocol.PARSE_SPECIAL if reads_markers else 0)

        def job(instance: Instance) -> tuple[list[int], list[int]]:
            instance.request(protocol.ENCODE_CHAT, chat._replace(literals=literals), flags)
            return instance.part(0).cast("I").tolist(), instance.part(1).tolist()

        return self._core._pool.run(job)

    def literals(self, template: str) -> str:
        """All the text that a template holds. None of it runs, since it may refuse any one chat."""
        skipped = "{% if false %}" + template + "{% endif %}"
        return self.render(skipped, [{"role": "user", "content": ""}]).literals.decode()


@functools.lru_cache(maxsize=8)
def _pool(tokens_and_limits: str) -> Pool:
    tokens, limits = json.loads(tokens_and_limits)
    return Pool(CHAT_MODULE_PATH, Source({}, {"roles": tokens}, limits))


def _without_media(message: Any) -> Any:
    """Puts a string in place of each image or sound. A template only asks whether it is there."""
    content = message.get("content") if isinstance(message, Mapping) else None
    if not isinstance(content, (list, tuple)):
        return message

    def plain(key: str, value: Any) -> Any:
        if key not in _MEDIA or value is None or isinstance(value, (str, int, float, Mapping)):
            return value
        return [plain(key, it) for it in value] if isinstance(value, list) else str(type(value))

    parts = [
        {key: plain(key, value) for key, value in it.items()} if isinstance(it, Mapping) else it
        for it in content
    ]
    return {**message, "content": parts}
