"""Makes the rows of one call. The core does, but for the layouts that only `tokenizers` has."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

import isotok

# By the core's names. A column is a padded array, or a list of arrays.
Columns = dict[str, Any]

_NO_LIMIT = 1 << 24
_PADS = {"word_ids": -1, "sequence_ids": -1}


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
    cuts, pads = request.truncation, request.padding
    if cuts and (request.overflow or not _core_can_cut(request)):
        columns = _windows(_ask(request, True), request)
    elif pads == "max_length" and not cuts:
        # A longer row stays longer, which the core would refuse.
        columns = _ask(request, offsets)
    else:
        return _ask(request, offsets, cuts=cuts, pads=pads)
    return _padded(columns, request) if pads else columns


def plain_row(request: Request) -> list[int] | None:
    """The ids of a lone text that needs no padding or cut. Arrays would cost most of its call."""
    text = request.texts[0]
    if request.pairs or request.pre_split or request.padding or not isinstance(text, str):
        return None
    ids = request.core.encode(
        text, add_special=request.add_special, parse_special=request.parse_special
    )
    return None if request.truncation and len(ids) > (request.max_length or 0) else ids


def _core_can_cut(request: Request) -> bool:
    """The core refuses a length that leaves the text no room. No template has 16 markers."""
    return request.truncation == "longest_first" and (request.max_length or 0) > 16


def _ask(request: Request, offsets: bool, cuts: Any = None, pads: Any = None) -> Columns:
    return request.core(
        request.texts,
        request.pairs,
        add_special=request.add_special,
        parse_special=request.parse_special,
        pre_split=request.pre_split,
        offsets=offsets,
        max_length=request.max_length if cuts else _NO_LIMIT,
        truncation=cuts or False,
        truncation_side=request.truncation_side,  # type: ignore[arg-type]
        padding=pads or False,
        padding_side=request.padding_side,  # type: ignore[arg-type]
        pad_id=request.pad_id if pads else None,
        pad_to_multiple_of=request.pad_to_multiple_of if pads else None,
    )


def _windows(whole: Columns, request: Request) -> Columns:
    """Cuts whole rows. With `overflow`, what is cut off follows in more rows."""
    chosen = []
    for row, sequences in enumerate(whole["sequence_ids"]):
        markers, first, second = (np.flatnonzero(sequences == which) for which in (-1, 0, 1))
        sizes = _sizes(len(first), len(second), len(markers), request)
        firsts, seconds = (
            list(_stretches(places, size, request))
            for places, size in zip((first, second), sizes, strict=True)
        )
        # The order is that of `tokenizers`.
        both = [(one, other) for one in firsts[1:] for other in seconds]
        both = [(firsts[0], seconds[0]), *both, *((firsts[0], other) for other in seconds[1:])]
        chosen += [(row, np.sort(np.concatenate([markers, *kept]))) for kept in both]
    columns: Columns = {
        name: [column[row][places] for row, places in chosen] for name, column in whole.items()
    }
    return {**columns, "rows": np.array([row for row, _ in chosen], np.int64)}


def _sizes(first: int, second: int, markers: int, request: Request) -> tuple[int, int]:
    """How many tokens of each text fit in a row."""
    room = (request.max_length or 0) - markers
    excess = first + second - room
    # `tokenizers` cuts nothing where even the markers do not fit.
    if excess <= 0 or room < 0:
        return first, second
    if room == 0:
        return 0, 0
    if request.truncation == "longest_first":
        shorter = min(first, second)
        kept = shorter if 2 * shorter <= room else room // 2
        return (kept, room - kept) if first <= second else (room - kept, kept)
    cuts_first = request.truncation == "only_first"
    if excess >= (first if cuts_first else second):
        raise isotok.InputError(
            f"truncation={request.truncation!r} cannot bring a row down to {request.max_length} "
            "tokens, because the text to cut is too short"
        )
    return (first - excess, second) if cuts_first else (first, second - excess)


def _stretches(places: Any, size: int, request: Request) -> Iterator[Any]:
    """The places that a row keeps, and then those of each further window."""
    step = -1 if request.truncation_side == "left" else 1
    ordered = places[::step]
    yield ordered[:size]
    if not request.overflow or len(places) <= size:
        return
    if size == 0:
        yield ordered
        return
    if request.stride >= size:
        raise isotok.InputError(
            f"stride must be less than the {size} tokens of a text that fit, not {request.stride}"
        )
    advance = size - request.stride
    for start in range(advance, len(places) - request.stride, advance):
        yield ordered[start : start + size]


def _padded(columns: Columns, request: Request) -> Columns:
    lengths = [len(row) for row in columns["input_ids"]]
    width = request.max_length if request.padding == "max_length" else max(lengths, default=0)
    width = (width or 0) + -(width or 0) % (request.pad_to_multiple_of or 1)
    pads = {**_PADS, "input_ids": request.pad_id}

    def padded(name: str, row: Any) -> Any:
        result = np.full((max(width, len(row)), *row.shape[1:]), pads.get(name, 0), row.dtype)
        start = len(result) - len(row) if request.padding_side == "left" else 0
        result[start : start + len(row)] = row
        return result

    return {
        name: column if name == "rows" else [padded(name, row) for row in column]
        for name, column in columns.items()
    }
