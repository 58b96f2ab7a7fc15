"""The list of the records that `skip_bad` left out."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from isotok._corpus.errors import printable
from isotok._corpus.reading.documents import BadRecord
from isotok._corpus.reading.inputs import portable_names
from isotok._corpus.reading.source import File
from isotok._corpus.reading.streams import LineCounter

SKIPPED = "skipped.jsonl"


def skipped_lines(records: Iterable[BadRecord], files: list[File], base: Path) -> Iterator[bytes]:
    """The lines of `SKIPPED`. The records must be in the order of the inputs."""
    for place, reason in located(records, files, base):
        yield json.dumps({**place, "reason": reason}).encode() + b"\n"


def located(
    records: Iterable[BadRecord], files: list[File], base: Path
) -> Iterator[tuple[dict[str, Any], str]]:
    """Each record's place, such as `{"file": "a.jsonl", "line": 7}`, and its reason."""
    counter, names = LineCounter(base), portable_names(files)
    for number, offset, unit, line, reason in records:
        line += counter.lines_before(files[number].path, offset)
        yield {"file": names[number], unit: line}, reason


def place_in_words(place: dict[str, Any]) -> str:
    unit = "row" if "row" in place else "line"
    return f"{place['file']}, {unit} {place[unit]}"


def nothing_kept(count: int, first_line: bytes) -> str:
    first = json.loads(first_line)
    return printable(
        f"no document was kept, and {count:,} {'was' if count == 1 else 'were'} skipped; "
        f"the first is {place_in_words(first)}: {first['reason']}"
    )
