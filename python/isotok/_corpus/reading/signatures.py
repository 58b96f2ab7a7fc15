"""Tells from its first bytes what a file is, so that a refusal can say so."""

import codecs
import re

SIGNATURE_BYTES = 512
SUFFIXES = {"gzip": ".gz", "xz": ".xz", "zstd": ".zst", "bzip2": ".bz2"}
_SIGNATURES = {
    "gzip": rb"\x1f\x8b",
    "xz": rb"\xfd7zXZ\0",
    # A frame, or the skippable frame that pzstd starts with.
    "zstd": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
    "bzip2": rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)",
    "Parquet": rb"PAR1\x15",
    "zip": rb"PK\x03\x04",
    "tar": rb".{257}ustar(?:\0|  \0)",
    "lz4": rb"\x04\x22\x4d\x18",
    "7z": rb"7z\xbc\xaf\x27\x1c",
}
_ANY = re.compile(b"|".join(b"(%s)" % each for each in _SIGNATURES.values()), re.DOTALL)
_CURES = {
    **{kind: f"end its name in {suffix}" for kind, suffix in SUFFIXES.items()},
    "Parquet": "end its name in .parquet, or add --format parquet",
    "zip": "unpack it first, or if it is a spreadsheet, save it as CSV",
}


def identify(head: bytes) -> str | None:
    match = _ANY.match(head)
    return [*_SIGNATURES][match.lastindex - 1] if match and match.lastindex else None


def misnamed(kind: str) -> str:
    return f"this is {kind} data; {_CURES.get(kind, 'unpack it first')}"


def why_not_text(head: bytes, raw: bool, compression: str = "") -> str | None:
    """`head` is what came out of `compression`, if there is one."""
    if kind := identify(head):
        if compression:
            return f"this is {kind} data inside {compression}; unpack it first"
        return misnamed(kind)
    head = head[:256]
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if not raw and (is_wide or 8 * head.count(0) > len(head)):
        return "this is UTF-16, UTF-32 or binary; convert the file to UTF-8 text"
    return None
