"""Chats in JSON Lines, or in a JSON array."""

from collections.abc import Iterable

from isotok._api.chat import chat_json
from isotok._corpus.reading.chat_collector import ChatCollector
from isotok._corpus.reading.chat_rows import BadChat, chat_of
from isotok._corpus.reading.json_array import array_items
from isotok._corpus.reading.jsonl import NO_RECORD, parse_json
from isotok._corpus.reading.lines import whole_lines
from isotok._errors import InputError


def read_json_chats(blocks: Iterable[bytes], collector: ChatCollector, *, is_array: bool) -> None:
    """Each row is parsed here first, since the module would replace bytes that are not UTF-8."""
    lines = (line for some in whole_lines(blocks, collector) for line in some)
    for number, data in array_items(blocks, collector) if is_array else enumerate(lines, 1):
        if (record := parse_json(data, number, collector)) is NO_RECORD:
            continue
        try:
            row = chat_json(chat_of(record, collector.source.options.field, "field"))
        except (BadChat, InputError) as error:
            collector.reject(number, str(error))
        else:
            collector.add(number, row)
