"""The published templates, chats of every shape, and transformers' answers."""

import json
import re
from functools import cache
from itertools import groupby
from pathlib import Path

import pytest

import isotok
from helpers import reference_5
from helpers.outside import FILES, shared
from helpers.paths import ROOT
from helpers.zoo import zoo

TEMPLATES = sorted(Path(name).stem for name in FILES.names_in("zoo/templates"))
ALL_TEMPLATES = TEMPLATES + sorted(
    f"more/{Path(name).stem}" for name in FILES.names_in("zoo/more/templates")
)
# Templates read these, and a model's configuration would name them.
TOKENS = {"bos_token": "<s>", "eos_token": "</s>"}

WEATHER = {
    "name": "get_weather",
    "description": "The weather in a city, in °C & it's <live>.",
    "parameters": {
        "type": "object",
        "properties": {
            "city": {"type": "string", "description": 'A name, such as "Köln".'},
            "unit": {"type": "string", "enum": ["c", "f"], "description": "Scale", "default": "c"},
            "days": {"type": "integer", "description": "How far ahead", "default": 1},
            "margin": {"type": "number", "description": "Degrees", "minimum": 1e-07},
            "exact": {"type": "boolean", "description": "No rounding", "nullable": True},
        },
        "required": ["city"],
    },
}
ROUTE = {
    "name": "plan_route",
    "description": "Plans a route.\nIt may take a while.",
    "parameters": {
        "type": "object",
        "properties": {
            "stops": {
                "type": "array",
                "description": "In order",
                "items": {
                    "type": "object",
                    "properties": {"lat": {"type": "number"}, "tags": {"type": ["string", "null"]}},
                    "required": ["lat"],
                },
            },
            "options": {"type": "object", "description": "More", "properties": {}},
            "mode": {"description": "How", "oneOf": [{"type": "string"}, {"type": "integer"}]},
        },
        "required": [],
    },
    "return": {"type": "string", "description": "The route"},
}
COHERE_TOOL = {
    "name": "search",
    "description": "Looks it up.",
    "parameter_definitions": {"query": {"description": "Words", "type": "str", "required": True}},
}
TOOLS = [{"type": "function", "function": function} for function in (WEATHER, ROUTE)]
ARGUMENTS = {"city": 'Köln\'s "Dom"\n', "margin": 2.0, "exact": True, "x": [None, 1e21, {"a": {}}]}


def say(role, content, **more):
    return {"role": role, "content": content, **more}


def call(arguments, id="call00001", name="get_weather"):
    return {"id": id, "type": "function", "function": {"name": name, "arguments": arguments}}


def result(content, id="call00001"):
    return say("tool", content, name="get_weather", tool_call_id=id)


def parts(*texts):
    return [{"type": "text", "text": text} for text in texts]


SYSTEM, ASK = say("system", "Be brief. "), say("user", " Wie ist's in Köln? 🌧\n")
TURNS = [ASK, say("assistant", "\nRainy, 11 °C. "), say("user", "And 東京?\r\n\x1f")]
ANSWER = say("assistant", "Sunny")
THOUGHT = dict.fromkeys(["reasoning_content", "reasoning", "thinking"], "\nLook it up.\n")
CALLS = [call(ARGUMENTS), call({}, "call00002", "plan_route")]
DOCUMENTS = [{"title": "Rain", "text": "It falls."}, {"title": "Sun", "text": "It shines."}]


def with_call(message, *later):
    return {"messages": [SYSTEM, ASK, message, *later], "tools": TOOLS}


