"""Python's values as the bytes that the module reads."""

import json
import operator
import struct
from collections.abc import Iterable
from typing import Any, SupportsIndex

from isotok._runtime import messages
from isotok._runtime.protocol import (
    ADD_SPECIAL,
    ALL_MARKERS,
    PARSE_LISTED,
    PARSE_SPECIAL,
    SKIP_SPECIAL,
    SKIP_UNKNOWN,
)

Ids = Iterable[SupportsIndex]
Markers = bool | Iterable[str]
_ID_RANGE = (-(2**31), 2**31 - 1)
# NumPy's integers are no `int`.
_JSON = json.JSONEncoder(separators=(",", ":"), default=operator.index)


def encoding_request(add_special: bool, parse_special: Markers) -> tuple[int, list[bytes]]:
    """The flags, and the parts that go after the texts."""
    flags = ADD_SPECIAL if add_special else 0
    if not isinstance(parse_special, bool) and isinstance(parse_special, Iterable):
        names = [parse_special] if isinstance(parse_special, str) else list(parse_special)
        if not all(isinstance(name, str) for name in names):
            raise TypeError(messages.not_strings("parse_special"))
        if not (isinstance(parse_special, str) and parse_special in ("", ALL_MARKERS)):
            return flags | PARSE_LISTED, [json_bytes(names)]
    return flags | (PARSE_SPECIAL if parse_special else 0), []


def decoding_flags(skip_special: bool, skip_unknown: bool) -> int:
    return (SKIP_SPECIAL if skip_special else 0) | (SKIP_UNKNOWN if skip_unknown else 0)


def text_bytes(text: str, name: str = "text") -> bytes:
    if not isinstance(text, str):
        raise TypeError(messages.not_a_string(name))
    return text.encode("utf-8", "surrogatepass")


def json_bytes(value: object) -> bytes:
    return _JSON.encode(value).encode()


def option_value(value: Any) -> object:
    """What JSON cannot carry becomes a value that the module refuses for the same reason."""
    if isinstance(value, (str, bool)):
        return value
    try:
        return min(max(operator.index(value), -(2**53)), 2**53)
    except TypeError:
        return []


def given_options(**options: object) -> bytes:
    """The JSON of those that are not None."""
    return json_bytes({name: option_value(it) for name, it in options.items() if it is not None})


def one_id(id: Any) -> int:
    try:
        return operator.index(id)
    except TypeError:
        raise TypeError(messages.not_an_integer("id")) from None


def one_id_bytes(id: SupportsIndex) -> bytes:
    try:
        return struct.pack("<i", id)
    except (struct.error, TypeError, OverflowError):
        return id_bytes([one_id(id)])


def id_bytes(ids: Ids) -> bytes:
    """Ids as 32-bit words. One that does not fit becomes the nearest that does, and is refused."""
    if hasattr(ids, "__array__"):
        return _array_bytes(ids)
    if isinstance(ids, (str, bytes, bytearray)) or not isinstance(ids, Iterable):
        raise TypeError(messages.not_ids())
    ids = ids if isinstance(ids, (list, tuple)) else list(ids)
    layout = struct.Struct(f"<{len(ids)}i")
    try:
        return layout.pack(*ids)
    except (struct.error, TypeError, OverflowError):
        if not all(isinstance(id, SupportsIndex) and not getattr(id, "ndim", 0) for id in ids):
            raise TypeError(messages.not_ids()) from None
        return layout.pack(*(min(max(id.__index__(), _ID_RANGE[0]), _ID_RANGE[1]) for id in ids))


def _array_bytes(ids: Any) -> bytes:
    import numpy as np

    array = np.asarray(ids.cpu() if hasattr(ids, "cpu") else ids)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise TypeError(messages.not_ids())
    may_overflow = array.size and not np.can_cast(array.dtype, "<i4")
    if may_overflow and (int(array.max()) > _ID_RANGE[1] or int(array.min()) < _ID_RANGE[0]):
        return id_bytes(array.tolist())
    return array.astype("<i4", copy=False).tobytes()
