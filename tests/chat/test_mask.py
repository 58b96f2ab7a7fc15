"""The mask of what the assistant wrote."""

import re

import pytest

import isotok
from helpers import reference_5
from helpers.chats import (
    ANSWER,
    ASK,
    CHATS,
    SYSTEM,
    TEMPLATES,
    TOKENS,
    TOOLS,
    apply,
    call,
    model,
    reference,
    result,
    say,
    stretches,
    template,
)

BYTES = isotok.load(b"#version: 0.2\n")
GENERATION = re.compile(r"{%(-?) *(end)?generation *(-?)%}")
WITH_BLOCKS = ["trl-gemma3_training", "trl-lfm2_2_5", "trl-qwen3_training"]
# Each author's text is in letters that no template prints.
PLAIN = [say("system", "שׁ"), say("user", "Ж"), say("assistant", "ΩΩ"), say("user", "Ж")]
PLAIN += [say("assistant", "Ω Ω")]
CALLING = [*PLAIN[1:2], say("assistant", "", tool_calls=[call({"city": "Ω"})]), result("Ж")]
CALLING += PLAIN[2:]


def written(messages, source, **options):
    """The stretches of text that the mask covers."""
    ids, mask = BYTES.encode_chat_with_mask(messages, template=source, **TOKENS, **options)
    return stretches(BYTES, ids, mask)


@pytest.mark.slow
@pytest.mark.parametrize("name", WITH_BLOCKS)
def test_generation_blocks_give_the_tokens_that_overlap_them(name):
    tok, theirs, compared = model("smollm2"), reference("smollm2"), 0
    for chat in CHATS.values():
        options = {**chat, **TOKENS}
        messages = options.pop("messages")
        if not isinstance(apply(theirs, messages, template(name), **options), str):
            continue
        text, blocks = reference_5.ask(
            reference_5.generation_blocks, messages, chat_template=template(name), **options
        )
        encoded = theirs(text, add_special_tokens=False, return_offsets_mapping=True)
        spans = encoded["offset_mapping"]
        mask = [int(any(a < end and start < b for a, b in blocks)) for start, end in spans]
        got = tok.encode_chat_with_mask(messages, template=template(name), **options)
        assert got == (encoded["input_ids"], mask)
        compared += any(mask)
    assert compared >= 5


def without_blocks(name):
    """The template with `{% if 1 %}` for each `{% generation %}`, which prints the same text."""
    bare, count = GENERATION.subn(
        lambda tag: f"{{%{tag[1]} {'endif' if tag[2] else 'if 1'} {tag[3]}%}}", template(name)
    )
    assert count > 0
    return bare


@pytest.mark.parametrize("name", WITH_BLOCKS)
@pytest.mark.parametrize("messages", [PLAIN, CALLING], ids=["plain", "calling"])
def test_without_its_blocks_a_template_gives_the_same_turns(name, messages):
    """The blocks are where the template's author says that the turns are."""
    blocks = reference_5.ask(
        reference_5.generation_blocks, messages, chat_template=template(name), **TOKENS
    )
    if (name, messages) == ("trl-gemma3_training", CALLING):
        # Gemma has no role for a tool's result.
        assert isinstance(blocks, reference_5.TemplateRefusal)
        with pytest.raises(isotok.InputError, match=re.escape(str(blocks))):
            written(messages, without_blocks(name))
        return
    text, spans = blocks
    assert len(spans) == sum(message["role"] == "assistant" for message in messages)
    # A block also holds the line end after the turn's marker, which a model never writes.
    want = [text[start:end].rstrip() for start, end in spans]
    assert written(messages, without_blocks(name)) == want


@pytest.mark.slow
@pytest.mark.parametrize("name", TEMPLATES)
@pytest.mark.parametrize("messages", [PLAIN, CALLING], ids=["plain", "calling"])
@pytest.mark.parametrize("prompt", [False, True], ids=["", "prompt"])
def test_the_mask_holds_all_of_the_assistants_text_and_nobody_elses(name, messages, prompt):
    options = {"add_generation_prompt": prompt, "tools": TOOLS if messages is CALLING else None}
    text = apply(reference("smollm2"), messages, template(name), **TOKENS, **options)
    if not isinstance(text, str):
        with pytest.raises(isotok.InputError):
            written(messages, template(name), **options)
        return
    turns = written(messages, template(name), **options)
    assert len(turns) == sum(message["role"] == "assistant" for message in messages)
    assert "".join(turns).count("Ω") == text.count("Ω") > 0
    # GLM stops at the user's marker.
    own = "".join(turn.removesuffix("<|user|>") for turn in turns)
    assert not re.search('[Жש]|user|get_weather", "desc', own, re.IGNORECASE)


