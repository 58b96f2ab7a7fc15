"""Asks the core for the rows of one call, laid out as `tokenizers` does."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import isotok
from isotok._api.rows import make_rows
from isotok._runtime.values import encoding_request, option_value

# By the core's names. A column is a padded array, or a list of arrays.
Columns = dict[str, Any]


class Request(NamedTuple):
    core: isotok.Tokenizer
    texts: Sequence[Any]
    pairs: Sequence[Any] | None
    add_special: bool
    parse_special: bool
    pre_split: bool
    truncation: str | None
    truncation_side: str
    max_length: int | None
    overflow: bool
    stride: int
    padding: str | None
    padding_side: str
    pad_id: int | None
    pad_to_multiple_of: int | None


def make(request: Request, offsets: bool) -> Columns:
    """With `offsets`, also the columns that tie tokens to the text."""
    options: dict[str, object] = {
        "like_tokenizers": True,
        "add_special": request.add_special,
        "pre_split": request.pre_split,
        "offsets": offsets,
        "truncation": request.truncation or False,
        "truncation_side": request.truncation_side,
        "padding": request.padding or False,
        "padding_side": request.padding_side,
    }
    if request.truncation or request.padding == "max_length":
        options["max_length"] = request.max_length
    if request.truncation and request.overflow:
        options |= {"windows": True, "overlap": request.stride}
    if request.padding:
        options |= {"pad_id": request.pad_id, "pad_to_multiple_of": request.pad_to_multiple_of}
    given = {name: option_value(value) for name, value in options.items() if value is not None}
    flags, markers = encoding_request(False, request.parse_special)
    return make_rows(request.core._pool, request.texts, request.pairs, given, flags, None, markers)


def plain_row(request: Request) -> list[int] | None:
    """The ids of a lone text that needs no padding or cut. Arrays would cost most of its call."""
    text = request.texts[0]
    if request.pairs or request.pre_split or request.padding or not isinstance(text, str):
        return None
    ids = request.core.encode(
        text, add_special=request.add_special, parse_special=request.parse_special
    )
    return None if request.truncation and len(ids) > (request.max_length or 0) else ids
