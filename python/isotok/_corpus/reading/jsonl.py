"""JSON Lines: an object per line, with the document in one field."""

import json
import re
from collections.abc import Iterable
from typing import Any

from isotok._corpus.errors import CODE_FENCE, not_utf8
from isotok._corpus.reading.chat_rows import chat_advice
from isotok._corpus.reading.documents import BaseCollector, Collector
from isotok._corpus.reading.fields import matching, no_match_message
from isotok._corpus.reading.lines import whole_lines

TOO_DEEP = "this JSON is nested too deeply, or has too long a number"
NO_RECORD = object()
"""What a blank line or a rejected one holds. None would be JSON's null."""
_KINDS = {type(None): "null", bool: "true or false", list: "an array", dict: "an object"}
_parse = json.JSONDecoder().decode


def read_jsonl(blocks: Iterable[bytes], collector: Collector) -> None:
    field, first = collector.source.options.field, 1
    for lines in whole_lines(blocks, collector):
        texts, numbers = [], []
        for number, line in enumerate(lines, first):
            try:
                text = _parse(line.decode())[field].encode()
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                text = parse_record(line, number, collector)
            if text is not None:
                texts.append(text)
                numbers.append(number)
        collector.add(texts, numbers.copy)
        first += len(lines)


def parse_record(
    data: bytes, number: int, collector: Collector, *, may_be_string: bool = False
) -> bytes | None:
    """The text of a line or an array's item. It takes longer, and says what is wrong."""
    if (record := parse_json(data, number, collector)) is NO_RECORD:
        return None
    field = collector.source.options.field
    if may_be_string and isinstance(record, str):
        return record.encode(errors="surrogatepass")
    if not isinstance(record, dict):
        reason = "this is not a JSON object; each record must be one"
    elif len(places := matching(field, names := [*record])) != 1:
        reason = no_match_message("field", field, names)
    elif not isinstance(value := record[names[places[0]]], str):
        reason = f"the field {field!r} is {_KINDS.get(type(value), 'a number')}, not a string"
    else:
        return value.encode(errors="surrogatepass")
    # A chat may be a bare list of messages.
    first = record[0] if isinstance(record, list) and record else record
    collector.reject(number, reason + chat_advice([*first] if isinstance(first, dict) else []))
    return None


def parse_json(data: bytes, number: int, collector: BaseCollector) -> Any:
    """The value of a line or an array's item, or `NO_RECORD`."""
    try:
        # Files that were joined keep their byte order marks.
        source = data.decode("utf-8-sig", "surrogatepass").rstrip()
        return _parse(source) if source else NO_RECORD
    except UnicodeDecodeError as error:
        reason = not_utf8(error)
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at column {error.pos + 1}"
        reason = common_mistake(error.doc, error.pos) or (
            f"this is not JSON ({cause}); each line must hold one whole object, "
            "unless the file is one array"
        )
    except (ValueError, RecursionError):
        reason = TOO_DEEP
    collector.reject(number, reason)
    return NO_RECORD


def common_mistake(source: str, at: int) -> str | None:
    """Names what people write in JSON and JSON lacks, if the parser stopped at such a thing."""
    rest = source[at : at + 256].lstrip()
    if rest.startswith("```"):
        return CODE_FENCE
    if rest.startswith(("//", "/*", "#")):
        return "JSON has no comments; remove this one"
    # Python 3.13 points at the comma, and earlier releases at what follows it.
    follows_comma = source[max(at - 256, 0) : at].rstrip().endswith(",")
    if re.match(r",\s*([]}]|$)", rest) or (follows_comma and rest.startswith(("]", "}"))):
        return "JSON allows no comma after the last item; remove it"
    return None
