"""Asks the module where a long text can be cut without changing its ids."""

import struct

from isotok._corpus.problems import LONGEST
from isotok._runtime.pool import Pool
from isotok._runtime.protocol import CUT

WINDOW = 64 << 10
# Windows overlap, since the module needs to see both sides of a place.
STRIDE = 48 << 10

Cut = tuple[int, int]
"""Where the first part ends, and where the second starts."""


def find_cut(pool: Pool, window: bytes) -> Cut | None:
    reply = pool.ask(CUT, [window])
    return struct.unpack("<2I", reply) if reply else None


def too_long(pool: Pool) -> str:
    reason = pool.description["uncuttable"] or "the tokenizer finds no break between words in it"
    return (
        f"over {LONGEST >> 20} MiB of text have no place where a cut keeps the ids ({reason}); "
        "divide it into documents, with --lines or --separator"
    )
