"""The tokenizer's methods. Each is one request to the module."""

import json
import os
import struct
import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import Any, Literal, SupportsIndex, TypeVar, cast

from isotok._api.batch import Batch, encode_batch
from isotok._api.chat import Chats, Dicts, Messages, chat_budget, chat_request
from isotok._api.decode import decode_batch
from isotok._api.rows import Texts, make_rows
from isotok._api.save import save
from isotok._api.slices import as_list, tokens_bytes
from isotok._api.stream import DecodeStream, Steps, first_state
from isotok._api.training_rows import encode_chats
from isotok._api.truncate import truncate
from isotok._errors import VocabularyError
from isotok._files.shipped import MODULE_PATH
from isotok._runtime import messages, protocol
from isotok._runtime.forks import cached_property
from isotok._runtime.instance import Instance
from isotok._runtime.pool import Pool, Source
from isotok._runtime.protocol import ADD_SPECIAL, PARSE_SPECIAL
from isotok._runtime.values import (
    Ids,
    Markers,
    decoding_flags,
    encoding_request,
    given_options,
    id_bytes,
    json_bytes,
    one_id_bytes,
    option_value,
    text_bytes,
)

T = TypeVar("T")

_PICKLE_VERSION = 1
_OTHER_ROW_OPTIONS = ["padding_side", "truncation_side", "pad_id", "pad_to_multiple_of", "dtype"]
_CURES = {
    **dict.fromkeys(protocol.LOAD_OPTIONS, messages.give_to_load()),
    **dict.fromkeys(protocol.ROW_OPTIONS, messages.give_to_call()),
    **dict(protocol.SETTINGS_ELSEWHERE),
}


def _dtype_name(dtype: object) -> str:
    return getattr(dtype, "__name__", str(dtype))


def _new_names(tokens: Iterable[str]) -> list[str]:
    return [name.decode(errors="surrogatepass") for name in tokens_bytes(tokens, "tokens")]


