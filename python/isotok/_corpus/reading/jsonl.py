"""JSON Lines: an object per line, with the document in one field."""

import json
from collections.abc import Iterable

from isotok._corpus.errors import listed, not_utf8
from isotok._corpus.reading.documents import Collector
from isotok._corpus.reading.lines import whole_lines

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
                text = _parse_slowly(line, number, collector)
            if text is not None:
                texts.append(text)
                numbers.append(number)
        collector.add(texts, numbers.copy)
        first += len(lines)


def _parse_slowly(line: bytes, number: int, collector: Collector) -> bytes | None:
    field = collector.source.options.field
    try:
        # Files that were joined keep their byte order marks.
        source = line.decode("utf-8-sig", "surrogatepass").rstrip()
        if not source:
            return None
        record = _parse(source)
    except UnicodeDecodeError as error:
        reason = not_utf8(error)
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at column {error.pos + 1}"
        reason = f"this is not JSON ({cause}); each line must hold one whole object"
    except (ValueError, RecursionError):
        reason = "this JSON is nested too deeply, or has too long a number"
    else:
        if not isinstance(record, dict):
            reason = "this is not a JSON object; each line must hold one"
        elif field not in record:
            reason = f"there is no field {field!r}; --field can name one of {listed([*record])}"
        elif not isinstance(value := record[field], str):
            reason = f"the field {field!r} is {_KINDS.get(type(value), 'a number')}, not a string"
        else:
            return value.encode(errors="surrogatepass")
    collector.reject(number, reason)
    return None
