"""JSON Lines: an object per line, with the document in one field."""

import json
from collections.abc import Iterable

from isotok._corpus.lines import whole_lines
from isotok._corpus.problems import listed, not_utf8
from isotok._corpus.writer import Writer

_KINDS = {type(None): "null", bool: "true or false", list: "an array", dict: "an object"}
_parse = json.JSONDecoder().decode


def read_jsonl(blocks: Iterable[bytes], writer: Writer) -> None:
    field, first = writer.job.options.field, 1
    for lines in whole_lines(blocks, writer):
        texts, numbers = [], []
        for number, line in enumerate(lines, first):
            try:
                text = _parse(line.decode())[field].encode()
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                text = _read_closely(line, number, writer)
            if text is not None:
                texts.append(text)
                numbers.append(number)
        writer.add(texts, numbers.copy)
        first += len(lines)


def _read_closely(line: bytes, number: int, writer: Writer) -> bytes | None:
    field = writer.job.options.field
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
    writer.reject(number, reason)
    return None