CHATS = {
    "one message": {"messages": [ASK]},
    "system": {"messages": [SYSTEM, ASK]},
    "turns": {"messages": TURNS},
    "answered": {"messages": [SYSTEM, *TURNS, ANSWER]},
    "empty texts": {"messages": [say("system", ""), say("user", ""), say("assistant", "")]},
    "two users": {"messages": [ASK, ASK, ANSWER]},
    "late system": {"messages": [ASK, ANSWER, SYSTEM, ASK]},
    "developer": {"messages": [say("developer", "Rhyme."), ASK, ANSWER]},
    "tools": {"messages": [ASK], "tools": TOOLS},
    "bare tools": {"messages": [SYSTEM, *TURNS], "tools": [WEATHER]},
    "Cohere's tools": {"messages": [SYSTEM, ASK], "tools": [COHERE_TOOL]},
    "no tools": {"messages": [ASK], "tools": []},
    "call": with_call(say("assistant", "", tool_calls=CALLS[:1])),
    "call, no content": with_call({"role": "assistant", "tool_calls": CALLS[:1]}, result("11")),
    "call, null content": with_call(say("assistant", None, tool_calls=CALLS[:1]), result("11")),
    "call as text": with_call(
        say("assistant", "", tool_calls=[call(json.dumps(ARGUMENTS))]), result("11"), ANSWER
    ),
    "call and answer": with_call(
        say("assistant", "", tool_calls=CALLS[:1]), result('{"t": 11.5}'), ANSWER, ASK, ANSWER
    ),
    "two calls": with_call(
        say("assistant", "Checking.", tool_calls=CALLS, tool_plan="Look."),
        result("11"),
        result("A1", "call00002"),
        ANSWER,
    ),
    "result as a dict": with_call(say("assistant", "", tool_calls=CALLS[:1]), result(ARGUMENTS)),
    "thoughtful call": with_call(
        say("assistant", "", tool_calls=CALLS[:1], **THOUGHT), result("11"), {**ANSWER, **THOUGHT}
    ),
    "parts": {
        "messages": [
            say("system", parts("Be ", "brief.")),
            say("user", parts(" Köln? ", "Now.")),
            say("assistant", parts("Rainy", " and cold. ")),
        ]
    },
    "image": {"messages": [say("user", [{"type": "image"}, *parts("What is it?")]), ANSWER]},
    "reasoning": {"messages": [ASK, {**ANSWER, **THOUGHT}, ASK, {**ANSWER, **THOUGHT}]},
    **{f"only {name}": {"messages": [ASK, {**ANSWER, name: "Hm."}] * 2} for name in THOUGHT},
    "two thoughts": {"messages": [ASK, {**ANSWER, "reasoning": "Hm.", "thinking": "So."}]},
    "OpenAI's nulls": with_call(
        say("assistant", None, tool_calls=CALLS[:1], refusal=None, reasoning="Hm."),
        result("11"),
        {**ANSWER, "tool_calls": None, "reasoning_content": None},
    ),
    "think tags": {"messages": [ASK, say("assistant", "<think>\nHm.\n</think>\n\nSunny")] * 2},
    "thinking on": {"messages": TURNS, "enable_thinking": True, "thinking": True},
    "thinking off": {"messages": TURNS, "enable_thinking": False, "reasoning_effort": "low"},
    "FireFunction's variables": {"messages": TURNS, "functions": "[]", "datetime": "Today"},
    "documents": {"messages": [ASK], "documents": DOCUMENTS, "citation_mode": "accurate"},
}
ENDINGS = [{}, {"add_generation_prompt": True}, {"continue_final_message": True}]
ENDINGS += [{"continue_final_message": name} for name in THOUGHT]


def template(name):
    folder, _, stem = name.rpartition("/")
    return shared(Path("zoo", folder, "templates", f"{stem}.jinja").as_posix()).read_text("utf-8")


@cache
def model(name):
    return isotok.load(zoo(name))


@cache
def reference(name):
    return pytest.importorskip("transformers").AutoTokenizer.from_pretrained(zoo(name))


def apply(tokenizer, messages, template=None, tokenize=False, **options):
    """The text that transformers 5 gives for the folder of `tokenizer`, or its error. The ids of
    that text are the tokenizer's own, since the version that saved a folder is their reference."""
    folder = str(tokenizer.name_or_path)
    text = reference_5.ask(reference_5.render, folder, messages, chat_template=template, **options)
    if tokenize and isinstance(text, str):
        return tokenizer.encode(text, add_special_tokens=False)
    return text


def agent_chat(count, calls_per_turn=1, size=20, asks_every=4):
    """`count` messages: questions, each with rounds of calls and results, and then an answer."""
    messages, text = [SYSTEM], "word " * (size // 5)
    while len(messages) < count:
        messages.append(say("user", text))
        for _ in range(asks_every):
            ids = [f"c{len(messages) + at:08}" for at in range(calls_per_turn)]
            calls = [call({"city": "Köln"}, id) for id in ids]
            messages += [say("assistant", "", tool_calls=calls), *(result(text, id) for id in ids)]
        messages.append(say("assistant", text))
    return messages


def stretches(tokenizer, ids, mask):
    """The text of each row of ones in a mask."""
    runs = groupby(zip(ids, mask, strict=True), lambda pair: pair[1])
    return [tokenizer.decode([id for id, _ in run]) for is_marked, run in runs if is_marked]


def markers_in(text):
    """What looks like a marker in a template or its output."""
    return sorted(set(re.findall(r"<[^\s<>'\"{}]{1,40}>|\[/?[A-Z_]{3,}\]", text)))


# What expressions.txt and statements.txt read.
VARIABLES = {
    "s": " Hello, world ",
    "l": [3, 1, 2],
    "d": {"b": 1, "a": 2, "_x": 3},
    "floats": [1.0, 1e-7, 1e22, float("inf"), float("nan"), 5e-324, 2**70],
    "people": [{"name": "Bo", "age": 40}, {"name": "Al", "age": 30}, {"name": "Cy", "age": 30}],
    "schema": {"type": "array", "items": {"type": "string", "enum": ["é"]}},
}


def lines_of(name):
    text = (ROOT / "tests/chat" / name).read_text(encoding="utf-8")
    return [line for line in text.split("\n") if line and not line.startswith("# ")]
