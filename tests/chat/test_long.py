"""An agent's long chat fits in the default limits, with any published template and in each host."""

import hashlib
import json
from functools import cache

import pytest

from helpers.chats import (
    ALL_TEMPLATES,
    ANSWER,
    TOKENS,
    TOOLS,
    agent_chat,
    apply,
    model,
    parts,
    reference,
    say,
    template,
)
from helpers.marks import FULL
from helpers.paths import ROOT
from helpers.runtimes import node

pytestmark = pytest.mark.slow

SHAPES = {"single calls": {}, "parallel calls": {"calls_per_turn": 8, "size": 2000}}
COMPARED = ALL_TEMPLATES[:: 1 if FULL else 5]


def variants(messages):
    """The chat, and then forms of it for the templates that refuse it at any length."""
    yield {"messages": messages, "tools": TOOLS}
    as_text = json.loads(json.dumps(messages))
    for message in as_text:
        for call in message.get("tool_calls", []):
            call["function"]["arguments"] = json.dumps(call["function"]["arguments"])
    yield {"messages": as_text, "tools": TOOLS}
    yield {"messages": messages}
    plain = [say(("user", "assistant")[at % 2], "Hi") for at in range(len(messages))]
    yield {"messages": plain, "tools": [], "documents": [], "functions": "", "datetime": ""}
    yield {"messages": [{**message, "content": parts("Hi")} for message in plain]}
    # MiroThinker's assigns to a field of each answer, which Jinja refuses.
    yield {"messages": [say("user", "Hi")] * len(messages)}


@cache
def long_chat(name, shape):
    """The first variant that transformers renders when it is short."""
    short, long = (variants(agent_chat(count, **SHAPES[shape])) for count in (9, 2000))
    for probe, chat in zip(short, long, strict=True):
        options = {**TOKENS, "template": template(name)}
        if isinstance(apply(reference("smollm2"), **probe, **options), str):
            return {**chat, **options}
    return pytest.fail("no variant suits this template")


@cache
def digest(name, shape):
    text = model("smollm2").render_chat(**long_chat(name, shape), add_generation_prompt=True)
    return hashlib.sha256(text.encode()).hexdigest()


@pytest.mark.parametrize("shape", SHAPES if FULL else ["single calls"])
@pytest.mark.parametrize("name", COMPARED)
def test_2000_messages_give_the_text_of_transformers(name, shape):
    want = apply(reference("smollm2"), **long_chat(name, shape), add_generation_prompt=True)
    assert digest(name, shape) == hashlib.sha256(want.encode()).hexdigest()


def test_node_gives_the_same_texts():
    script = """
        import { createHash } from "node:crypto";
        import { readFileSync } from "node:fs";
        import { load } from "./js/src/index.js";
        const tok = await load("gpt2");
        for (const { messages, ...options } of JSON.parse(readFileSync(0))) {
          const text = await tok.renderChat(messages, { ...options, addGenerationPrompt: true });
          console.log(createHash("sha256").update(text).digest("hex"));
        }
    """
    chats = [long_chat(name, "single calls") for name in COMPARED]
    node(ROOT / "js/prepack.js")
    printed = node("--input-type=module", "-e", script, stdin=json.dumps(chats))
    assert printed.split() == [digest(name, "single calls") for name in COMPARED]


@pytest.mark.parametrize("name", ALL_TEMPLATES if FULL else ALL_TEMPLATES[::10])
def test_the_mask_of_2000_messages_fits_in_the_limits(name):
    chat = long_chat(name, "single calls")
    _, mask = model("smollm2").encode_chat_with_mask(**chat, add_generation_prompt=True)
    assert any(mask) == any(message["role"] == "assistant" for message in chat["messages"])


@pytest.mark.parametrize(
    "name", ["qwen3", "smollm2", "google-gemma-4-31b-it", "openai-gpt-oss-120b", "cohere2moe"]
)
def test_the_mask_of_a_long_chat_is_found(name):
    for messages in (agent_chat(2000), [say("user", "word " * 400_000), ANSWER]):
        _, mask = model("smollm2").encode_chat_with_mask(messages, template=template(name))
        starts = sum(pair == (0, 1) for pair in zip([0, *mask], mask, strict=False))
        # Gemma goes on with one turn after a result, but the result itself is 0.
        assert starts == sum(message["role"] == "assistant" for message in messages)


def test_a_template_that_copies_its_text_for_each_message_takes_long_messages():
    messages = agent_chat(2000, size=2000)
    text = model("smollm2").render_chat(messages, template=template("reka-edge"))
    assert text.count("word") == str(messages).count("word")
