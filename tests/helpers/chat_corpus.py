"""Small data sets of chats, and what `encode_chat_with_mask` makes of each chat."""

import json
from datetime import datetime
from functools import cache

import isotok
from helpers.chats import say

# It leaves out the system's messages.
TEMPLATE = (
    "{% for m in messages if m.role != 'system' %}"
    "{{ m.role }}:\n{{ m.content }}<|endoftext|>{% endfor %}"
    "{% if add_generation_prompt %}assistant:\n{% endif %}"
)
WITH_TOOLS = "{% if tools %}{{ tools | tojson }}\n{% endif %}" + TEMPLATE
WITH_DATE = "{{ strftime_now('%Y-%m-%d %H:%M') }}\n" + TEMPLATE


@cache
def chatty(template=WITH_TOOLS):
    return isotok.load("gpt2").with_chat_template(template)


def chat(number):
    return [say("user", f"Count to {number}, Zoë"), say("assistant", "one" + " more" * number)]


def as_lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def one_by_one(chats, tok=None, **options):
    return [tuple((tok or chatty()).encode_chat_with_mask(each, **options)) for each in chats]


def with_masks(corpus):
    return [(ids.tolist(), corpus.mask(at).tolist()) for at, ids in enumerate(corpus)]


def set_day(monkeypatch, day):
    """Runs that start from now on do so on that day of January 2020."""

    class Then(datetime):
        @classmethod
        def now(cls):
            return cls(2020, 1, day, 15, 30)

    monkeypatch.setattr("isotok._corpus.shards.chat_settings.datetime", Then)