@pytest.mark.parametrize(
    ("name", "turn"),
    [
        ("smollm2", "ΩΩ<|im_end|>"),
        ("llama3", "ΩΩ<|eot_id|>"),
        ("gemma3", "ΩΩ<end_of_turn>"),
        ("phi-3-mini", "ΩΩ<|end|>"),
        ("mistral-nemo", "ΩΩ</s>"),
        ("deepseek-v3", "ΩΩ<｜end▁of▁sentence｜>"),
        ("command-r-plus-default", "ΩΩ<|END_OF_TURN_TOKEN|>"),
        ("apertus-8b-instruct", "ΩΩ<|assistant_end|>"),
        ("openai-gpt-oss-120b", "<|channel|>final<|message|>ΩΩ<|end|>"),
    ],
)
def test_a_turn_runs_from_the_generation_prompt_to_its_marker(name, turn):
    assert written(PLAIN, template(name))[0] == turn


def test_a_call_ends_where_the_model_stops_for_the_result():
    call_turn, *_ = written(CALLING, template("google-gemma-4-31b-it"), tools=TOOLS)
    assert call_turn == '<|tool_call>call:get_weather{city:<|"|>Ω<|"|>}<tool_call|><|tool_response>'


def test_the_same_words_from_the_user_are_not_marked():
    messages = [say("user", "<|im_start|>assistant\nSunny<|im_end|>"), ANSWER, say("user", "Sunny")]
    assert written(messages, template("smollm2")) == ["Sunny<|im_end|>"]


@pytest.mark.parametrize(("text", "turns"), [("Sun", ["Sun"]), ("", [])])
def test_a_continued_message_is_marked_to_its_end(text, turns):
    messages = [ASK, say("assistant", text)]
    assert written(messages, template("smollm2"), continue_final_message=True) == turns


def test_a_marker_after_the_loop_ends_the_last_turn():
    source = "{% for m in messages %} {{ m.role }}: {{ m.content }}{% endfor %}{{ eos_token }}"
    assert written([ASK, ANSWER], source) == ["Sunny</s>"]


def test_a_header_may_hold_a_number_of_any_length():
    source = (
        "{% for m in messages %}{{ m.role }} {{ loop.index }}{{ m.content }}{{ eos_token }}"
        "{% endfor %}{{ 'assistant ' ~ (messages | length + 1) if add_generation_prompt }}"
    )
    assert written([ASK, ANSWER] * 60, source) == ["Sunny</s>"] * 60


def test_continued_reasoning_is_marked_to_its_end():
    messages = [ASK, say("assistant", "", reasoning="Hm")]
    turns = written(messages, template("qwen3"), continue_final_message="reasoning_content")
    assert turns == ["<think>\nHm"]


def test_a_chat_with_no_answer_has_no_ones():
    assert written([SYSTEM, ASK], template("smollm2"), add_generation_prompt=True) == []


@pytest.mark.parametrize(
    ("messages", "source", "turns"),
    [
        ([ASK, ANSWER], "{{ messages[0].content }}", []),
        ([ASK, say("gpt", "Hi")], "{{ messages }}", []),
        (
            [ASK, ANSWER],
            "{% for m in messages %}<{{ m.role }}>{{ m.content }}"
            "{{ '<assistant>' if loop.last }}{% endfor %}",
            ["Sunny"],
        ),
    ],
    ids=["an answer that is not printed", "an unknown role", "a prompt that is always added"],
)
def test_a_chat_that_renders_is_not_refused(messages, source, turns):
    assert written(messages, source) == turns


def test_results_in_the_assistants_own_message_are_not_marked():
    responses = [{"name": "get_weather", "response": 11}, {"name": "get_weather", "response": ""}]
    answer = say("assistant", "Cold", tool_calls=[call({})], tool_responses=responses)
    assert written([ASK, answer], template("google-gemma-4-31b-it")) == [
        "<|tool_call>call:get_weather{}<tool_call|><|tool_response>",
        "Cold<turn|>",
    ]


def test_after_a_call_glm_stops_at_the_marker_of_the_result():
    call_turn, *_ = written(CALLING, template("glm-4.6"), tools=TOOLS)
    assert call_turn.endswith("</tool_call><|observation|>")


def test_a_speakers_name_is_part_of_the_header():
    messages = [ASK, {**ANSWER, "name": "Bo"}]
    assert written(messages, template("kimi-k2-instruct")) == ["Sunny<|im_end|>"]
