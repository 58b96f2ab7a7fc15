"""Chats in Parquet: one per row, in the columns that make a chat."""

import json
from typing import Any

from isotok._corpus.errors import not_utf8, printable
from isotok._corpus.reading.chat_collector import ChatCollector
from isotok._corpus.reading.chat_rows import BadChat, chat_of
from isotok._corpus.reading.parquet import row_batches
from isotok._corpus.reading.plan import Segment
from isotok._corpus.reading.streams import Advance


def _as_text(value: object) -> str:
    """Some writers store strings as bare bytes, and WildChat's messages each have a timestamp."""
    return value.decode() if isinstance(value, bytes) else str(value)


_JSON = json.JSONEncoder(check_circular=False, separators=(",", ":"), default=_as_text)


def read_parquet_chats(segment: Segment, collector: ChatCollector, advance: Advance) -> None:
    for first, batch in row_batches(segment, collector, advance):
        rows = batch.to_struct_array()
        has_maps = "map<" in str(rows.type)
        # A row at a time, so that a string that is not UTF-8 spoils no other row.
        for number, row in enumerate(rows, first):
            try:
                record = _with_dicts(row.as_py(), rows.type) if has_maps else row.as_py()
                chat = _JSON.encode(chat_of(record, collector.source.options.field, "column"))
            except UnicodeDecodeError as error:
                collector.reject(number, not_utf8(error))
            except (BadChat, ValueError, OverflowError) as error:
                collector.reject(number, printable(error))
            else:
                collector.add(number, chat.encode())


def _with_dicts(value: Any, kind: Any) -> Any:
    """Spark stores a dict as a map, which pyarrow gives back as a list of pairs."""
    if isinstance(value, dict):
        return {name: _with_dicts(item, kind[name].type) for name, item in value.items()}
    if not isinstance(value, list):
        return value
    if hasattr(kind, "item_type"):
        return {str(key): _with_dicts(item, kind.item_type) for key, item in value}
    return [_with_dicts(item, kind.value_type) for item in value]
