"""A JSON file that is one array, of objects or of strings. It is read an item at a time."""

import json
import re
from collections.abc import Iterable, Iterator

from isotok._corpus.errors import MAX_RECORD_BYTES, BadFile
from isotok._corpus.reading.chat_rows import starts_with_bare_chat
from isotok._corpus.reading.documents import BaseCollector, Collector
from isotok._corpus.reading.jsonl import TOO_DEEP, common_mistake, parse_record
from isotok._corpus.reading.options import ReadOptions
from isotok._corpus.reading.streams import BLOCK
from isotok._errors import InputError, LimitError

_SPACE = re.compile("[ \t\r\n]*")
_parse = json.JSONDecoder().raw_decode
# An error this close to the end of what was read may go away with the next block.
_LOOKAHEAD = 256


class _TooLong(BadFile):
    pass


def is_array(head: bytes, options: ReadOptions) -> bool:
    """JSON Lines may start with an array too, as a bad record: then more follows its line."""
    first_line, _, rest = head.lstrip().partition(b"\n")
    if options.chat and starts_with_bare_chat(first_line, options.field):
        return False
    is_one_of_lines = first_line.rstrip().endswith(b"]") and rest.lstrip()[:1] in (b"[", b"{")
    return first_line.startswith(b"[") and not is_one_of_lines


def read_json_array(blocks: Iterable[bytes], collector: Collector) -> None:
    texts: list[bytes] = []
    numbers: list[int] = []
    size = 0
    for number, item in array_items(blocks, collector):
        if (text := parse_record(item, number, collector, may_be_string=True)) is not None:
            texts.append(text)
            numbers.append(number)
            size += len(text) + 16
        if size >= BLOCK:
            collector.add(texts, numbers.copy)
            texts, numbers, size = [], [], 0
    collector.add(texts, numbers.copy)


def array_items(blocks: Iterable[bytes], collector: BaseCollector) -> Iterator[tuple[int, bytes]]:
    """Each item's first line and its JSON. At a syntax error, the rest is rejected."""
    scanner = _Scanner(blocks)
    try:
        yield from scanner.items()
    except BadFile as error:
        kind = LimitError if isinstance(error, _TooLong) else InputError
        collector.reject(scanner.line, str(error), kind)


class _Scanner:
    """Finds where each item ends. It holds bytes as Latin-1, so a block may end anywhere."""

    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._blocks, self._text, self._at, self.line = iter(blocks), "", 0, 1
        self._failure: BadFile | None = None

    def items(self) -> Iterator[tuple[int, bytes]]:
        self._take("[")
        is_closed = self._take("]")
        while not is_closed:
            if self._peek() == "]":
                raise BadFile(common_mistake(",]", 1))
            end = self._item_end()
            yield self.line, self._text[self._at : end].encode("latin-1")
            self._move_to(end)
            if not self._take(",") and not (is_closed := self._take("]")):
                raise self._unexpected("a comma or ] must follow an item")
        if self._peek():
            raise self._unexpected("more follows the array; give each array a file of its own")
        if self._failure:
            raise self._failure

    def _item_end(self) -> int:
        while True:
            # Where the item's end or error lies near the end of the text, more text may change it.
            try:
                end = _parse(self._text, self._at)[1]
                self._check_length(end)
                if end + _LOOKAHEAD < len(self._text) or not self._read_more():
                    return end
            except json.JSONDecodeError as error:
                is_open = error.msg.startswith("Unterminated string")
                if is_open or error.pos + _LOOKAHEAD >= len(self._text):
                    self._check_length(len(self._text))
                    if self._read_more():
                        continue
                self._move_to(error.pos)
                cause = error.msg.removesuffix(" at").removesuffix(" starting")
                raise self._unexpected(cause) from None
            except (ValueError, RecursionError):
                raise BadFile(TOO_DEEP) from None

    def _check_length(self, end: int) -> None:
        if end - self._at > MAX_RECORD_BYTES:
            raise _TooLong(
                f"an item may have {MAX_RECORD_BYTES >> 20} MiB; put a longer text in a plain file"
            )

    def _read_more(self) -> bool:
        """Doubles what is held, so that a long item is parsed only a few times."""
        parts, missing = [], len(self._text) - self._at
        try:
            for block in self._blocks:
                parts.append(block.decode("latin-1"))
                if (missing := missing - len(block)) <= 0:
                    break
        except BadFile as error:
            # The items before the damage are still good.
            self._failure = error
        if parts:
            self._text, self._at = "".join([self._text[self._at :], *parts]), 0
        return bool(parts)

    def _peek(self) -> str:
        """The next character that is no white space, or nothing at the end of the file."""
        while True:
            space = _SPACE.match(self._text, self._at)
            self._move_to(space.end() if space else self._at)
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _take(self, character: str) -> bool:
        is_next = self._peek() == character
        self._at += is_next
        return is_next

    def _move_to(self, at: int) -> None:
        self.line += self._text.count("\n", self._at, at)
        self._at = at

    def _unexpected(self, cause: str) -> BadFile:
        if self._at == len(self._text):
            cause = "the file ends before the array does"
        reason = common_mistake(self._text, self._at) or f"this is not a JSON array ({cause})"
        return self._failure or BadFile(reason)