class Tokenizer:
    """Made by `isotok.load`. It never changes, and any number of threads may share it."""

    def __init__(self, source: Source) -> None:
        if not isinstance(source, Source):
            raise TypeError(messages.not_from_load())
        self._pool = Pool(MODULE_PATH, source, is_new=True)
        for message in self._pool.description["guesses"]["warnings"]:
            warnings.warn(message, stacklevel=3)

    def __repr__(self) -> str:
        return f"<isotok.Tokenizer: {self._pool.description['summary']}>"

    def __setattr__(self, name: str, value: object) -> None:
        if name in _CURES:
            raise AttributeError(messages.read_only(name, _CURES[name]))
        super().__setattr__(name, value)

    def __getstate__(self) -> dict[str, Any]:
        return {"version": _PICKLE_VERSION, **self._pool.source._asdict()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] != _PICKLE_VERSION:
            raise VocabularyError(f"this pickle has format {state['version']}; upgrade isotok")
        self._pool = Pool(MODULE_PATH, Source(state["files"], state["options"], state["limits"]))

    def encode(
        self, text: str, *, add_special: bool = False, parse_special: Markers = False
    ) -> list[int]:
        """The ids of `text`.

        `add_special` puts the model's markers around them. `parse_special` reads markers that are
        written in the text: all, or those that it names. The others stay text.
        """
        if parse_special is not False and parse_special is not True:
            reply = self._ask_about(protocol.ENCODE, text, add_special, parse_special)
            return memoryview(reply).cast("I").tolist()
        try:
            data = str.encode(text)
        except (TypeError, UnicodeEncodeError):
            data = text_bytes(text)
        # `Pool.run` and `encoding_request`, spelled out: each would add a tenth to a short call.
        pool = self._pool
        instance = pool.take(len(data))
        try:
            ids = instance.encode(
                data, (ADD_SPECIAL if add_special else 0) | (PARSE_SPECIAL if parse_special else 0)
            )
        except BaseException as error:
            pool.give_back(instance, error)
            raise
        pool.give_back(instance)
        return ids

    def encode_batch(
        self,
        texts: Iterable[str],
        *,
        add_special: bool = False,
        parse_special: Markers = False,
        threads: int | None = None,
    ) -> Batch:
        """The ids of many texts. By default a large batch uses every CPU that the process may."""
        flags, markers = encoding_request(add_special, parse_special)
        return encode_batch(self._pool, texts, flags, threads, markers)

    def __call__(
        self,
        texts: Texts,
        pairs: Texts | None = None,
        *,
        max_length: int | None = None,
        padding: bool | Literal["longest", "max_length"] | None = None,
        truncation: bool | Literal["longest_first", "only_first", "only_second"] | None = None,
        padding_side: Literal["right", "left"] | None = None,
        truncation_side: Literal["right", "left"] | None = None,
        pad_id: int | None = None,
        pad_to_multiple_of: int | None = None,
        windows: bool = False,
        overlap: int = 0,
        dtype: Literal["int64", "int32"] | type = "int64",
        offsets: bool = False,
        pre_split: bool = False,
        add_special: bool = True,
        parse_special: Markers = False,
        threads: int | None = None,
    ) -> dict[str, Any]:
        """Arrays for a model: `input_ids`, `attention_mask`, and `token_type_ids` if it has them.

        An option that is None takes the model's default. With `windows`, a long text takes several
        rows, and `rows` says which text each came from. `offsets` adds `offsets`, `word_ids` and
        `sequence_ids`. With `pre_split`, each text is a list of words.
        """
        arguments = locals()
        if not isinstance(dtype, str):
            arguments["dtype"] = _dtype_name(dtype)
        options = {
            name: option_value(value)
            for name, default in _ROW_DEFAULTS
            if (value := arguments[name]) is not default and value is not None
        }
        flags, markers = encoding_request(False, parse_special)
        return make_rows(self._pool, texts, pairs, options, flags, threads, markers)

    def chunks(
        self, text: str, *, max_length: int | None = None, overlap: int = 0
    ) -> list[tuple[int, int]]:
        """The start and end of stretches of `text` that each fit `max_length`, with their markers.

        They end between words where they can. Neighbours share up to `overlap` ids.
        """
        options = given_options(max_length=max_length, overlap=overlap)
        spans = self._pool.ask(protocol.CHUNKS, [options, text_bytes(text)])
        return list(struct.iter_unpack("<2I", spans))

    def truncate(
        self, text: str, *, max_length: int | None = None, side: Literal["right", "left"] = "right"
    ) -> str:
        """As much of `text` as fits `max_length` with its markers. `side` is where it is cut."""
        return truncate(self._pool, text, max_length, side)

    def encode_with_offsets(
        self, text: str, *, add_special: bool = False, parse_special: Markers = False
    ) -> tuple[list[int], list[tuple[int, int]]]:
        """The ids of `text`, and for each the start and end of what it came from."""
        flags, markers = encoding_request(add_special, parse_special)
        parts = [text_bytes(text), *markers]

        def job(instance: Instance) -> tuple[list[int], list[tuple[int, int]]]:
            instance.request(protocol.OFFSETS, parts, flags)
            ids, spans = instance.part(0).cast("I"), instance.part(1)
            return ids.tolist(), list(struct.iter_unpack("<2I", spans))

        return self._pool.run(job, len(parts[0]))

    def count(self, text: str, *, add_special: bool = False, parse_special: Markers = False) -> int:
        """The number of ids that `encode` would return."""
        reply = self._ask_about(protocol.COUNT, text, add_special, parse_special)
        return int.from_bytes(reply, "little")

    def tokenize(
        self, text: str, *, add_special: bool = False, parse_special: Markers = False
    ) -> list[str]:
        """The tokens of `text`, as the vocabulary spells them."""
        reply = self._ask_about(protocol.TOKENIZE, text, add_special, parse_special)
        return cast(list[str], json.loads(reply))

    def normalize(self, text: str) -> str:
        """`text` after the vocabulary's clean-up, as the model will see it."""
        return self._pool.ask(protocol.NORMALIZE, [text_bytes(text)]).decode()

    def decode(
        self,
        ids: Ids,
        *,
        skip_special: bool = False,
        skip_unknown: bool = False,
        errors: str = "replace",
    ) -> str:
        """The text of `ids`. `errors` is "replace", "ignore" or "strict", as in `bytes.decode`.

        `skip_unknown` leaves out ids that have no token, such as the -100 in labels.
        """
        parts = [id_bytes(ids), text_bytes(errors, "errors")]
        flags = decoding_flags(skip_special, skip_unknown)
        return self._pool.ask(protocol.DECODE, parts, flags).decode()

    def decode_batch(
        self,
        rows: Iterable[Ids],
        *,
        skip_special: bool = False,
        skip_unknown: bool = False,
        errors: str = "replace",
    ) -> list[str]:
        """The text of each row of ids."""
        flags = decoding_flags(skip_special, skip_unknown)
        return decode_batch(self._pool, rows, text_bytes(errors, "errors"), flags)

    def decode_bytes(
        self, ids: Ids, *, skip_special: bool = False, skip_unknown: bool = False
    ) -> bytes:
        """The bytes of `ids`, which may end in the middle of a character."""
        flags = decoding_flags(skip_special, skip_unknown)
        return self._pool.ask(protocol.DECODE, [id_bytes(ids)], flags)

    def decode_stream(
        self,
        *,
        prompt: Ids | None = None,
        stop: str | Iterable[str] | None = None,
        skip_special: bool = False,
        skip_unknown: bool = False,
        errors: str = "replace",
    ) -> DecodeStream:
        """A decoder for ids as they arrive. It never emits part of a character.

        Its text starts after that of `prompt`, and ends before the first string of `stop`.
        """
        flags = decoding_flags(skip_special, skip_unknown)
        state = first_state(self._pool, prompt, stop, errors, flags)
        return DecodeStream(self._pool, self._steps, state)

    def convert_tokens_to_string(self, tokens: Iterable[str]) -> str:
        """The text of tokens, such as those from `tokenize`."""
        parts = [text_bytes(token, "a token") for token in as_list(tokens, "tokens")]
        return self._pool.ask(protocol.JOIN, parts).decode()

    def render_chat(
        self,
        messages: Messages,
        *,
        add_generation_prompt: bool = False,
        continue_final_message: bool | str = False,
        tools: Dicts | None = None,
        template: str | None = None,
        **variables: object,
    ) -> str:
        """The text that the model's chat template makes of `messages`.

        `template` is the name of one of the model's templates, or a template's text. Other
        keywords, such as `enable_thinking`, become its variables. `continue_final_message` may
        name the field to leave open, such as `"reasoning_content"`.
        """
        request = chat_request(
            messages, add_generation_prompt, continue_final_message, tools, template, variables
        )
        return self._chats.render(request)

    def encode_chat(
        self,
        messages: Messages,
        *,
        max_length: int | None = None,
        truncation: bool = False,
        parse_special: Markers = False,
        add_generation_prompt: bool = False,
        continue_final_message: bool | str = False,
        tools: Dicts | None = None,
        template: str | None = None,
        **variables: object,
    ) -> list[int]:
        """The ids of `render_chat`'s text. A marker in a message stays text unless it is parsed.

        More than `max_length` ids are an error, or with `truncation` are cut.
        """
        request = chat_request(
            messages, add_generation_prompt, continue_final_message, tools, template, variables
        )
        return self._chats.encode(request, parse_special, 0, chat_budget(max_length, truncation))[0]

    def encode_chat_with_mask(
        self,
        messages: Messages,
        *,
        max_length: int | None = None,
        truncation: bool = False,
        parse_special: Markers = False,
        add_generation_prompt: bool = False,
        continue_final_message: bool | str = False,
        tools: Dicts | None = None,
        template: str | None = None,
        **variables: object,
    ) -> tuple[list[int], list[int]]:
        """The ids of `encode_chat`, and for each a 1 if the assistant wrote it, or else a 0."""
        request = chat_request(
            messages, add_generation_prompt, continue_final_message, tools, template, variables
        )
        return self._chats.encode(
            request, parse_special, protocol.MASK, chat_budget(max_length, truncation)
        )

    def encode_chats(
        self,
        chats: Iterable[Any],
        *,
        max_length: int | None = None,
        truncation: bool | Literal["turns"] = False,
        padding: bool | Literal["longest", "max_length"] = True,
        pack: bool = False,
        train_on: Literal["assistant", "last", "all"] = "assistant",
        skip_bad: bool = False,
        threads: int | None = None,
        **options: Any,
    ) -> dict[str, Any]:
        """Arrays to train on: `input_ids`, `attention_mask`, `labels`, and `rows` for the chats.

        `pack` puts several chats into a row, and adds `position_ids`. `skip_bad` adds `skipped`.
        `options` are those of `encode_chat`, and of padding as in `tok(texts)`.
        """
        rows = {name: options.pop(name, None) for name in _OTHER_ROW_OPTIONS}
        rows |= {"max_length": max_length, "truncation": truncation, "padding": padding}
        rows |= {"pack": bool(pack), "dtype": rows["dtype"] and _dtype_name(rows["dtype"])}
        return encode_chats(self._chats, chats, rows, train_on, skip_bad, threads, options)

    def fit_chat(
        self,
        messages: Sequence[T],
        *,
        max_length: int | None = None,
        parse_special: Markers = False,
        add_generation_prompt: bool = False,
        continue_final_message: bool | str = False,
        tools: Dicts | None = None,
        template: str | None = None,
        **variables: object,
    ) -> list[T]:
        """The system's messages, and as many of the latest turns as fit `max_length` ids.

        A turn starts where a user speaks, so no call is parted from its results.
        """

        def request(kept: Messages) -> list[bytes]:
            return chat_request(
                kept, add_generation_prompt, continue_final_message, tools, template, variables
            )

        return self._chats.fit(messages, request, parse_special, max_length)

    def with_chat_template(self, text: str) -> "Tokenizer":
        """A new tokenizer whose only chat template is `text`. It is saved and pickled with it."""
        template, source = text_bytes(text), self._pool.source
        parts = [template, *map(text_bytes, source.files)]
        kept = self._pool.ask(protocol.KEPT_WITH_TEMPLATE, parts)
        files = dict(compress(source.files.items(), kept))
        other = Tokenizer.__new__(Tokenizer)
        other._pool = Pool(
            MODULE_PATH, source._replace(files={**files, protocol.TEMPLATE_FILE: template})
        )
        return other

    def with_special_tokens(self, tokens: Iterable[str]) -> "Tokenizer":
        """A new tokenizer that also has these markers. New ones take the next ids."""
        return self._with_added(_new_names(tokens))

    def with_tokens(self, tokens: Iterable[str]) -> "Tokenizer":
        """A new tokenizer that also has these ordinary tokens, which any text may hold."""
        return self._with_added([{"content": name} for name in _new_names(tokens)])

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write a folder that `isotok.load` and transformers open. A failure changes no file."""
        save(self._pool, folder)

    def pack(self) -> bytes:
        """The whole tokenizer, with its chat templates, as one small file that `load` opens."""
        return self._pool.ask(protocol.PACK, self._pool.source.parts())

    @property
    def vocab_size(self) -> int:
        """One more than the highest id."""
        return int(self._pool.description["vocab_size"])

    @property
    def max_length(self) -> int | None:
        """The most ids that the model takes in a row, if its files say so."""
        return cast(int | None, self._pool.description["max_length"])

    @property
    def special_tokens(self) -> dict[str, int]:
        """Every marker with its id."""
        return dict(self._pool.description["special_tokens"])

    @property
    def bos_id(self) -> int | None:
        """The id that begins a sequence, or None."""
        return cast(int | None, self._pool.description["bos_id"])

    @property
    def eos_id(self) -> int | None:
        """The id that ends a sequence, or None."""
        return cast(int | None, self._pool.description["eos_id"])

    @cached_property
    def _stop_ids(self) -> tuple[int, ...]:
        return tuple(memoryview(self._pool.ask(protocol.STOP_IDS, [])).cast("I"))

    @property
    def stop_ids(self) -> tuple[int, ...]:
        """Every id that ends a model's reply, with `eos_id`."""
        return self._stop_ids

    @property
    def pad_id(self) -> int | None:
        """The id that pads rows, or None."""
        return cast(int | None, self._pool.description["pad_id"])

    @property
    def unk_id(self) -> int | None:
        """The id that stands for unknown text, or None."""
        return cast(int | None, self._pool.description["unk_id"])

    @property
    def mask_id(self) -> int | None:
        """The id that hides a token from the model, or None."""
        return cast(int | None, self._pool.description["mask_id"])

    def token_to_id(self, token: str) -> int | None:
        """The id of `token`, or None."""
        return cast(int | None, self._ask_json(protocol.TOKEN_TO_ID, text_bytes(token, "token")))

    def id_to_token(self, id: SupportsIndex) -> str | None:
        """The token that has `id`, or None."""
        return cast(str | None, self._ask_json(protocol.ID_TO_TOKEN, one_id_bytes(id)))

    def token_bytes(self, id: SupportsIndex) -> bytes:
        """What a token adds in mid-text: `b" a"` for `▁a`, which alone decodes to "a"."""
        return self._pool.ask(protocol.TOKEN_BYTES, [one_id_bytes(id)])

    def vocab_bytes(self) -> list[bytes]:
        """The `token_bytes` of every id. One that has no token has `b""`."""
        return self._token_bytes(range(self.vocab_size))

    def get_vocab(self) -> dict[str, int]:
        """Every token with its id."""
        return dict(self._ask_json(protocol.VOCAB, b""))

    def _details(self) -> dict[str, Any]:
        """The added tokens, and facts about the stages, for `isotok.compat`."""
        return dict(self._ask_json(protocol.DETAILS, b""))

    def _token_bytes(self, ids: Ids) -> list[bytes]:
        parts = [id_bytes(ids)]

        def job(instance: Instance) -> list[bytes]:
            instance.request(protocol.TOKEN_BYTES, parts)
            return instance.items()

        return self._pool.run(job)

    @cached_property
    def _steps(self) -> Steps:
        return {}

    @cached_property
    def _chats(self) -> Chats:
        return Chats(self._pool)

    def _with_added(self, tokens: Iterable[str | Mapping[str, object]]) -> "Tokenizer":
        """A string is a marker. A mapping is an added token as `tokenizer.json` spells one."""
        larger = Tokenizer.__new__(Tokenizer)
        larger._pool = self._pool.with_tokens(json_bytes(list(tokens)))
        return larger

    def _ask_about(self, op: int, text: str, add_special: bool, parse_special: Markers) -> bytes:
        flags, markers = encoding_request(add_special, parse_special)
        return self._pool.ask(op, [text_bytes(text), *markers], flags)

    def _ask_json(self, op: int, data: bytes) -> Any:
        return json.loads(self._pool.ask(op, [data]))


# An option that keeps its default is not sent, which a call with one short text would feel.
_DEFAULTS = Tokenizer.__call__.__kwdefaults__ or {}
_ROW_DEFAULTS = [(name, _DEFAULTS[name]) for name in protocol.ROW_OPTIONS]
