"""Cutting a text to a model's length. The module gets only as much of it as it needs."""

import struct

from isotok._runtime import messages
from isotok._runtime.pool import Pool
from isotok._runtime.protocol import MORE, TRUNCATE, TRUNCATE_PART
from isotok._runtime.values import given_options, text_bytes


def truncate(pool: Pool, text: str, max_length: int | None, side: str) -> str:
    if not isinstance(text, str):
        raise TypeError(messages.not_a_string("text"))
    options, wanted, kept = given_options(max_length=max_length, side=side), TRUNCATE_PART, 0

    def part(length: int) -> str:
        return text[max(len(text) - length, 0) :] if side == "left" else text[:length]

    while wanted:
        flags = MORE if wanted < len(text) else 0
        reply = pool.ask(TRUNCATE, [options, text_bytes(part(wanted))], flags)
        kept, wanted = struct.unpack("<2I", reply)
    return part(kept)
