"""The table of cases, and the values in it that JSON lacks."""

import gzip
import re
from pathlib import Path

from helpers.outside import shared
from helpers.paths import ROOT

TABLE = Path(__file__).with_name("cases.jsonl")


def outside_files(line):
    """The names that a line of the table, as bytes, gives for `$shared`."""
    return re.findall(r'"\$shared": "([^"]+)"', line.decode())


def as_bytes(value):
    match value:
        case {"$utf8": {"$repeat": [text, times]}}:
            return text.encode() * times
        case {"$utf8": text}:
            return text.encode()
        case {"$hex": digits}:
            return bytes.fromhex(digits)
        case {"$gzip": inner}:
            return gzip.compress(as_bytes(inner), compresslevel=1, mtime=0)
        case {"$file": path}:
            return (ROOT / path).read_bytes()
        case {"$shared": path}:
            return shared(path).read_bytes()
    return None


def revive(value):
    """A case's value as Python has it."""
    if (data := as_bytes(value)) is not None:
        return data
    match value:
        case {"$repeat": [text, times]}:
            return text * times
        case {"$bigint": digits}:
            return int(digits)
        case dict():
            return {key: revive(item) for key, item in value.items()}
    return list(map(revive, value)) if isinstance(value, list) else value
