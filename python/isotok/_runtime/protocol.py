"""The module's operations and flags, and Python's values as the bytes that it reads."""

import json
import operator
import struct
from collections.abc import Iterable
from typing import Any, SupportsIndex

(
    RESERVE,
    PREPARE,
    LOAD,
    ENCODE,
    COUNT,
    TOKENIZE,
    NORMALIZE,
    DECODE,
    TOKEN_TO_ID,
    ID_TO_TOKEN,
    VOCAB,
    OFFSETS,
    ROWS,
    JOIN,
    CUT,
) = range(15)

ADD_SPECIAL = 1
PARSE_SPECIAL = 2
SKIP_SPECIAL = 4
PAIRS = 16
MORE = 32

Ids = Iterable[SupportsIndex]
_ID_RANGE = (-(2**31), 2**31 - 1)


def encoding_flags(add_special: bool, parse_special: bool) -> int:
    return (ADD_SPECIAL if add_special else 0) | (PARSE_SPECIAL if parse_special else 0)


def text_bytes(text: str, name: str = "text") -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"{name} must be a string")
    return text.encode("utf-8", "surrogatepass")


def json_bytes(value: object) -> bytes:
    # NumPy's integers are no `int`.
    return json.dumps(value, separators=(",", ":"), default=operator.index).encode()


def one_id_bytes(id: SupportsIndex) -> bytes:
    try:
        return id_bytes([operator.index(id)])
    except TypeError:
        raise TypeError("id must be an integer") from None


def id_bytes(ids: Ids) -> bytes:
    """Ids as 32-bit words. One that does not fit becomes the nearest that does, and is refused."""
    if hasattr(ids, "__array__"):
        return _array_bytes(ids)
    if isinstance(ids, (str, bytes, bytearray)) or not isinstance(ids, Iterable):
        raise TypeError("ids must be a flat sequence of integers")
    ids = ids if isinstance(ids, (list, tuple)) else list(ids)
    layout = struct.Struct(f"<{len(ids)}i")
    try:
        return layout.pack(*ids)
    except (struct.error, TypeError, OverflowError):
        if not all(isinstance(id, SupportsIndex) and not getattr(id, "ndim", 0) for id in ids):
            raise TypeError("ids must be a flat sequence of integers") from None
        return layout.pack(*(min(max(id.__index__(), _ID_RANGE[0]), _ID_RANGE[1]) for id in ids))


def _array_bytes(ids: Any) -> bytes:
    import numpy as np

    array = np.asarray(ids.cpu() if hasattr(ids, "cpu") else ids)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise TypeError("ids must be a flat sequence of integers")
    may_overflow = array.size and not np.can_cast(array.dtype, "<i4")
    if may_overflow and (int(array.max()) > _ID_RANGE[1] or int(array.min()) < _ID_RANGE[0]):
        return id_bytes(array.tolist())
    return array.astype("<i4", copy=False).tobytes()
