"""Reads no more of a file than the module needs. Of a GGUF model, that is its first megabytes."""

import json
from collections.abc import Callable

from isotok._runtime.instance import Instance
from isotok._runtime.protocol import FIRST_READ, MEASURE
from isotok._runtime.values import json_bytes

First = Callable[[int], bytes]
"""Gives so many of a file's first bytes, or all if it is shorter. The numbers only grow."""


def read_start(first: First, name: str, size: int, instance: Instance) -> bytes:
    length = FIRST_READ
    while True:
        start = first(length)
        instance.request(MEASURE, [json_bytes([name, size]), start])
        has_ended, wanted = len(start) < length, json.loads(bytes(instance.part(0)))
        length = wanted["length"]
        if has_ended or length <= len(start):
            return start[:length]
        if wanted["is_final"]:
            return first(length)
