"""`encode_chats`: the module says where each chat goes, and this copies its ids there."""

import json
import warnings
from collections.abc import Mapping
from itertools import chain
from typing import Any

from isotok._api.chat import Chats
from isotok._api.slices import thread_count
from isotok._api.training_chats import ChatEncoder, Encoded, rows_of
from isotok._errors import InputError
from isotok._runtime import messages
from isotok._runtime.instance import Instance
from isotok._runtime.pool import Pool
from isotok._runtime.protocol import PLACE_CHATS, TRAINED
from isotok._runtime.threads import in_threads

# What PyTorch's losses leave out.
_IGNORED = -100
_CHATS_PER_SLICE = 128
# A chat takes about as long as so many characters of plain text.
_CHARACTERS_PER_CHAT = 8192


def encode_chats(
    chats: Chats,
    given: Any,
    row_options: Mapping[str, Any],
    train_on: str,
    skip_bad: bool,
    threads: int | None,
    options: Mapping[str, Any],
) -> dict[str, Any]:
    rows, encoder = rows_of(given), ChatEncoder(chats, row_options, train_on, options)

    def encode(start: int) -> list[Encoded]:
        encoded = encoder.encode_values(rows[start : start + _CHATS_PER_SLICE])
        for index, chat in enumerate(encoded, start):
            if chat.cause and not skip_bad:
                raise InputError(messages.bad_chat(index, chat.cause))
        return encoded

    # The modules check the options of an empty batch too.
    starts = list(range(0, len(rows), _CHATS_PER_SLICE)) or [0]
    threads = min(thread_count(threads, _CHARACTERS_PER_CHAT * len(rows)), len(starts))
    for pool in (chats.templates, chats.tokenizer):
        pool.fill(threads)
    encoded = list(chain.from_iterable(in_threads(encode, starts, threads)))
    if count := sum(chat.unprinted for chat in encoded):
        first = next(index for index, chat in enumerate(encoded) if chat.unprinted)
        warnings.warn(messages.unprinted(count, f"chat {first}"), stacklevel=3)
    arrays = _lay_out(chats.tokenizer, encoded, encoder.row_options, row_options)
    if skip_bad:
        arrays["skipped"] = [(index, it.cause) for index, it in enumerate(encoded) if it.cause]
    return arrays


def _lay_out(
    pool: Pool, encoded: list[Encoded], options: bytes, given: Mapping[str, Any]
) -> dict[str, Any]:
    import numpy as np

    sizes = np.array([len(chat.ids) // 4 for chat in encoded], np.int64)
    indexes = np.flatnonzero(sizes)
    lengths = sizes[indexes]

    def place(instance: Instance) -> tuple[Any, Any]:
        instance.request(PLACE_CHATS, [lengths.astype("<u4").tobytes(), options])
        places = np.frombuffer(instance.part(0), "<u4").astype(np.int64).reshape(-1, 2)
        return places.T, json.loads(bytes(instance.part(1)))

    (rows, columns), layout = pool.run(place)
    dtype, width = given["dtype"] or "int64", layout["width"]
    widths = (
        np.bincount(rows, lengths).astype(np.int64)
        if width is None
        else np.full(rows.max(initial=-1) + 1, width)
    )
    ends = np.cumsum(widths)
    starts = (ends - widths)[rows] + columns

    # From here on the chats are in the order of their places.
    order = np.argsort(starts)
    indexes, lengths, starts = indexes[order], lengths[order], starts[order]
    firsts = np.cumsum(lengths) - lengths
    edges = np.stack([starts, starts + lengths], axis=1).ravel()
    is_real = np.repeat(
        np.arange(len(edges) + 1) % 2 == 1, np.diff(edges, prepend=0, append=widths.sum())
    )

    def padded(values: Any, pad: int) -> Any:
        flat = np.full(len(is_real), pad, dtype)
        flat[is_real] = values
        return flat

    marked = np.frombuffer(b"".join([encoded[index].ids for index in indexes.tolist()]), "<i4")
    # The mark is the sign's bit.
    is_label, ids = marked < 0, marked & (TRAINED - 1)
    is_label[firsts] &= layout["may_be_label"]
    flats = {
        "input_ids": padded(ids, layout["pad_id"] or 0),
        "attention_mask": is_real.astype(dtype),
        "labels": padded(np.where(is_label, ids, _IGNORED), _IGNORED),
    }
    if given["pack"]:
        flats["position_ids"] = padded(np.arange(len(ids)) - np.repeat(firsts, lengths), 0)
        flats["rows"] = padded(np.repeat(indexes, lengths), -1)
    arrays = {
        name: np.split(flat, ends)[:-1] if width is None else flat.reshape(len(widths), width)
        for name, flat in flats.items()
    }
    return {**arrays, "rows": arrays.get("rows", indexes.astype(dtype))}
