"""Asks the module where a long text can be split without changing its ids."""

import struct

from isotok._corpus.errors import MAX_RECORD_BYTES
from isotok._runtime.pool import Pool
from isotok._runtime.protocol import SAFE_BOUNDARY

WINDOW = 64 << 10
# Windows overlap, since the module needs to see both sides of a place.
STRIDE = 48 << 10

Boundary = tuple[int, int]
"""Where the first part ends, and where the second starts."""


def can_split(pool: Pool) -> bool:
    return not pool.description["why_no_boundary"]


def find_safe_boundary(pool: Pool, window: bytes) -> Boundary | None:
    reply = pool.ask(SAFE_BOUNDARY, [window])
    return struct.unpack("<2I", reply) if reply else None


def no_boundary_message(pool: Pool) -> str:
    reason = pool.description["why_no_boundary"] or "it has no break between words"
    return (
        f"over {MAX_RECORD_BYTES >> 20} MiB of text have no place where a cut keeps the ids "
        f"({reason}); divide it into documents, with --lines or --separator"
    )
