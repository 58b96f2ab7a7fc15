"""Which of a record's fields make a chat. The module reads what they hold."""

import re
from typing import Any

from isotok._corpus.reading.fields import matching, no_match_message
from isotok._runtime.protocol import CHAT_COLUMNS

# The first three are names for the messages. The others, such as "tools", go with the messages.
_MESSAGE_FIELDS, _OTHER_FIELDS = CHAT_COLUMNS[:3], CHAT_COLUMNS[3:]
_LIST_OF_MESSAGES = re.compile(rb'\[\s*\{[^[]*?"(role|content|from|value)"\s*:')
_ADVICE = "; if these are chats, `isotok corpus` reads them with --chat"


class BadChat(Exception):
    """This row holds no chat. Later rows may."""


def message_fields(field: str) -> list[str]:
    """The names under which a row may have its messages. `field` is that of `ReadOptions`."""
    return [field] if field else _MESSAGE_FIELDS


def chat_fields(names: list[str], field: str, noun: str) -> dict[str, str]:
    """For each of `names` that belongs to the chat, the name by which the module knows it."""
    wanted = {field: _MESSAGE_FIELDS[0]} if field else {name: name for name in _MESSAGE_FIELDS}
    found = _find(names, wanted, noun)
    if not found:
        raise BadChat(no_match_message(noun, message_fields(field)[0], names))
    others = [name for name in names if name not in found]
    return found | _find(others, {name: name for name in _OTHER_FIELDS}, noun)


def _find(names: list[str], wanted: dict[str, str], noun: str) -> dict[str, str]:
    found = {}
    for name, known_as in wanted.items():
        if len(places := matching(name, names)) > 1:
            raise BadChat(no_match_message(noun, name, names))
        found.update({names[at]: known_as for at in places})
    return found


def chat_of(record: Any, field: str, noun: str) -> Any:
    """The chat in a row, without the row's other fields. `noun` is "field" or "column"."""
    if not isinstance(record, dict):
        if field:
            raise BadChat(f"this is not a JSON object, so it has no field {field!r}")
        return record
    try:
        fields = chat_fields([*record], field, noun)
    except BadChat:
        if _is_message([*record]):
            raise BadChat(
                "this is one message; each row must be a whole chat, such as a list of messages"
            ) from None
        raise
    holders = [name for name, known_as in fields.items() if known_as in _MESSAGE_FIELDS]
    if not any(record[name] for name in holders):
        raise BadChat(f"the {noun} {holders[0]!r} holds no messages")
    return {known_as: record[name] for name, known_as in fields.items()}


def starts_with_bare_chat(line: bytes, field: str) -> bool:
    """Whether a file's first line is a list of messages, and so no array of rows.

    The line may be cut short or broken, so it is not parsed. A row may have a field "role" of its
    own, but then it names its messages too.
    """
    names = "|".join(map(re.escape, message_fields(field)))
    holder = rf'"\s*({names})\s*"\s*:'.encode(errors="surrogateescape")
    return bool(_LIST_OF_MESSAGES.match(line)) and not re.search(holder, line, re.IGNORECASE)


def chat_advice(names: list[str]) -> str:
    """What to add to the error for a record without text, whose fields have these names."""
    has_messages = any(matching(name, names) for name in _MESSAGE_FIELDS)
    return _ADVICE if has_messages or _is_message(names) else ""


def _is_message(names: list[str]) -> bool:
    return {"role", "content"} <= set(names) or {"from", "value"} <= set(names)
