"""`apply_chat_template`: the sandbox renders the chats, and a call makes their rows."""

import inspect
from collections.abc import Sequence
from typing import Any

from transformers import BatchEncoding, PreTrainedTokenizerBase
from transformers.tokenization_utils_base import TruncationStrategy
from transformers.utils import PaddingStrategy, get_json_schema

from isotok.compat.transformers.calling import refuse
from isotok.compat.transformers.installed import IS_VERSION_4
from isotok.compat.transformers.rendering import Rendered, Renderer

_PADDING_OPTIONS = ["pad_to_multiple_of", "padding_side", "return_attention_mask"]
# transformers wants these in `tokenizer_kwargs`, and else takes them for template variables.
_CALL_OPTIONS = [*_PADDING_OPTIONS, "return_offsets_mapping", "return_token_type_ids"]


class Chats(PreTrainedTokenizerBase):  # type: ignore[misc]
    # Version 4 has neither.
    sanitize_control_tokens = False
    chat_control_tokens: Sequence[str] | None = None

    def apply_chat_template(
        self,
        conversation: Any,
        tools: Any = None,
        documents: Any = None,
        chat_template: str | None = None,
        add_generation_prompt: bool = False,
        continue_final_message: bool | str = False,
        tokenize: bool = True,
        *,
        sanitize_control_tokens: bool | None = None,
        padding: Any = False,
        truncation: Any = False,
        max_length: int | None = None,
        return_tensors: Any = None,
        return_dict: bool = not IS_VERSION_4,
        return_assistant_tokens_mask: bool = False,
        tokenizer_kwargs: dict[str, Any] | None = None,
        **variables: Any,
    ) -> Any:
        with_mask = return_assistant_tokens_mask
        is_about_ids = with_mask or sanitize_control_tokens or (IS_VERSION_4 and return_dict)
        if is_about_ids and not tokenize:
            raise ValueError(
                "return_dict, return_assistant_tokens_mask and sanitize_control_tokens "
                "are about ids; give tokenize=True"
            )
        if with_mask and not return_dict:
            raise ValueError("return_assistant_tokens_mask needs return_dict=True")
        options = {name: variables.pop(name) for name in _CALL_OPTIONS if name in variables}
        options.update(tokenizer_kwargs or {})
        options.update(padding=padding, truncation=truncation, max_length=max_length)
        if not variables.get("add_special_tokens"):
            variables.pop("add_special_tokens", None)
        if documents is not None:
            variables["documents"] = documents

        is_batch = _is_batch(conversation)
        template, schemas = self.get_chat_template(chat_template, tools), _schemas(tools)
        renderer = self._renderer()
        chats = [
            renderer.render(
                template,
                chat,
                add_generation_prompt=add_generation_prompt,
                continue_final_message=continue_final_message,
                tools=schemas,
                variables=variables,
                with_mask=with_mask,
            )
            for chat in (conversation if is_batch else [conversation])
        ]
        texts = [chat.text.decode() for chat in chats]
        if not tokenize:
            return texts if is_batch else texts[0]

        sanitizes = sanitize_control_tokens
        sanitizes = self.sanitize_control_tokens if sanitizes is None else sanitizes
        if sanitizes or with_mask:
            rows = self._chat_rows(renderer, chats, sanitizes, with_mask, options)
            if not is_batch and return_tensors is None:
                # A lone text's `length` stays a list in transformers.
                rows.data = {key: it if key == "length" else it[0] for key, it in rows.items()}
            rows.convert_to_tensors(return_tensors)
        else:
            options.update(add_special_tokens=False, return_tensors=return_tensors)
            rows = self(texts if is_batch else texts[0], **options)
        return rows if return_dict else rows["input_ids"]

    def _renderer(self) -> Renderer:
        return Renderer(self._core_for_texts(), self.special_tokens_map)

    def _chat_rows(
        self,
        renderer: Renderer,
        chats: list[Rendered],
        sanitizes: bool,
        with_mask: bool,
        options: dict[str, Any],
    ) -> BatchEncoding:
        """Rows for which it matters who wrote each part of a chat."""
        # Each would make other rows than the ids that the core gives with the mask.
        given = {"split_special_tokens": self.split_special_tokens, **options}
        unfit = [
            key for key in ("split_special_tokens", "return_overflowing_tokens") if given.get(key)
        ]
        refuse(unfit, "apply_chat_template with a mask or sanitize_control_tokens")
        lengths = {name: options[name] for name in ("padding", "truncation", "max_length")}
        padding, truncation, max_length, _ = self._get_padding_truncation_strategies(
            **lengths, pad_to_multiple_of=options.get("pad_to_multiple_of")
        )
        kept = slice(None)
        if truncation is not TruncationStrategy.DO_NOT_TRUNCATE:
            cuts_left = self.truncation_side == "left" and max_length
            kept = slice(-max_length, None) if cuts_left else slice(max_length)
        markers = self.chat_control_tokens or ()
        encoded = [renderer.encode(chat, not sanitizes, markers) for chat in chats]

        if sanitizes:
            others = options.keys() - {*lengths, *_PADDING_OPTIONS}
            refuse([key for key in others if options[key]], "sanitize_control_tokens")
            layout = {name: options.get(name) for name in _PADDING_OPTIONS}
            rows = self._padded([ids[kept] for ids, _ in encoded], padding, max_length, layout)
        else:
            rows = self([chat.text.decode() for chat in chats], add_special_tokens=False, **options)
        if with_mask:
            pads_left = (options.get("padding_side") or self.padding_side) == "left"
            rows["assistant_masks"] = [
                _widened(mask[kept], len(row), pads_left)
                for (_, mask), row in zip(encoded, rows["input_ids"], strict=True)
            ]
        return rows

    def _padded(
        self, rows: list[list[int]], padding: Any, max_length: int | None, layout: dict[str, Any]
    ) -> BatchEncoding:
        """As `pad`, which in version 4 would advise the user to make a call instead."""
        if padding is PaddingStrategy.LONGEST:
            padding, max_length = PaddingStrategy.MAX_LENGTH, max(map(len, rows))
        padded = [self._pad({"input_ids": ids}, max_length, padding, **layout) for ids in rows]
        return BatchEncoding({name: [row[name] for row in padded] for name in padded[0]})


def _is_batch(conversation: Any) -> bool:
    first = conversation[0] if isinstance(conversation, (list, tuple)) and conversation else None
    return isinstance(first, (list, tuple)) or hasattr(first, "messages")


def _schemas(tools: Any) -> Any:
    if not isinstance(tools, (list, tuple)):
        return tools
    return [get_json_schema(tool) if inspect.isroutine(tool) else tool for tool in tools]


def _widened(mask: list[int], width: int, pads_left: bool) -> list[int]:
    zeros = [0] * (width - len(mask))
    return zeros + mask if pads_left else mask + zeros
