"""Blocks as whole lines, for the formats in which a record must be held at once."""

import io
from collections.abc import Iterable, Iterator

from isotok._corpus.errors import MAX_RECORD_BYTES, BadFile
from isotok._corpus.reading.documents import BaseCollector
from isotok._errors import LimitError

_TOO_LONG = (
    f"a record may have {MAX_RECORD_BYTES >> 20} MiB; put each on a line of its own, "
    "and a longer text in a plain file"
)


def whole_lines(blocks: Iterable[bytes], collector: BaseCollector) -> Iterator[list[bytes]]:
    """Each block's lines, with their newlines. One that is rejected comes as a blank line."""
    number, begun, size = 1, [b""], 0
    try:
        for block in blocks:
            # Unlike `split`, this finds newlines with memchr.
            lines = io.BytesIO(block).readlines()
            if size <= MAX_RECORD_BYTES:
                begun.append(lines[0])
                size += len(lines[0])
                if size > MAX_RECORD_BYTES:
                    collector.reject(number, _TOO_LONG, LimitError)
                    begun = [b"\n"]
            if lines[0].endswith(b"\n"):
                lines[0] = b"".join(begun)
                begun = [b"" if block.endswith(b"\n") else lines.pop()]
                number, size = number + len(lines), len(begun[0])
                yield lines
    except BadFile as error:
        return collector.reject(number, str(error))
    if size:
        yield [b"".join(begun)]
