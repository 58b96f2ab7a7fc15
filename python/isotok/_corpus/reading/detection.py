"""Finds records in files whose names promise none, such as Spark's `part-00000`.

A file that looks like records goes to the reader of records even if it lacks the field or is
broken. That reader then says what is wrong, where prose would take the braces in silence.
"""

import re

from isotok._corpus.reading.csv_layout import has_header, regular_delimiter
from isotok._corpus.reading.inputs import suffix_of
from isotok._corpus.reading.signatures import SIGNATURE_BYTES, identify
from isotok._corpus.reading.source import File, Source
from isotok._corpus.reading.streams import read_head

UNSURE = "unsure"
"""The rows of a table that lacks the field, under a name such as `a.txt`, may be meant as text."""

_STRING = rb'"(?:[^"\\\n]|\\.)*"'
# Python prints a dictionary with single quotes.
_OBJECT = rb"\{\s*(?:%s|'[^'\n]*')\s*:" % _STRING
_OBJECT_START = re.compile(_OBJECT)
# An array's first string may be longer than the head.
_ARRAY_START = re.compile(
    rb'\s*\[\s*(?:%s|%s\s*(?:,\s*"|\]\s*\Z)|%s\Z)' % (_OBJECT, _STRING, _STRING[:-1])
)
_NEXT_OBJECT = re.compile(rb"\n\},?\s*" + _OBJECT)
_FENCE_OR_COMMENTS = re.compile(rb"(?:(?:```|//).*\n)+")
_ARRAY_OF_LISTS = re.compile(rb"\s*\[\s*\[\s*" + _OBJECT)
_LOOSE_START = re.compile(rb'\s*(\{[ \t]*|\[\s*\{\s*)"')


def detect_format(file: File, source: Source, *, expects_records: bool) -> str:
    """A format, or `UNSURE`. Less evidence will do for a user who `expects_records`."""
    head = read_head(source, file)
    if not head:
        with source.open(file) as stream:
            return "parquet" if identify(stream.read(SIGNATURE_BYTES)) == "Parquet" else "text"
    # The ".001" of "data.001" names no kind of file.
    suffix = suffix if (suffix := suffix_of(file.path))[1:].isalpha() else ""
    # Markdown quotes records, where other files have a fence or a comment around them by mistake.
    if suffix != ".md" and (lines_above := _FENCE_OR_COMMENTS.match(head)):
        head = head[lines_above.end() :].rstrip().removesuffix(b"```")
    if _is_json(head, suffix) or (expects_records and _LOOSE_START.match(head)):
        return "jsonl"
    if source.options.chat:
        return "jsonl" if _ARRAY_OF_LISTS.match(head) else "text"
    text = head.decode(errors="replace")
    if source.options.column_number is None and has_header(text, source.options, expects_records):
        return "csv"
    if delimiter := regular_delimiter(text, source.options):
        return UNSURE if suffix else "tsv" if delimiter == "\t" else "csv"
    return "text"


def _is_json(head: bytes, suffix: str) -> bool:
    if _ARRAY_START.match(head):
        return True
    if not _OBJECT_START.search(head):
        return False
    lines = [line for line in map(bytes.strip, head.split(b"\n")) if line]
    if lines[0] == b"{":
        # One object over several lines is also how a notebook or a page's front matter starts.
        return not suffix or bool(_NEXT_OBJECT.search(head))
    records = sum(bool(_OBJECT_START.match(line)) for line in lines)
    if _OBJECT_START.match(lines[0]):
        return 2 * records >= len(lines)
    # A title or a comment may stand above records, but Markdown only quotes them.
    return suffix != ".md" and 2 * records > len(lines)
