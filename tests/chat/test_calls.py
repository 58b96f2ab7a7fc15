"""The arguments of the calls on chats."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from types import MappingProxyType, SimpleNamespace

import numpy as np
import pytest

import isotok
from helpers.chats import ANSWER, ASK, model, say

ENDLESS = [say("user", [])]
ENDLESS[0]["content"].append(ENDLESS)


@pytest.mark.parametrize(
    ("arguments", "error", "says"),
    [
        ({"messages": "Hi"}, TypeError, "messages must be a list of dicts"),
        ({"messages": [[ASK]]}, TypeError, "messages[0] is a list, not a dict; give one chat"),
        ({"messages": []}, isotok.InputError, "messages is empty"),
        ({"messages": [say("user", b"Hi")]}, TypeError, "not a value of type bytes"),
        ({"messages": ENDLESS}, isotok.InputError, "the chat holds itself"),
        ({"tools": [len]}, TypeError, "give tools as JSON schemas"),
        ({"tools": {"name": "f"}}, TypeError, "tools must be a list of dicts"),
        ({"template": b"a"}, TypeError, "template must be a string"),
        ({"chat_template": "a"}, TypeError, "no option chat_template; give it as template"),
        ({"parse_special": [2]}, TypeError, "parse_special"),
        ({"template": "{{ a_b }}", "aB": 1}, TypeError, "the chat template calls aB a_b"),
        ({"template": "\n{{ 1 + 'a' }}"}, isotok.InputError, "line 2: cannot compute an int +"),
        (
            {"add_generation_prompt": True, "continue_final_message": True},
            isotok.InputError,
            "give one of them",
        ),
    ],
)
def test_a_mistake_is_named(arguments, error, says):
    with pytest.raises(error, match=re.escape(says)):
        model("smollm2").encode_chat(**{"messages": [ASK], **arguments})


def test_other_sequences_and_mappings_serve_as_lists_and_dicts():
    tok = model("smollm2")
    want = tok.encode_chat([ASK, ANSWER])
    assert tok.encode_chat((ASK, MappingProxyType(ANSWER))) == want
    assert tok.encode_chat(np.array([ASK, ANSWER])) == want


@dataclass
class Part:
    text: str
    type: str = "text"


@dataclass
class Message:
    role: str
    content: object
    name: str | None = None


class Dumped:
    """What pydantic's models have in common."""

    def model_dump(self):
        return {"role": "assistant", "content": None, "tool_calls": [{"id": None}]}


def test_objects_serve_as_messages_without_their_empty_fields(gpt2):
    messages = [Message("user", [Part("Hi")]), Dumped()]
    want = [
        {"role": "user", "content": [{"text": "Hi", "type": "text"}]},
        {"role": "assistant", "tool_calls": [{"id": None}]},
    ]
    for chat in (messages, SimpleNamespace(messages=messages)):
        assert gpt2.render_chat(chat, template="{{ messages }}") == str(want)
    with pytest.raises(TypeError, match="not a value of type type"):
        gpt2.render_chat([Message], template="{{ messages }}")


@pytest.mark.parametrize("spelling", ["<|endoftext|>", r"\u003c|endoftext|>"])
def test_a_marker_in_parsed_json_stays_text(gpt2, spelling):
    source = """{{ ('["<|endoftext|>", "' ~ messages[0].content ~ '"]') | from_json | join }}"""
    ids = gpt2.encode_chat([say("user", spelling)], template=source)
    assert ids == [gpt2.eos_id, *gpt2.encode("<|endoftext|>")]


def test_a_lone_surrogate_is_replaced_as_in_encode(gpt2):
    ids = gpt2.encode_chat([say("user", "a\ud800b")], template="{{ messages[0].content }}")
    assert ids == gpt2.encode("a\ud800b")


@pytest.mark.parametrize("zone", ["UTC0", "XXX-5:45", "XXX11"])
@pytest.mark.parametrize("now", [0.0, 951782400.25, 1609459199.5, 1798761600.0])
def test_the_time_is_the_hosts(gpt2, zone, now, monkeypatch):
    form = "%a %A %b %B %c %d %-d %e %f %G %H %I %j %m %M %p %S %u %U %V %w %W %x %X %y %Y %z %% é"
    with monkeypatch.context() as patch:
        patch.setenv("TZ", zone)
        patch.setattr(time, "time", lambda: now)
        time.tzset()
        want = datetime.fromtimestamp(now).strftime(form)
        got = gpt2.render_chat([ASK], template="{{ strftime_now(form) }}", form=form)
    time.tzset()
    assert got == want


def test_many_threads_and_many_templates(gpt2):
    def render(number):
        return gpt2.render_chat([ASK], template=f"{{{{ x }}}} {number % 20}", x=number)

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(render, range(200))) == [f"{n} {n % 20}" for n in range(200)]
